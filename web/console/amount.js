// An amount as people type it. The API's Decimal has one form, so the page settles what was meant, or asks.

import { invalid } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { narrow } from "../shared/typed.js";

/** @type {Record<string, string[]>} the words for a currency that `Intl` does not give */
const WORDS = { CNY: ["元", "块", "RMB"], JPY: ["円"], KRW: ["원"], VND: ["đ"] };

/** @param {string} [value] */
export const priceInput = (value) => h("input", { name: "price", value, inputmode: "decimal", autocomplete: "off", required: true });

/**
 * @param {string} name
 * @param {string} value
 */
export const optionalPriceInput = (name, value) => Object.assign(priceInput(value), { name, required: false });

/**
 * @param {HTMLInputElement} input
 * @param {string} currency
 */
export const readOptionalPrice = ({ name, value }, currency) => (value.trim() ? readPrice(value, currency, name) : null);

/**
 * The currency's own signs, the longest first. Another currency's sign is left for the amount to be refused.
 * @param {string} currency
 */
function signsOf(currency) {
  const shown = /** @type {const} */ (["symbol", "narrowSymbol"]).flatMap((currencyDisplay) =>
    ["en", "zh"].map((locale) => new Intl.NumberFormat(locale, { style: "currency", currency, currencyDisplay }).formatToParts(1).find(({ type }) => type === "currency")?.value ?? ""),
  );
  return [currency, ...shown, ...(WORDS[currency] ?? [])].map((sign) => sign.normalize("NFKC").toUpperCase()).sort((a, b) => b.length - a.length);
}

/**
 * @param {string} typed
 * @param {string} currency
 * @param {string} [field] the one that is refused
 * @returns {import("../shared/format.js").Money}
 */
export function readPrice(typed, currency, field = "price") {
  const plain = narrow(typed).toUpperCase().replaceAll("。", ".");
  const number = signsOf(currency).reduce((text, sign) => text.replace(sign, " "), plain).trim();

  const { maximumFractionDigits: decimals } = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions();
  const [, before, mark, after] = number.match(/^([1-9]\d{0,2})([.,])(\d{3})$/) ?? [];
  // A currency with three decimals is written just so by this page.
  if (mark && !(mark === "." && decimals === 3)) {
    const fraction = String(Number(`${before}.${after}`));
    const canBeFraction = (fraction.split(".")[1] ?? "").length <= Number(decimals);
    throw invalid(field, canBeFraction ? "AMBIGUOUS_AMOUNT" : "AMBIGUOUS_THOUSANDS", { typed: number, whole: before + after, fraction, currency, decimals: String(decimals) });
  }

  const [, whole, fraction] = number.match(/^(\d*)(?:[.,](\d*))?$/) ?? splitGrouped(number);
  // Normalising has made "10²" a hundred and two.
  if (!(whole || fraction) || /\p{No}/u.test(typed)) throw invalid(field, "NOT_AN_AMOUNT", { currency });
  return { amount: `${whole || 0}${fraction ? `.${fraction}` : ""}`, currency };
}

/**
 * Reads a number whose thousands are set apart, as in 1,299.50 or 1.299,50 or 1 299.
 * @param {string} number
 * @returns {(string | undefined)[]} in the form of a match: the text, the whole part and the decimals
 */
function splitGrouped(number) {
  const [, whole, , fraction] = number.match(/^([1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/) ?? [];
  return [number, whole?.replace(/\D/g, ""), fraction];
}
