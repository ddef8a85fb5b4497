// What a buyer sees of their order's refunds.

import { query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { formatMoney, formatTime } from "../shared/format.js";
import { PAYMENTS, REFUND, refundOf } from "../shared/model.js";
import { t } from "./words.js";

/** @import { Payment, Refund } from "../shared/model.js" */

/**
 * @typedef {object} Refunds
 * @property {number} version the order's
 * @property {{state: ReturnType<typeof refundOf>, reason?: string | null}} [whole] of an order that is REFUNDED
 * @property {Refund[]} parts empty if one refund returned it all, as `whole` says the same
 * @property {boolean} isManual
 * @property {boolean} isDue
 */

const REFUNDS = `query Refunds($id: ID!) { order(id: $id) { version status ${PAYMENTS} refunds { ${REFUND} } history { kind note noteValues { name } } } }`;

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Refunds>}
 */
export async function readRefunds(id, signal) {
  /** @type {{version: number, status: string, payments: Payment[], refunds: Refund[], history: {kind: string, note: string | null, noteValues: object[]}[]}} */
  const order = (await query(REFUNDS, { id }, { signal })).order;
  const inParts = order.status !== "REFUNDED" || order.refunds.length > 1;
  const event = order.history.findLast(({ kind }) => kind === "REFUNDED");
  // A note that has values is the server's, and no reason that the shop gave.
  const reason = inParts || event?.noteValues.length ? null : event?.note;
  return {
    version: order.version,
    whole: order.status === "REFUNDED" ? { state: refundOf(order), reason } : undefined,
    parts: inParts ? order.refunds : [],
    isManual: refundOf(order) === "MANUAL",
    isDue: order.refunds.some(({ status }) => status === "DUE"),
  };
}

/** @param {string | null} [reason] */
export const reasonLine = (reason) => reason && h("p", { class: "prose" }, t("refundReason", { reason }));

/** @param {Refunds} refunds */
export function refundsCard({ parts, isManual }) {
  const item = (/** @type {Refund} */ { amount, status, cause, reason, createdAt }) =>
    h(
      "div",
      {},
      h("p", { class: "row spread" }, h("b", { class: "digits" }, formatMoney(amount)), h("span", { class: "muted small" }, formatTime(createdAt))),
      h("p", { class: status === "FAILED" ? "error" : "muted" }, t(cause === "DISPUTE" ? "part_DISPUTE" : isManual ? "part_MANUAL" : `part_${status}`)),
      reasonLine(reason),
    );
  return parts.length > 0 && h("section", { class: "card stack" }, h("h2", {}, t("refunds")), parts.map(item));
}
