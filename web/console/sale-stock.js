// The form of an approved sale's stock, with all its variants in one table.

import { ApiError } from "../shared/api.js";
import { h, setText } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { count, table, tableRow, wholeNumber } from "./parts.js";
import { t } from "./words.js";

/** @import { Sale } from "./model.js" */

/** @param {Sale} sale without variants, it is its own only row */
const unitsOf = (sale) => (sale.variants.length ? sale.variants : [{ variant: null, stock: sale.stock, remaining: sale.remaining }]);

/**
 * The API sets one variant at a time, so a save may stop halfway. The form then says what was saved.
 * @param {Sale} sale
 * @param {number} seen the version at which the typing began
 * @param {(variables: Record<string, unknown>) => Promise<Sale>} setStock
 */
export function stockFields(sale, seen, setStock) {
  const rows = unitsOf(sale).map(({ variant, stock, remaining }) => ({
    variant,
    stock,
    held: stock - remaining,
    input: wholeNumber(variant ? `stock.${variant.id}` : "stock", stock, { required: true }),
  }));
  const progress = h("p", { class: "hint", role: "status" });
  /** @type {Set<string>} */
  const saved = new Set();
  /** @type {Sale | undefined} the answer to this form's last change */
  let latest;

  /** @param {(typeof rows)[number]} row */
  async function saveRow(row) {
    const { variant, input } = row;
    const stock = input.valueAsNumber;
    // Each change makes the version stale. A call that changed nothing proves nothing about it, so the row's own number is compared.
    const version = latest && unitsOf(latest).find((units) => units.variant?.id === variant?.id)?.stock === row.stock ? latest.version : seen;
    latest = await setStock({ stock, variantId: variant?.id, version }).catch((error) => {
      if (error instanceof ApiError && error.field === "stock") error.field = input.name;
      throw error;
    });
    row.stock = stock;
    if (variant) setText(progress, t("savedSoFar", { names: [...saved.add(variant.name)].join(", ") }));
  }

  async function submit() {
    const more = (/** @type {(typeof rows)[number]} */ row) => row.input.valueAsNumber - row.stock;
    // Units are taken away first, so that the sale's total never passes its limit on the way.
    for (const row of rows.filter(more).sort((a, b) => more(a) - more(b))) await saveRow(row);
  }

  if (!sale.variants.length) return { submit, fields: field(t("totalUnits"), rows[0].input, t("totalUnitsHint")) };
  const body = h("tbody", {}, rows.map(({ variant, input, held }) => tableRow(field(variant?.name ?? "", input), count(held))));
  return { submit, fields: [h("p", { class: "hint" }, t("totalUnitsHint")), table([t("totalUnits"), t("unitsInOrders")], body), progress] };
}
