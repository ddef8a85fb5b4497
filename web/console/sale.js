// One sale: its terms, its history, what can be done to it, and once it is approved the live view.

import { query } from "../shared/api.js";
import { everyTick, now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { drawProgress } from "../shared/draw.js";
import { formatCountdown } from "../shared/format.js";
import { SALE_STATE, absorb } from "../shared/model.js";
import { keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { subscribe } from "../shared/socket.js";
import { badge } from "../shared/status.js";
import { controls } from "./controls.js";
import { crowdFields, drawCard, funnelCard } from "./crowd.js";
import { HISTORY, historyList } from "./history.js";
import { TOTALS, liveView } from "./live.js";
import { OWN_SALE, PRICED_DETAIL, find, stage } from "./model.js";
import { heading, notFound } from "./parts.js";
import { reviewedGoods, terms, warningNotices, warnings } from "./terms.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Sale } from "./model.js" */
/** @typedef {import("./crowd.js").Crowd & {totals: import("./live.js").Totals, history: import("./history.js").HistoryEvent[], countedAt: number}} Report */

const POLL_MS = 5_000;

/** @type {import("../shared/shell.js").View} */
export async function saleView({ id, signal }) {
  const document = `query Report($id: ID!) { sale(id: $id) { ${OWN_SALE} totals { ${TOTALS} } ${crowdFields()} ${HISTORY} } }`;
  /** @type {Report | null} */
  const found = await find(document, id, signal);
  if (!found) return notFound();
  // The report is counted from the orders, so it is read seldom. The sale comes from memory, four times a second.
  const report = { ...found, countedAt: now() };
  const sale = { ...found };

  async function read() {
    const next = (await query(document, { id }, { signal })).sale;
    absorb(report, { ...next, countedAt: now() });
    absorb(sale, next);
  }

  /** @param {Sale} [next] */
  function show(next) {
    if (next) absorb(sale, next);
    // If this fails, the poll catches up.
    read().catch(() => {});
  }

  const state = keyed(h("span", { class: "row", role: "status" }), () => [stage(sale), sale.paused], () => [
    badge(stage(sale)),
    stage(sale) === "UPCOMING" && sale.paused && badge("PAUSED"),
  ]);
  const timer = h("span", { class: "muted small digits", role: "timer" });
  const note = keyed(h("div", { class: "slot stack" }), () => [sale.review, sale.review === "APPROVED" || sale.version], () => reviewNotices(sale));
  const buttons = keyed(h("div", { class: "actions" }), () => [sale.review, stage(sale) === "UPCOMING", stage(sale) === "ENDED", sale.paused], () => controls(sale, report, show));
  const progress = drawProgress(sale);
  const live = liveView(sale, report);
  const crowd = keyed(h("div", { class: "slot pair wide" }), () => [report.review, report.funnel, report.entrantTotals, sale.draw, stage(sale)], () => report.review === "APPROVED" && [funnelCard(report), drawCard(sale, report.entrantTotals)]);
  const agreed = keyed(h("section", { class: "card stack" }), () => [report.version, sale.review === "APPROVED" || sale.version, sale.stock, sale.startsAt, sale.endsAt], () => [
    h("h2", {}, t("terms")),
    terms(sale),
    sale.review !== "APPROVED" && reviewedGoods(sale),
  ]);
  const history = keyed(h("section", { class: "card stack" }), () => report.history, () => [h("h2", {}, t("history")), historyList(report.history, zoneOf(id))]);

  let following = false;
  function update() {
    for (const part of [state, note, buttons, live, crowd, agreed, history]) part.update();
    if (sale.draw) progress.update();
    else progress.element.hidden = true;
    setText(timer, countdown(sale));
    if (following || sale.review !== "APPROVED") return;
    following = true;
    subscribe(`subscription SaleStatus($id: ID!) { saleStatus(saleId: $id) { ${SALE_STATE} ${PRICED_DETAIL} } }`, { id }, { signal, next: (next) => absorb(sale, next) });
  }

  everyTick(update, signal);
  poll(POLL_MS, signal, read);
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "row spread" }, h("div", { class: "intro" }, heading(sale.goods.name), h("p", { class: "row" }, state.element, timer)), buttons.element),
    note.element,
    progress.element,
    live.element,
    crowd.element,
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
function reviewNotices(sale) {
  const { review, reviewNote } = sale;
  if (review === "APPROVED") return null;
  return [
    h("p", { class: `notice prose ${review === "REJECTED" ? "hot" : "info"}` }, t(`${review}_note`, { reason: reviewNote ?? "" })),
    warningNotices(warnings(sale.goods, sale, zoneOf(sale.id))),
  ];
}
