// How big a sale's crowd was, why it was refused, and how a line's draw went.

import { h } from "../shared/dom.js";
import { drawFacts } from "../shared/draw.js";
import { translator } from "../shared/i18n.js";
import { facts } from "../shared/parts.js";
import { count } from "./parts.js";
import { mayRead } from "./rights.js";
import { t as word } from "./words.js";
import { zoneOf } from "./zone.js";

/** @typedef {{paths: number, purchases: number, joins: number, refusals: {code: Parameters<typeof t>[0], count: number}[]}} Funnel */
/** @typedef {Record<"ordered" | "standing" | "waiting" | "missed" | "left" | "disqualified", number>} EntrantTotals */
/** @typedef {import("./model.js").Sale & {funnel: Funnel | null, entrantTotals?: EntrantTotals | null}} Crowd */

export const crowdFields = () => `funnel { paths purchases joins refusals { code count } } ${mayRead("ENTRANTS") ? "entrantTotals { ordered standing waiting missed left disqualified }" : ""}`;

const t = translator({
  crowd: ["The crowd", "参与情况"],
  crowdNote: ["These count calls, not buyers, and may be a few seconds behind.", "统计的是请求次数而非人数，可能有几秒延迟。"],
  paths: ["Let in", "获准抢购"],
  purchases: ["Purchases", "提交抢购"],
  joins: ["Joined the line", "加入排队"],
  refused: ["Refused", "被拒绝"],
  why: ["Why they were refused", "被拒绝的原因"],
  standing: ["Won, and the order stands", "中签且订单有效"],
  draw: ["The draw", "抽签"],
  SOLD_OUT: ["Nothing was left", "已抢光"],
  VARIANT_SOLD_OUT: ["The variant was gone", "所选规格已抢光"],
  NOT_ENOUGH_STOCK: ["Too few were left", "剩余库存不足"],
  LIMIT_REACHED: ["At the limit", "超出限购"],
  NOT_STARTED: ["Too early", "尚未开始"],
  PAUSED: ["During a pause", "活动暂停中"],
  ENDED: ["Too late", "活动已结束"],
  PASS_REQUIRED: ["No pass", "没有购买资格"],
  INVALID_PASS: ["A wrong pass", "购买资格无效"],
  DISQUALIFIED: ["Barred", "已被取消资格"],
  LINE_ONLY: ["Tried to skip the line", "未排队直接抢购"],
  INVALID_PATH: ["A wrong path", "抢购凭证无效"],
  PATH_EXPIRED: ["An expired path", "抢购凭证已过期"],
  CAPTCHA_REQUIRED: ["No captcha", "未填验证码"],
  INVALID_CAPTCHA: ["A foreign captcha", "验证码无效"],
  CAPTCHA_EXPIRED: ["An expired captcha", "验证码已过期"],
  CAPTCHA_USED: ["A used captcha", "验证码已使用"],
  CAPTCHA_WRONG: ["A wrong answer", "验证码错误"],
  INTERRUPTED: ["Interrupted", "抢购中断"],
  INVALID_INPUT: ["Bad input", "请求有误"],
  INVALID_STATE: ["Not possible then", "当时无法操作"],
});

/** @param {Crowd} sale */
export function funnelCard({ funnel, admission }) {
  if (!funnel) return null;
  const refused = funnel.refusals.reduce((sum, refusal) => sum + refusal.count, 0);
  const steps = /** @type {("paths" | "purchases" | "joins")[]} */ (admission === "LINE" ? ["joins"] : ["paths", "purchases"]);
  const max = Math.max(1, refused, ...steps.map((step) => funnel[step]));
  /** @type {(label: string, value: number) => HTMLElement} */
  const bar = (label, value) => h("li", {}, h("span", {}, label), h("progress", { max, value, "aria-hidden": "true" }), h("b", {}, count(value)));
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, t("crowd")),
    h("ul", { class: "bars digits" }, steps.map((step) => bar(t(step), funnel[step])), bar(t("refused"), refused)),
    refused > 0 && [h("h3", {}, t("why")), h("ul", { class: "bars digits" }, funnel.refusals.map((refusal) => bar(t(refusal.code), refusal.count)))],
    h("p", { class: "hint" }, t("crowdNote")),
  );
}

/**
 * @param {import("./model.js").Sale} sale
 * @param {EntrantTotals | null} [totals]
 */
export function drawCard(sale, totals) {
  if (!sale.draw) return null;
  const figures = totals && facts(
    [t("standing"), count(totals.standing)],
    [word("place_ORDERED"), count(totals.ordered)],
    [word("place_WAITING"), count(totals.waiting)],
    [word("place_MISSED"), count(totals.missed)],
    [word("place_LEFT"), count(totals.left)],
    [word("place_DISQUALIFIED"), count(totals.disqualified)],
  );
  return h("section", { class: "card stack" }, h("h2", {}, t("draw")), figures && h("dl", { class: "totals digits" }, figures.map((pair) => h("div", {}, pair))), drawFacts(sale, zoneOf(sale.id)));
}
