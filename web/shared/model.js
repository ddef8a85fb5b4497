// What both front ends read of a sale and an order.

import { now } from "./clock.js";

/** @import { Money } from "./format.js" */
/** @typedef {"UPCOMING" | "OPEN" | "SOLD_OUT" | "PAUSED" | "ENDED"} Status */
/** @typedef {{variant: {id: string, name: string}, stock: number, remaining: number, sold?: number}} SaleVariant */
/** @typedef {{chain: string, round: number, dueAt: string, late: boolean, overdue: boolean}} Beacon */

/**
 * @typedef {object} Draw
 * @property {string} seedHash
 * @property {string | null} seed
 * @property {string | null} ticketsHash
 * @property {string | null} randomness
 * @property {string | null} drawnAt
 * @property {number} barred
 * @property {number} disqualified
 * @property {number} disqualifiedAfterDraw
 * @property {Beacon | null} beacon
 */

/**
 * @typedef {object} Sale
 * @property {string} id
 * @property {number} version
 * @property {Status} status
 * @property {string} startsAt
 * @property {string} endsAt
 * @property {number} stock
 * @property {number} remaining
 * @property {number} unpaid
 * @property {number} sold
 * @property {string | null} soldOutAt
 * @property {boolean} paused
 * @property {string | null} passUntil
 * @property {SaleVariant[]} variants
 * @property {number} waiting
 * @property {Draw | null} [draw]
 * @property {Money} price
 * @property {Money} lowestPrice
 * @property {Money} highestPrice
 * @property {Money} regularPrice
 * @property {{price: Money, variant: {id: string, price: Money}}[]} [variantPrices]
 * @property {number | null} perBuyerLimit
 * @property {number} payWithinSeconds
 * @property {"FIRST_COME" | "LINE"} admission
 * @property {boolean} [closesAtDraw]
 * @property {("PICTURE" | "PROOF_OF_WORK")[]} captchaKinds
 * @property {{name: string, title: string | null, detail?: string | null, imageUrl: string | null, price: Money}} goods
 */

/** The fields that can change once a sale is approved. All are public, so a CDN may keep them. */
export const SALE_STATE = "version status paused startsAt endsAt passUntil stock remaining unpaid sold soldOutAt waiting";
/** The rest of them, which a list leaves out: it shows no draw, and a sale can have a hundred variants. */
export const SALE_DETAIL = `variants { variant { id name } stock remaining }
  draw { seedHash seed ticketsHash randomness drawnAt barred disqualified disqualifiedAfterDraw beacon { chain round dueAt late overdue } }`;
export const SALE = `id ${SALE_STATE} price { amount currency } lowestPrice { amount currency } highestPrice { amount currency } regularPrice { amount currency }
  perBuyerLimit payWithinSeconds admission captchaKinds goods { name title imageUrl price { amount currency } }`;

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {number} version
 * @property {"UNPAID" | "PAID" | "HELD" | "SHIPPED" | "COMPLETED" | "CANCELLED" | "EXPIRED" | "REFUNDED"} status
 * @property {string} goodsName
 * @property {string | null} variantName
 * @property {number} quantity
 * @property {Money} unitPrice
 * @property {Money} total
 * @property {Money} refunded
 * @property {string} createdAt
 * @property {string} payBy
 * @property {{id: string, goods: {imageUrl: string | null}}} sale
 * @property {{recipient: string, phone: string, address: string} | null} address
 * @property {{carrier: string, trackingNumber: string, shippedAt: string} | null} shipment
 */

export const ORDER = `id version status goodsName variantName quantity unitPrice { amount currency } total { amount currency } refunded { amount currency } createdAt payBy
  sale { id goods { imageUrl } } address { recipient phone address } shipment { carrier trackingNumber shippedAt }`;

/** @param {Order} order */
export const goodsOf = ({ goodsName, variantName }) => (variantName ? `${goodsName} · ${variantName}` : goodsName);

/** @typedef {{id: string, provider: "STRIPE" | "SANDBOX" | "MANUAL", status: string, refund: "NONE" | "DUE" | "DONE" | "FAILED"}} Payment */

export const PAYMENTS = "payments { id provider status refund }";

/** @typedef {{amount: Money, status: "DUE" | "DONE" | "FAILED", cause: "MERCHANT" | "PROVIDER" | "DISPUTE" | "UNWANTED", reason: string | null, createdAt: string}} Refund */

/** What a buyer may read of a refund. */
export const REFUND = "amount { amount currency } status cause reason createdAt";

/** @param {Money} money */
export const isZero = ({ amount }) => !/[1-9]/.test(amount);

/** @param {Order} order */
export const isPartlyRefunded = ({ status, refunded }) => status !== "REFUNDED" && !isZero(refunded);

/**
 * How the money of a paid order goes back, or has: MANUAL if the merchant sends it, else the state of the provider's refund.
 * @param {{payments: Payment[]}} order
 */
export function refundOf({ payments }) {
  const paid = payments.filter(({ status }) => status === "PAID");
  if (paid.some(({ provider }) => provider === "MANUAL")) return "MANUAL";
  return /** @type {const} */ (["FAILED", "DUE", "DONE"]).find((state) => paid.some(({ refund }) => refund === state)) ?? "DUE";
}

/**
 * The sale's status at this instant. The clock decides the start and the end, so neither waits for a message.
 * @param {Sale} sale
 * @returns {Status}
 */
export function statusNow(sale) {
  if (sale.status === "ENDED" || now() >= Date.parse(sale.endsAt)) return "ENDED";
  if (sale.status !== "UPCOMING" || now() < Date.parse(sale.startsAt)) return sale.status;
  return sale.paused ? "PAUSED" : sale.remaining > 0 ? "OPEN" : "SOLD_OUT";
}

/**
 * The status to show, in which a pause counts before the start too.
 * @param {Sale} sale
 */
export function shownStatus(sale) {
  return sale.paused && statusNow(sale) === "UPCOMING" ? "PAUSED" : statusNow(sale);
}

/**
 * How far the draw of an approved line has come.
 * @param {Sale} sale
 */
export function drawStage(sale) {
  const status = statusNow(sale);
  if (sale.draw?.drawnAt) return "drawn";
  if (status === "ENDED") return "undrawn";
  if (sale.draw?.ticketsHash) return sale.draw.beacon?.overdue ? "overdue" : "waiting";
  return status === "UPCOMING" ? "open" : "closing";
}

/**
 * Takes in an answer unless it is older than what is known, as a cached one can be.
 * @template {{version: number}} T
 * @param {T} known
 * @param {T} answer
 */
export function absorb(known, answer) {
  if (answer.version >= known.version) Object.assign(known, answer);
}
