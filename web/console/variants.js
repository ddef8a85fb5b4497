// The variants in the form of goods.

import { ApiError } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { enter } from "../shared/draft.js";
import { field } from "../shared/form.js";
import { optionalPriceInput, readOptionalPrice } from "./amount.js";
import { edited, ownAmount, stockEdit } from "./model.js";
import { stockMoved, wholeNumber } from "./parts.js";
import { t } from "./words.js";

/** @import { Money } from "../shared/format.js" */
/** @import { Goods, Variant } from "./model.js" */
/** @typedef {ReturnType<typeof variantRow>} Row */

const MAX_VARIANTS = 100;

/**
 * A row for each variant, and always an empty one after the last.
 * @param {Partial<Goods>} goods
 * @param {object} options
 * @param {Variant[]} options.current the variants as they are now
 * @param {string[]} options.typed the names of the fields that the draft will fill
 * @param {boolean} options.namesFixed
 */
export function variantEditor(goods, { current, typed, namesFixed }) {
  /** @type {Row[]} in the order in which they were made */
  const rows = [];
  const list = h("div", { class: "stack", oninput: addSpare });
  // The order is a field's value, so that the form's draft keeps it.
  const order = h("input", { type: "hidden", name: "variantOrder", oninput: () => list.append(...ordered().map(({ element }) => element)) });

  /** @returns {Row[]} */
  const ordered = () => [...new Set([...order.value.split(" ").flatMap((key) => rows.find((row) => row.key === key) ?? []), ...rows])];
  // Removals come last, so that the server counts a change and the variant that it makes alike.
  const used = () => ordered().filter((row) => !row.isBlank()).sort((a, b) => Number(a.isRemoved()) - Number(b.isRemoved()));

  /** @type {Row[]} */
  let sent = [];
  let added = 0;

  /** @type {(key: string, step: number) => void} */
  function move(key, step) {
    const keys = ordered().map((row) => row.key);
    const at = keys.indexOf(key);
    enter(order, keys.toSpliced(at, 1).toSpliced(Math.max(at + step, 0), 0, key).join(" "));
  }

  /** @param {Variant} [before] */
  function add(before) {
    const stockHint = stockMoved(before?.stock, current.find(({ id }) => id === before?.id)?.stock);
    const row = variantRow({ key: before?.id ?? `new${++added}`, number: rows.length + 1, stockHint, namesFixed, move }, goods, before);
    rows.push(row);
    list.append(row.element);
  }

  /**
   * A variant that was not changed is left out.
   * @param {Money} price of the goods
   */
  function read(price) {
    const changes = used()
      .map((row, i) => ({ row, change: { ...row.read(price), ...(goods.id && order.value && !row.isRemoved() && { position: i + 1 }) } }))
      .filter(({ change }) => Object.keys(change).some((name) => name !== "id"));
    sent = changes.map(({ row }) => row);
    return changes.map(({ change }) => change);
  }

  function addSpare() {
    if (rows.filter((row) => !row.isRemoved()).length < MAX_VARIANTS && !rows.at(-1)?.isBlank()) add();
  }

  goods.variants?.forEach((variant) => add(variant));
  const drafted = Math.max(0, ...typed.map((name) => Number(name.match(/^variants\[new(\d+)\]/)?.[1] ?? 0)));
  while (added < drafted) add();
  addSpare();
  const hint = `${t(typeof goods.stock === "number" ? "variantsOfLimitedHint" : "variantsHint")} ${t("variantPriceHint")}`;
  const unassigned = goods.unassignedStock ? h("p", { class: "notice info" }, t("unassigned", { count: goods.unassignedStock })) : null;
  return {
    element: h("fieldset", {}, h("legend", {}, t("variants")), h("p", { class: "hint" }, hint), h("div", { class: "stack" }, unassigned, list), order),
    isUsed: () => used().length > 0,
    read,
    renumber: renumbering((i, name) => `variants[${sent[i]?.key}].${name}`),
  };
}

/**
 * @param {object} row
 * @param {string} row.key names its fields: the variant's id, or a count of the new ones
 * @param {number} row.number
 * @param {string | undefined} row.stockHint
 * @param {boolean} row.namesFixed
 * @param {(key: string, step: number) => void} row.move
 * @param {Partial<Goods>} goods
 * @param {Variant | undefined} before
 */
function variantRow({ key, number, stockHint, namesFixed, move }, goods, before) {
  const prefix = `variants[${key}].`;
  const name = h("input", { name: `${prefix}name`, value: before?.name, autocomplete: "off", readonly: before && namesFixed });
  const sku = h("input", { name: `${prefix}sku`, value: before?.sku, autocomplete: "off" });
  const price = optionalPriceInput(`${prefix}price`, ownAmount(before?.price, goods.price));
  const stock = wholeNumber(`${prefix}stock`, before?.stock, { max: null });
  const assign = wholeNumber(`${prefix}assign`, null, { max: goods.unassignedStock });
  const remove = h("input", { name: `${prefix}remove`, type: "checkbox" });
  const isBlank = () => !before && !(name.value + sku.value + price.value + stock.value).trim();

  /** @type {(sign: string, label: string, step: number) => HTMLElement} */
  function mover(sign, label, step) {
    const button = h("button", { type: "button", class: "button small", "aria-label": label, title: label }, sign);
    button.addEventListener("click", () => {
      move(key, step);
      button.focus();
    });
    return button;
  }

  const actions = h(
    "div",
    { class: "actions", hidden: isBlank() },
    mover("↑", t("moveUp", { number }), -1),
    mover("↓", t("moveDown", { number }), 1),
    before && h("label", { class: "row small" }, remove, t("removeVariant")),
  );
  const element = h(
    "div",
    { class: "variant-row", oninput: () => (actions.hidden = isBlank()) },
    field(t("variantName", { number }), name),
    field(t("variantSku", { number }), sku),
    field(t("variantPrice", { number }), price),
    field(t("variantUnits", { number }), stock, stockHint),
    before && Boolean(goods.unassignedStock) && field(t("variantAssign", { number }), assign),
    actions,
  );

  /**
   * Of a variant that exists, only what was changed.
   * @param {Money} general the goods' price
   */
  function read(general) {
    if (remove.checked) return { id: before?.id, remove: true };
    const texts = { name: name.value, sku: sku.value.trim() ? sku.value : null };
    const own = { price: readOptionalPrice(price, general.currency) };
    // An empty field does not make a limited stock unlimited. The server says if the units are needed.
    if (!before) return { ...texts, ...own, ...(stock.value && stockEdit(stock.value)) };
    const isRepriced = price.value !== price.defaultValue || general.amount !== goods.price?.amount || general.currency !== goods.price.currency;
    return { id: before.id, ...edited(texts, before), ...(isRepriced && own), ...stockEdit(stock.value, before.stock), ...(assign.valueAsNumber > 0 && { assign: assign.valueAsNumber }) };
  }

  return { key, element, isBlank, isRemoved: () => remove.checked, read };
}

/**
 * Points refusals at the form's rows. Empty ones are not sent, so the server counts the others differently.
 * @param {(sent: number, name: string) => string | undefined} controlOf the name of the control behind a field of a variant that was sent
 * @returns {(failure: unknown) => never}
 */
export const renumbering = (controlOf) => (failure) => {
  for (const error of failure instanceof ApiError ? [failure, ...failure.others] : []) {
    error.field = error.field?.replace(/^variants\[(\d+)\]\.(\w+).*/, (field, i, name) => controlOf(Number(i), name) ?? field);
  }
  throw failure;
};
