// The history of a sale or an order, in the reader's language and time zone.

import { h } from "../shared/dom.js";
import { formatValue } from "../shared/explain.js";
import { formatDuration, formatName, formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { statusWords } from "../shared/status.js";
import { t as word } from "./words.js";

/** @import { NamedValue } from "../shared/api.js" */

/**
 * @typedef {object} HistoryEvent
 * @property {Parameters<typeof t>[0]} kind
 * @property {string} at
 * @property {{nickname: string} | null} actor
 * @property {{name: string} | null} apiKey
 * @property {string | null} note
 * @property {NamedValue[]} noteValues
 */

export const HISTORY = "history { kind at actor { nickname } apiKey { name } note noteValues { name value } }";

const t = translator({
  ...statusWords,
  SUBMITTED: ["Submitted", "已提交"],
  EDITED: ["Edited", "已修改"],
  RESUBMITTED: ["Resubmitted", "已重新提交"],
  STOCK_CHANGED: ["Stock changed", "已调整库存"],
  RESUMED: ["Resumed", "已恢复"],
  RESCHEDULED: ["Rescheduled", "已调整时间"],
  ENDED_EARLY: ["Ended early", "已提前结束"],
  SETTLED: ["Unsold units returned", "未售库存已退回"],
  DISQUALIFIED: ["Buyers disqualified", "已取消买家资格"],
  CREATED: ["Ordered", "已下单"],
  ADDRESS_CHANGED: ["Address changed", "已修改地址"],
  DEADLINE_EXTENDED: ["More time to pay", "已延长付款时限"],
  TRACKING_CHANGED: ["Tracking changed", "已修改物流"],
  PAYMENT_RETURNED: ["Late money sent back", "迟到的款项已退回"],
  PAYMENT_REFUSED: ["The provider refused a payment", "支付服务拒绝受理"],
  REFUND_FAILED: ["Refund failed", "退款失败"],
  PAYMENT_NOT_TAKEN: ["Money not taken: give it back", "款项未入账，请退还买家"],
  FREED: ["No longer on hold", "已解除挂起"],
  PARTLY_REFUNDED: ["Partly refunded", "已部分退款"],
  REFUND_CHANGED: ["Partial refund", "部分退款进展"],
  DISPUTED: ["Payment disputed", "付款发生争议"],
  DISPUTE_CLOSED: ["Dispute closed", "争议已结束"],
  byKey: ["API key “{name}”", "API 密钥“{name}”"],
  change: ["{term}: from {from} to {to}", "{term}：由 {from} 改为 {to}"],
  unitsOf: ["Units of {name}", "{name} 的数量"],
  priceOf: ["Own price of {name}", "{name} 的单独定价"],
  // A note is worded by the name of its first value.
  goodsFields: ["Changed in the goods: {goodsFields}", "商品信息有修改：{goodsFields}"],
  unsold: ["{unsold} unsold", "未售出 {unsold} 件"],
  barred: ["{barred} barred: {reason}", "共 {barred} 人：{reason}"],
  until: ["Until {until}", "延长至 {until}"],
  amount: ["{amount}", "{amount}"],
  erased: ["Erased with the buyer's account", "已随买家账号一并删除"],
  // The values of the names in CHOICES.
  dispute: ["The payment is disputed", "付款存在争议"],
  "pretend money": ["Paid with pretend money", "使用模拟付款"],
  "refunded at the provider": ["Made at the payment service", "在支付服务后台发起"],
  "dispute lost": ["The dispute was lost", "争议败诉"],
  sent: ["Sent", "已退回"],
  failed: ["Failed", "失败"],
  "tried again": ["Tried again", "已重试"],
  inquiry: ["The bank is asking", "银行正在查询"],
  open: ["The bank has taken the money", "银行已扣回款项"],
  won: ["Won", "胜诉"],
  lost: ["Lost", "败诉"],
  dropped: ["The inquiry was dropped", "查询已撤销"],
});

/** The names of values that are one of a few words. */
const CHOICES = ["cause", "state", "stage", "outcome"];

/** @type {Record<string, Parameters<typeof word>[0]>} the labels of the API's names for terms and for fields of goods */
const LABELS = {
  price: "price", stock: "units", startsAt: "starts", endsAt: "ends", perBuyerLimit: "limit", payWithinSeconds: "timeToPay", passUntil: "passUntil",
  membersOnly: "whoMayBuy", admission: "admission", closesAtDraw: "lateEntries", captchaKinds: "captcha",
  name: "name", title: "subtitle", detail: "description", imageUrl: "pictureUrl", sku: "sku", variants: "variants",
};

/**
 * @param {HistoryEvent[]} events from the first
 * @param {string} zone
 */
export function historyList(events, zone) {
  const item = (/** @type {HistoryEvent} */ event) =>
    h(
      "li",
      {},
      h("b", {}, t(event.kind)),
      notesOf(event, zone).map((text) => h("p", { class: "prose", dir: "auto" }, text)),
      byline(event.at, event, zone),
    );
  return h("ol", { class: "history" }, events.toReversed().map(item));
}

/**
 * When something was done, and by whom.
 * @param {string} at
 * @param {Pick<HistoryEvent, "actor" | "apiKey">} by
 * @param {string} zone
 */
export function byline(at, { actor, apiKey }, zone) {
  return h("p", { class: "muted" }, formatTime(at, zone), actor && [" · ", h("bdi", {}, formatName(actor))], apiKey && ` · ${t("byKey", apiKey)}`);
}

/**
 * @param {HistoryEvent} event
 * @param {string} zone
 * @returns {string[]}
 */
function notesOf({ note, noteValues: facts }, zone) {
  if (!facts.length) return note ? [note] : [];
  if (facts[0].name === "term") return facts.flatMap(({ name, value }, i) => (name === "term" ? termChange(value, facts[i + 1], facts[i + 2], zone) : []));
  if (facts.some(({ name }) => CHOICES.includes(name))) {
    return [facts.map((fact) => (CHOICES.includes(fact.name) ? t(/** @type {HistoryEvent["kind"]} */ (fact.value)) : formatValue(fact, zone))).join(" · ")];
  }
  const values = Object.fromEntries(facts.map((fact) => [fact.name, formatValue(fact, zone)]));
  values.goodsFields &&= values.goodsFields.split(", ").map((name) => word(LABELS[name])).join(" / ");
  return [t(/** @type {HistoryEvent["kind"]} */ (facts[0].name), values)];
}

/**
 * @param {string} term
 * @param {NamedValue} from
 * @param {NamedValue} to
 * @param {string} zone
 */
function termChange(term, from, to, zone) {
  /** @param {NamedValue} fact */
  function show(fact) {
    if (term === "payWithinSeconds") return formatDuration(Number(fact.value));
    if (term === "membersOnly") return word(fact.value === "true" ? "PASS_ONLY" : "PASS_FIRST");
    if (term === "closesAtDraw") return word(fact.value === "true" ? "CLOSE_AT_DRAW" : "JOIN_BEHIND");
    const isWords = fact.value === "none" || term === "admission" || term === "captchaKinds";
    return isWords ? fact.value.split(" or ").map((key) => word(/** @type {"none"} */ (key))).join(" / ") : formatValue(fact, zone);
  }
  const label = term in LABELS ? word(LABELS[term]) : t(term.startsWith("price of ") ? "priceOf" : "unitsOf", { name: term.replace(/^(stock|price) of /, "") });
  return t("change", { term: label, from: show(from), to: show(to) });
}
