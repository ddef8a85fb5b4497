// One sale: its terms, its history, what can be done to it, and once it is approved the live view.

import { query } from "../shared/api.js";
import { everyTick, now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { formatCountdown, formatTime } from "../shared/format.js";
import { SALE_STATE, absorb } from "../shared/model.js";
import { keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { subscribe } from "../shared/socket.js";
import { badge } from "../shared/status.js";
import { controls, isPaused } from "./controls.js";
import { TOTALS, liveView } from "./live.js";
import { OWN_SALE, find, stage } from "./model.js";
import { heading, notFound, terms } from "./parts.js";
import { t } from "./words.js";

/** @import { Sale } from "./model.js" */

/**
 * @typedef {object} SaleEvent
 * @property {"SUBMITTED" | "EDITED" | "WITHDRAWN" | "RESUBMITTED" | "APPROVED" | "REJECTED" | "STOCK_CHANGED" | "PAUSED" | "RESUMED" | "RESCHEDULED" | "ENDED_EARLY" | "SETTLED"} kind
 * @property {string} at
 * @property {{nickname: string} | null} actor
 * @property {string | null} note
 */

/** @typedef {Sale & {totals: import("./live.js").Totals, history: SaleEvent[], countedAt: number}} Report */

const POLL_MS = 5_000;
const REPORT = `query Report($id: ID!) { sale(id: $id) { ${OWN_SALE} totals { ${TOTALS} } history { kind at actor { nickname } note } } }`;

/** @type {import("../shared/shell.js").View} */
export async function saleView({ id, signal }) {
  /** @type {Report | null} */
  const found = await find(REPORT, id, signal);
  if (!found) return notFound();
  // The report is counted from the orders, so it is read seldom. The sale comes from memory, four times a second.
  const report = { ...found, countedAt: now() };
  const sale = { ...found };

  async function read() {
    const next = (await query(REPORT, { id }, { signal })).sale;
    absorb(report, { ...next, countedAt: now() });
    absorb(sale, next);
  }

  /** @param {Sale} next */
  function show(next) {
    absorb(sale, next);
    // If this fails, the poll catches up.
    read().catch(() => {});
  }

  const state = keyed(h("span", { class: "row", role: "status" }), () => [stage(sale), isPaused(sale, report)], () => [
    badge(stage(sale)),
    stage(sale) === "UPCOMING" && isPaused(sale, report) && badge("PAUSED"),
  ]);
  const timer = h("span", { class: "muted small digits", role: "timer" });
  const note = keyed(h("div", { class: "slot" }), () => [sale.review, sale.reviewNote], () => reviewNotice(sale));
  const buttons = keyed(h("div", { class: "actions" }), () => [sale.review, stage(sale) === "UPCOMING", stage(sale) === "ENDED", isPaused(sale, report)], () =>
    controls(sale, report, show, signal),
  );
  const live = liveView(sale, report);
  const agreed = keyed(h("section", { class: "card stack" }), () => [report.version, sale.stock, sale.startsAt, sale.endsAt], () => [h("h2", {}, t("terms")), terms(sale)]);
  const history = keyed(h("section", { class: "card stack" }), () => report.history, () => [h("h2", {}, t("history")), h("ol", { class: "history" }, report.history.toReversed().map(event))]);

  let following = false;
  function update() {
    for (const part of [state, note, buttons, live, agreed, history]) part.update();
    setText(timer, countdown(sale));
    if (following || sale.review !== "APPROVED") return;
    following = true;
    subscribe(`subscription SaleStatus($id: ID!) { saleStatus(saleId: $id) { ${SALE_STATE} } }`, { id }, { signal, next: (next) => absorb(sale, next) });
  }

  everyTick(update, signal);
  poll(POLL_MS, signal, read);
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "row spread" }, h("div", { class: "intro" }, heading(sale.goods.name), h("p", { class: "row" }, state.element, timer)), buttons.element),
    note.element,
    live.element,
    h("div", { class: "pair wide" }, agreed.element, history.element),
  );
}

/** @param {Sale} sale */
function countdown(sale) {
  if (sale.review !== "APPROVED" || stage(sale) === "ENDED") return "";
  const coming = stage(sale) === "UPCOMING";
  return t(coming ? "startsIn" : "endsIn", { time: formatCountdown(Date.parse(coming ? sale.startsAt : sale.endsAt) - now()) });
}

/** @param {Sale} sale */
function reviewNotice({ review, reviewNote }) {
  if (review === "APPROVED") return null;
  return h("p", { class: `notice prose ${review === "REJECTED" ? "hot" : "info"}` }, t(`${review}_note`, { reason: reviewNote ?? "" }));
}

/** @param {SaleEvent} event */
function event({ kind, at, actor, note }) {
  return h(
    "li",
    {},
    h("b", {}, t(kind)),
    note && h("p", { class: "prose", dir: "auto" }, note),
    h("p", { class: "muted" }, formatTime(at), actor && [" · ", h("bdi", {}, actor.nickname)]),
  );
}
