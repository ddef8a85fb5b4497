// How far a sale's draw has come, and what is public of it.

import { now } from "./clock.js";
import { h, setText } from "./dom.js";
import { formatCountdown, formatTime } from "./format.js";
import { translator } from "./i18n.js";
import { drawStage } from "./model.js";
import { facts } from "./parts.js";

/** @import { Sale } from "./model.js" */

/** The hash of drand's public chain, whose keys no shop holds. */
export const QUICKNET = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";

const t = translator({
  closing: ["The list of tickets is closed. The draw follows in a moment.", "抽签名单已截止，即将抽签。"],
  waiting: ["The list of tickets is closed. The draw is waiting for a public random number.", "抽签名单已截止，正在等待公共随机数。"],
  overdue: [
    "The public random number is overdue. The draw waits for it and uses no other. Everyone keeps their ticket.",
    "公共随机数未能按时取得。抽签将继续等待，不会改用其他随机数，所有签号仍然有效。",
  ],
  drawn: ["The draw has been made.", "抽签已完成。"],
  undrawn: ["The sale ended without a draw, so nobody won.", "活动在抽签前已结束，无人中签。"],
  seedHash: ["Hash of the seed (SHA-256)", "种子哈希（SHA-256）"],
  seed: ["Seed", "种子"],
  seedSecret: ["Secret until the draw", "抽签后公开"],
  ticketsHash: ["Hash of the list of tickets", "名单哈希"],
  beacon: ["Source of the public random number (drand)", "公共随机数来源（drand）"],
  round: ["Round", "轮次"],
  roundAt: ["{round}, due {time}", "第 {round} 轮，{time} 公布"],
  lateRoundAt: ["{round}, due {time} (later than announced)", "第 {round} 轮，{time} 公布（晚于原定轮次）"],
  randomness: ["Random number", "随机数"],
  drawnAt: ["Drawn", "抽签时间"],
  barred: ["Buyers that the shop has barred", "被商家取消资格的买家数"],
  disqualified: ["Tickets that the shop has disqualified", "被商家取消资格的签号数"],
  afterDraw: ["{count}, of which {after} after the draw", "{count} 个，其中 {after} 个在抽签之后"],
});

/**
 * Says how the draw stands, from the start on.
 * @param {Sale} sale
 * @returns {import("./parts.js").Part}
 */
export function drawProgress(sale) {
  const [text, time] = [h("span", { role: "status" }), h("b", { class: "digits", role: "timer" })];
  const element = h("p", {}, text, " ", time);
  return {
    element,
    update() {
      const stage = drawStage(sale);
      const left = stage === "waiting" ? Date.parse(sale.draw?.beacon?.dueAt ?? "") - now() : 0;
      element.hidden = stage === "open";
      element.className = stage === "drawn" ? "muted small" : `notice ${stage === "overdue" ? "warn" : stage === "undrawn" ? "" : "info"}`;
      setText(text, stage === "open" ? "" : t(stage));
      setText(time, left > 0 ? formatCountdown(left) : "");
    },
  };
}

/**
 * What anyone needs to check a sale's shuffle.
 * @param {Sale} sale
 * @param {string} [zone]
 */
export function drawFacts(sale, zone) {
  const { draw } = sale;
  if (!draw) return null;
  const { beacon } = draw;
  const hex = (/** @type {string | null} */ value) => value && h("code", {}, value);
  return h(
    "dl",
    { class: "facts stacked" },
    facts(
      [t("seedHash"), hex(draw.seedHash)],
      [t("seed"), hex(draw.seed) ?? (drawStage(sale) !== "undrawn" && t("seedSecret"))],
      [t("ticketsHash"), hex(draw.ticketsHash)],
      [t("beacon"), beacon && (beacon.chain === QUICKNET ? "quicknet" : hex(beacon.chain))],
      [t("round"), beacon && t(beacon.late ? "lateRoundAt" : "roundAt", { round: String(beacon.round), time: formatTime(beacon.dueAt, zone, "2-digit") })],
      [t("randomness"), hex(draw.randomness)],
      [t("drawnAt"), draw.drawnAt && formatTime(draw.drawnAt, zone)],
      [t("barred"), draw.barred > 0 && draw.barred],
      [t("disqualified"), draw.disqualified > 0 && t("afterDraw", { count: draw.disqualified, after: draw.disqualifiedAfterDraw })],
    ),
  );
}
