// What a sale's goods cost, by the variants that a buyer has chosen.

import { h } from "../shared/dom.js";
import { formatMoney } from "../shared/format.js";
import { keyed } from "../shared/parts.js";
import { t } from "./words.js";

/** @import { Money } from "../shared/format.js" */
/** @import { Sale } from "../shared/model.js" */

/** A sale's page reads these once, so that they are not sent with every change of stock. */
export const VARIANT_PRICES = "variantPrices: variants { price { amount currency } variant { id price { amount currency } } }";

/**
 * Amounts of one currency have the same decimals, so this is exact.
 * @param {Money} money
 */
const minorUnits = ({ amount }) => BigInt(amount.replace(".", ""));

/**
 * @param {Money} price
 * @param {number} quantity
 */
function times(price, quantity) {
  const decimals = price.amount.split(".")[1]?.length ?? 0;
  const digits = String(minorUnits(price) * BigInt(quantity)).padStart(decimals + 1, "0");
  return { ...price, amount: decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits };
}

/** @param {Sale} sale */
const pricesDiffer = (sale) => sale.lowestPrice.amount !== sale.highestPrice.amount;

/**
 * The prices of some variants, or of all if none is named. Of several at the lowest, the smallest discount counts.
 * @param {Sale} sale
 * @param {string[]} ids
 * @returns {{lowest: Money, highest: Money, regular: Money}}
 */
function rangeOf(sale, ids) {
  const offers = (sale.variantPrices ?? [])
    .filter(({ variant }) => !ids.length || ids.includes(variant.id))
    .sort((a, b) => Number(minorUnits(a.price) - minorUnits(b.price) || minorUnits(a.variant.price) - minorUnits(b.variant.price)));
  if (offers.length) return { lowest: offers[0].price, highest: offers[offers.length - 1].price, regular: offers[0].variant.price };
  return { lowest: sale.lowestPrice, highest: sale.highestPrice, regular: sale.regularPrice };
}

/**
 * The price, the regular price and the discount.
 * @param {Sale} sale
 * @param {() => string[]} [chosen] the ids of variants
 */
export function prices(sale, chosen = () => []) {
  return keyed(h("p", { class: "prices digits" }), () => [chosen(), sale.lowestPrice, sale.highestPrice, sale.regularPrice], () => {
    const { lowest, highest, regular } = rangeOf(sale, chosen());
    const price = h("strong", {}, formatMoney(lowest));
    const [before, after] = t("fromPrice", { price: "\n" }).split("\n");
    const saving = minorUnits(regular) > 0 ? Number((100n * (minorUnits(regular) - minorUnits(lowest))) / minorUnits(regular)) : 0;
    return [
      lowest.amount === highest.amount ? price : h("span", {}, before, price, after),
      saving > 0 && [h("span", { class: "unseen" }, t("regularPrice")), h("s", {}, formatMoney(regular)), h("span", { class: "saving" }, t("saving", { percent: saving }))],
    ];
  });
}

/**
 * A variant's name, and its price unless all cost the same.
 * @param {Sale} sale
 * @param {{id: string, name: string}} variant
 */
export function nameAndPrice(sale, { id, name }) {
  return pricesDiffer(sale) ? `${name} · ${formatMoney(rangeOf(sale, [id]).lowest)}` : name;
}

/**
 * What an order would come to. It is a range while it could be of variants whose prices differ.
 * @param {Sale} sale
 * @param {string[]} ids
 * @param {number} quantity
 */
export function totalOf(sale, ids, quantity) {
  const { lowest, highest } = rangeOf(sale, ids);
  return [...new Set([lowest, highest].map((price) => formatMoney(times(price, quantity))))].join(" – ");
}

/**
 * The total of a form, once it asks for more than one unit.
 * @param {Sale} sale
 * @param {() => string[]} chosen
 * @param {HTMLInputElement} quantity
 */
export function totalLine(sale, chosen, quantity) {
  const count = () => (quantity.validity.valid && Number.isInteger(quantity.valueAsNumber) ? quantity.valueAsNumber : 0);
  return keyed(
    h("div", { class: "slot" }),
    () => [chosen(), count()],
    () => count() > 1 && h("p", { class: "row spread" }, t("total"), h("b", { class: "digits" }, totalOf(sale, chosen(), count()))),
  );
}
