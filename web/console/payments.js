// What has become of an order's money: its payments, their refunds and their disputes.

import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { formatMoney, formatTime } from "../shared/format.js";
import { PAYMENTS, REFUND } from "../shared/model.js";
import { copyable } from "../shared/parts.js";
import { byline } from "./history.js";
import { mayChange } from "./rights.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Money } from "../shared/format.js" */
/** @import { HistoryEvent } from "./history.js" */
/** @import { Order } from "./order.js" */
/** @typedef {import("../shared/model.js").Refund & Pick<HistoryEvent, "actor" | "apiKey" | "note"> & {problem: string | null}} Refund */
/** @typedef {{status: "INQUIRY" | "DROPPED" | "OPEN" | "LOST" | "WON", amount: Money, reference: string, openedAt: string}} Dispute */
/** @typedef {import("../shared/model.js").Payment & {real: boolean, intent: string | null, problem: string | null, refunds: Refund[], disputes: Dispute[]}} Payment */

export const SHOP_PAYMENTS = `${PAYMENTS} payments { real intent problem
  refunds { ${REFUND} note problem actor { nickname } apiKey { name } } disputes { status amount { amount currency } reference openedAt } }`;

/**
 * Money that the order could not take says nothing about the order.
 * @param {Order} order
 */
const paidBy = ({ payments }) => payments.find(({ status, refunds }) => status === "PAID" && !refunds.some(({ cause }) => cause === "UNWANTED"));

/** @param {Order} order */
export const isPretend = (order) => paidBy(order)?.real === false;

/** @type {(order: Order, stage: Dispute["status"]) => boolean | undefined} */
export const hasDispute = (order, stage) => paidBy(order)?.disputes.some(({ status }) => status === stage);

/** @param {Order} order */
export const awaitsRefund = ({ payments }) => payments.some(({ provider, refunds }) => provider !== "MANUAL" && refunds.some(({ status }) => status === "DUE"));

/**
 * Why an order is held, and what to do about it.
 * @param {Order} order
 */
export function holdNotice(order) {
  if (order.status !== "HELD") return null;
  return h("p", { class: "notice hot" }, t(hasDispute(order, "OPEN") ? "held_OPEN" : hasDispute(order, "INQUIRY") ? "held_INQUIRY" : "held_PRETEND"));
}

/**
 * The ids under which the provider's dashboard lists the money.
 * @param {Order} order
 */
export const paymentReferences = ({ payments }) => payments.map(({ intent }) => intent && h("p", { class: "muted small" }, copyable(intent)));

/**
 * Each refund and dispute, and why the provider would not open the latest payment.
 * @param {Order} order
 * @param {(payment: Payment) => unknown} retryRefund
 */
export function moneyLines({ payments, sale }, retryRefund) {
  const zone = zoneOf(sale.id);
  const latest = payments.at(-1);
  return [
    ...payments.flatMap((payment) => [
      ...payment.disputes.map((dispute) => disputeLine(dispute, zone)),
      ...payment.refunds.map((refund) => refundLine(refund, payment, zone)),
      payment.refunds.some(problemOf) && mayChange("PAYMENTS") && actionButton(t("retryRefund"), () => retryRefund(payment), { class: "button small" }),
    ]),
    latest?.problem && latest.status !== "PAID" && h("p", { class: "error prose" }, t("paymentRefused", { problem: latest.problem })),
  ];
}

/** @param {Refund} refund */
const problemOf = ({ status, problem }) => (status === "FAILED" ? t("refundGivenUp", { problem: problem ?? "" }) : status === "DUE" && problem && t("refundDelayed", { problem }));

/**
 * @param {Refund} refund
 * @param {Payment} payment
 * @param {string} zone
 */
function refundLine(refund, { provider }, zone) {
  const { amount, status, cause, reason, note, createdAt } = refund;
  const problem = problemOf(refund);
  return h(
    "div",
    { class: "movement" },
    h("p", {}, h("b", {}, t(`refundBy_${cause}`, { amount: formatMoney(amount) }))),
    problem ? h("p", { class: "error prose" }, problem) : h("p", {}, t(provider === "MANUAL" ? "refund_MANUAL" : status === "DONE" ? "refund_DONE" : "refund_DUE")),
    reason && h("p", { class: "muted prose" }, t("refundReason", { reason })),
    note && h("p", { class: "muted prose" }, t("refundNote", { note })),
    byline(createdAt, refund, zone),
  );
}

/**
 * @param {Dispute} dispute
 * @param {string} zone
 */
function disputeLine({ status, amount, reference, openedAt }, zone) {
  return h(
    "div",
    { class: "movement" },
    h("p", {}, h("b", {}, t("disputeOf", { amount: formatMoney(amount) }))),
    h("p", { class: (status === "OPEN" || status === "INQUIRY") && "error" }, t(`dispute_${status}`)),
    h("p", { class: "muted" }, formatTime(openedAt, zone), " · ", h("code", {}, reference)),
  );
}
