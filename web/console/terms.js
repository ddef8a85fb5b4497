// A sale's terms as they are read, and what in them cannot work.

import { now } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { formatDuration, formatMoney, formatName, formatTime } from "../shared/format.js";
import { facts, picture } from "../shared/parts.js";
import { count, stockOf } from "./parts.js";
import { isOperator } from "./rights.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Goods, OwnGoods, Sale } from "./model.js" */

/**
 * What each variant on offer costs in a sale and outside it. A sale without variants has one pair.
 * @param {Sale} sale
 */
export function pricesOf({ price, variants, goods }) {
  const regularOf = (/** @type {string} */ id) => goods.variants.find((variant) => variant.id === id)?.price ?? goods.price;
  return variants.length ? variants.map(({ variant, price }) => ({ price, regular: regularOf(variant.id) })) : [{ price, regular: goods.price }];
}

/** @param {ReturnType<typeof pricesOf>[number]} prices */
export const insteadOf = ({ price, regular }) => t("insteadOf", { price: formatMoney(price), regular: formatMoney(regular) });

/** @param {Sale} sale */
export const priceRange = ({ lowestPrice, highestPrice }) => [...new Set([lowestPrice, highestPrice].map(formatMoney))].join("–");

/** @param {Sale} sale */
export function terms(sale) {
  const time = (/** @type {string} */ instant) => formatTime(instant, zoneOf(sale.id));
  const { passUntil, endsAt, variants } = sale;
  const offered = pricesOf(sale);
  const isOnePrice = new Set(offered.map(insteadOf)).size === 1;
  const units = variants.map(({ variant, stock }) => `${variant.name} × ${count(stock)}`);
  return h(
    "dl",
    { class: "facts" },
    facts(
      [t("merchant"), isOperator() && h("bdi", {}, formatName(sale.merchant))],
      [t("salePrice"), isOnePrice && insteadOf(offered[0])],
      [t("units"), count(sale.stock)],
      [t("variants"), variants.length > 0 && (isOnePrice ? units.join(", ") : h("div", {}, offered.map((prices, i) => h("p", {}, `${units[i]}: ${insteadOf(prices)}`))))],
      [t("starts"), time(sale.startsAt)],
      [t("ends"), time(endsAt)],
      [t("whoMayBuy"), passUntil && (sale.membersOnly ? t("PASS_ONLY") : t("passUntilTime", { time: time(passUntil) }))],
      [t("limit"), sale.perBuyerLimit ? count(sale.perBuyerLimit) : t("none")],
      [t("timeToPay"), formatDuration(sale.payWithinSeconds)],
      [t("admission"), t(sale.admission)],
      [t("lateEntries"), sale.admission === "LINE" && t(sale.closesAtDraw ? "CLOSE_AT_DRAW" : "JOIN_BEHIND")],
    [t("captcha"), sale.captchaKinds.map((kind) => t(kind)).join(" / ") || t("none")],
    ),
  );
}

/**
 * The goods are approved with the terms, so the operator reads them too.
 * @param {Sale} sale
 */
export function reviewedGoods({ id, goods }) {
  const { imageUrl, name, title, detail } = goods;
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "entry" }, picture(imageUrl), h("div", {}, h("h2", {}, h("a", { href: `#/sales/${id}`, dir: "auto" }, name)), h("p", { class: "muted small" }, stockOf(goods)))),
    title && h("p", { class: "prose", dir: "auto" }, title),
    detail && h("details", {}, h("summary", {}, t("description")), h("p", { class: "prose", dir: "auto" }, detail)),
  );
}

/**
 * What would have the terms refused at approval, or work otherwise than they read. The merchant may still send them.
 * @param {Goods & Partial<OwnGoods>} goods
 * @param {{stock: number, variants: {variant: {id: string}, stock: number}[], admission: string, closesAtDraw?: boolean, startsAt?: string, endsAt?: string}} proposed
 * @param {string} zone
 */
export function warnings(goods, { stock, variants, admission, closesAtDraw, startsAt = "", endsAt = "" }, zone) {
  const offeredOf = (/** @type {string} */ id) => variants.find(({ variant }) => variant.id === id)?.stock ?? 0;
  const asked = goods.variants.length ? goods.variants.map((variant) => ({ ...variant, units: offeredOf(variant.id) })) : [{ ...goods, units: stock }];
  const short = asked.filter(({ units, stock }) => stock !== null && units > stock);
  const other = goods.sales?.find((sale) => sale.startsAt < endsAt && sale.endsAt > startsAt);
  return [
    ...short.map(({ name, units, stock }) => t("stockShort", { name, units, stock: stock ?? 0 })),
    other && t("overlap", { from: formatTime(other.startsAt, zone), to: formatTime(other.endsAt, zone) }),
    Date.parse(startsAt) <= now() && t(admission !== "LINE" ? "pastStart" : closesAtDraw ? "pastStartOfClosedLine" : "pastStartOfLine"),
  ].filter((text) => typeof text === "string");
}

/** @param {string[]} texts */
export const warningNotices = (texts) => texts.map((text) => h("p", { class: "notice warn prose" }, text));
