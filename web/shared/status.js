// The names and colours of the statuses of sales, applications and orders.

import { h } from "./dom.js";
import { translator } from "./i18n.js";

/** @satisfies {Record<string, [string, string]>} */
export const statusWords = {
  UPCOMING: ["Soon", "未开始"],
  OPEN: ["On sale", "抢购中"],
  SOLD_OUT: ["Sold out", "已抢光"],
  PAUSED: ["Paused", "已暂停"],
  ENDED: ["Ended", "已结束"],
  UNPAID: ["Unpaid", "待付款"],
  PAID: ["Paid", "已付款"],
  HELD: ["On hold", "已挂起"],
  SHIPPED: ["Shipped", "已发货"],
  COMPLETED: ["Received", "已收货"],
  CANCELLED: ["Cancelled", "已取消"],
  EXPIRED: ["Expired", "已超时"],
  REFUNDED: ["Refunded", "已退款"],
  PENDING: ["In review", "待审核"],
  APPROVED: ["Approved", "已通过"],
  REJECTED: ["Rejected", "已驳回"],
  WITHDRAWN: ["Withdrawn", "已撤回"],
};

/** @typedef {keyof typeof statusWords} AnyStatus */

/** @type {Partial<Record<AnyStatus, string>>} */
const TONES = { UPCOMING: "info", OPEN: "hot", PAUSED: "warn", UNPAID: "warn", PAID: "good", HELD: "hot", SHIPPED: "info", COMPLETED: "good", PENDING: "warn", REJECTED: "hot" };

const t = translator(statusWords);

/** @param {AnyStatus} status */
export const badgeClass = (status) => `badge ${TONES[status] ?? ""}`;

/** @param {AnyStatus} status */
export const badge = (status) => h("span", { class: badgeClass(status) }, t(status));
