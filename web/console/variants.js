// The variants in the form of goods.

import { ApiError } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { enter } from "../shared/draft.js";
import { field } from "../shared/form.js";
import { optionalPriceInput, readOptionalPrice } from "./amount.js";
import { edited, ownAmount, stockEdit } from "./model.js";
import { wholeNumber } from "./parts.js";
import { t } from "./words.js";

/** @import { Money } from "../shared/format.js" */
/** @import { Goods, Variant } from "./model.js" */
/** @typedef {ReturnType<typeof variantRow>} Row */

const MAX_VARIANTS = 100;

/**
 * A row for each variant, and always an empty one after the last.
 * @param {Partial<Goods>} goods
 * @param {boolean} namesFixed
 */
export function variantEditor(goods, namesFixed) {
  /** @type {Row[]} in the order in which they were made, which their fields' names keep */
  const rows = [];
  const list = h("div", { class: "stack", oninput: addSpare });
  // The order is a field's value, so that the form's draft keeps it.
  const order = h("input", { type: "hidden", name: "variantOrder", oninput: () => list.append(...ordered().map(({ element }) => element)) });

  /** @returns {Row[]} */
  const ordered = () => [...new Set([...order.value.split(" ").flatMap((index) => (index && rows[Number(index)]) || []), ...rows])];
  // Removals come last, so that the server counts a change and the variant that it makes alike.
  const sent = () => ordered().filter((row) => !row.isBlank()).sort((a, b) => Number(a.isRemoved()) - Number(b.isRemoved()));

  /** @type {(index: number, step: number) => void} */
  function move(index, step) {
    const indexes = ordered().map((row) => row.index);
    const at = indexes.indexOf(index);
    enter(order, indexes.toSpliced(at, 1).toSpliced(Math.max(at + step, 0), 0, index).join(" "));
  }

  /** @param {Variant} [before] */
  function add(before) {
    const row = variantRow(rows.length, goods, before, namesFixed, move);
    rows.push(row);
    list.append(row.element);
  }

  function addSpare() {
    if (rows.filter((row) => !row.isRemoved()).length < MAX_VARIANTS && !rows.at(-1)?.isBlank()) add();
  }

  goods.variants?.forEach((variant) => add(variant));
  addSpare();
  const hint = `${t(typeof goods.stock === "number" ? "variantsOfLimitedHint" : "variantsHint")} ${t("variantPriceHint")}`;
  const unassigned = goods.unassignedStock ? h("p", { class: "notice info" }, t("unassigned", { count: goods.unassignedStock })) : null;
  return {
    element: h("fieldset", {}, h("legend", {}, t("variants")), h("p", { class: "hint" }, hint), h("div", { class: "stack" }, unassigned, list), order),
    isUsed: () => sent().length > 0,
    /** @param {Money} price of the goods */
    read: (price) => sent().map((row, i) => ({ ...row.read(price), ...(goods.id && order.value && !row.isRemoved() && { position: i + 1 }) })),
    renumber: renumbering((i, name) => `variants[${sent()[i]?.index}].${name}`),
  };
}

/**
 * @param {number} index
 * @param {Partial<Goods>} goods
 * @param {Variant | undefined} before
 * @param {boolean} namesFixed
 * @param {(index: number, step: number) => void} move
 */
function variantRow(index, goods, before, namesFixed, move) {
  const [prefix, number] = [`variants[${index}].`, index + 1];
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
      move(index, step);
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
    field(t("variantUnits", { number }), stock),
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

  return { index, element, isBlank, isRemoved: () => remove.checked, read };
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
