// What a buyer asks for: how many, and of which variant.

import { h, setText } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { typeNumber } from "../shared/typed.js";
import { nameAndPrice } from "./price.js";
import { t } from "./words.js";

/** @import { Sale, SaleVariant } from "../shared/model.js" */
/** @import { Part } from "../shared/parts.js" */

const MAX_QUANTITY = 1_000_000;
const MAX_CHOICES = 5;

/**
 * Hidden where a buyer may have only one.
 * @param {Sale} sale
 */
export function quantityField(sale) {
  const max = Math.min(sale.perBuyerLimit ?? MAX_QUANTITY, MAX_QUANTITY);
  const input = h("input", { name: "quantity", type: "number", onbeforeinput: typeNumber, inputmode: "numeric", min: 1, max, value: 1, required: true });
  return { input, element: h("label", { class: "quantity row spread", hidden: max === 1 }, t("quantity"), input) };
}

/**
 * @param {Sale} sale
 * @returns {(index: number) => string} the label of each variant as it now stands
 */
function labeller(sale) {
  const names = new Map(sale.variants.map(({ variant }) => [variant.id, nameAndPrice(sale, variant)]));
  return (index) => {
    const { variant, remaining } = sale.variants[index];
    const name = names.get(variant.id) ?? variant.name;
    return remaining ? name : t("variantGone", { name });
  };
}

/**
 * One variant, for a purchase. One that is gone can stay chosen, as an unpaid unit may come back.
 * @param {Sale} sale
 * @returns {Part & {chosen: () => SaleVariant | undefined}}
 */
export function variantPicker(sale) {
  const options = sale.variants.map(({ variant }) => ({ input: h("input", { type: "radio", name: "variant", value: variant.id, required: true }), text: h("bdi") }));
  const labelOf = labeller(sale);
  const labels = options.map(({ input, text }) => h("label", { class: "variant" }, input, text));
  return {
    element: h("fieldset", { hidden: !options.length }, h("legend", {}, t("chooseVariant")), h("div", { class: "row" }, labels)),
    chosen: () => sale.variants[options.findIndex(({ input }) => input.checked)],
    update() {
      sale.variants.forEach((offered, i) => {
        setText(options[i].text, labelOf(i));
        labels[i].classList.toggle("gone", !offered.remaining);
      });
    },
  };
}

/**
 * Up to five variants in the order in which they are wanted, for a line. Each choice brings up the next.
 * @param {Sale} sale
 * @returns {Part & {chosen: () => string[] | null}}
 */
export function variantRanking(sale) {
  const ranks = sale.variants.slice(0, MAX_CHOICES).map((_, rank) => {
    const options = sale.variants.map(({ variant }) => h("option", { value: variant.id }));
    const select = h("select", { name: `choice${rank}`, required: rank === 0 }, h("option", { value: "" }, t(rank ? "noOther" : "pleaseChoose")), options);
    return { select, options, element: field(t("choiceNumber", { rank: rank + 1 }), select) };
  });
  const element = h("div", { class: "stack", hidden: !ranks.length }, ranks.map((rank) => rank.element), h("p", { class: "hint" }, t("rankingNote")));
  const labelOf = labeller(sale);
  const chosen = () => [...new Set(ranks.map(({ select }) => select.value).filter(Boolean))];
  return {
    element,
    chosen: () => (ranks.length ? chosen() : null),
    update() {
      for (const { options } of ranks) options.forEach((option, i) => setText(option, labelOf(i)));
      const last = ranks.findLastIndex(({ select }) => select.value);
      ranks.forEach((rank, i) => (rank.element.hidden = i > last + 1));
    },
  };
}

/**
 * Keeps a form's choices still while they are on their way, so that what it shows is what is taken.
 * @param {HTMLFormElement} form
 * @param {boolean} locked
 */
export function lockChoices(form, locked) {
  for (const control of form.querySelectorAll("input, select")) control.toggleAttribute("disabled", locked);
}
