// The running and coming sales. The whole crowd sees this page, so it polls by GET, which a CDN can answer.

import { query } from "../shared/api.js";
import { everyTick } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { SALE, absorb, statusNow } from "../shared/model.js";
import { keyed, picture } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { emptyState } from "../shared/states.js";
import { countdown, shareSold } from "./parts.js";
import { needsPass } from "./pass.js";
import { prices } from "./price.js";
import { slotBar, slotName, slotOf, today } from "./slots.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */

const POLL_MS = 4_000;
const PAGE = `nodes { ${SALE} } pageInfo { hasNextPage endCursor }`;
// These are two lists, so that sales which cannot be bought from never fill the first page.
const SALES = `query Sales($live: String, $halted: String, $from: Time) {
  live: sales(first: 32, after: $live, startsFrom: $from, status: [OPEN, UPCOMING]) { ${PAGE} }
  halted: sales(first: 24, after: $halted, startsFrom: $from, status: [PAUSED, SOLD_OUT]) { ${PAGE} } }`;

/** @type {import("../shared/shell.js").View} */
export async function listView({ params, signal }) {
  /** @type {Map<string, ReturnType<typeof card>>} */
  let cards = new Map();
  let pages = 1;
  /** The slot at which the list begins, if the reader has chosen one. */
  let from = /^\d{1,13}$/.test(params.get("from") ?? "") ? Number(params.get("from")) : undefined;
  const more = actionButton(t("more"), () => read(++pages), { class: "button more" });
  const bar = slotBar(() => from, choose, signal);

  /** @param {number | undefined} slot */
  function choose(slot) {
    from = slot;
    history.replaceState(null, "", slot === undefined ? "#/" : `#/?from=${slot}`);
    return read((pages = 1));
  }

  /** @param {number} count */
  async function read(count) {
    const slot = from;
    /** @type {Sale[]} */
    const sales = [];
    /** @type {Record<string, string>} */
    const variables = slot === undefined ? {} : { from: new Date(slot).toISOString() };
    let hasMore = true;
    for (let i = 0; hasMore && (i < count || !sales.length); i++) {
      hasMore = false;
      for (const [name, { nodes, pageInfo }] of Object.entries(await query(SALES, variables, { cacheable: true, signal }))) {
        sales.push(...nodes);
        variables[name] = pageInfo.endCursor ?? variables[name];
        hasMore ||= pageInfo.hasNextPage;
      }
    }
    // The reader may have asked for something else meanwhile.
    if (slot !== from || count !== pages) return;
    if (hasMore || slot !== undefined) bar.start();
    cards = new Map(sales.map((sale) => [sale.id, cards.get(sale.id) ?? card(sale)]));
    for (const sale of sales) absorb(cards.get(sale.id)?.sale ?? sale, sale);
    more.hidden = !hasMore;
  }

  /** Each shelf's title and cards: each slot that is on sale, then each to come, then the rest. */
  function groups() {
    /** @type {Map<string, ReturnType<typeof card>[]>} */
    const byTitle = new Map();
    for (const each of [...cards.values()].sort((a, b) => rankOf(a.sale) - rankOf(b.sale) || slotOf(a.sale) - slotOf(b.sale))) {
      const title = titleOf(each.sale);
      byTitle.set(title, [...(byTitle.get(title) ?? []), each]);
    }
    return [...byTitle];
  }

  const shelves = keyed(
    h("div", { class: "shelves" }),
    () => [today(), [...cards.values()].map(({ sale }) => [sale.id, sale.startsAt, rankOf(sale)])],
    () => (cards.size ? groups().map(([title, members]) => shelf(title, members)) : emptyState(t("noSales"), t("noSalesText"))),
  );

  await read(pages);
  // A long list is read less often, so that a reader costs at most two pages a round.
  let round = 0;
  poll(POLL_MS, signal, async () => ++round % Math.ceil(pages / 2) === 0 && read(pages));
  everyTick(() => [bar, shelves, ...cards.values()].forEach((part) => part.update()), signal);
  return h("div", { class: "stack" }, h("div", { class: "intro" }, h("h1", {}, t("flashSales")), h("p", { class: "muted" }, t("tagline"))), bar.element, shelves.element, more);
}

/** @param {Sale} sale */
function rankOf(sale) {
  const status = statusNow(sale);
  return status === "OPEN" ? 0 : status === "UPCOMING" ? 1 : 2;
}

/** @param {Sale} sale */
function titleOf(sale) {
  const status = statusNow(sale);
  return status === "OPEN" || status === "UPCOMING" ? t(status === "OPEN" ? "running" : "coming", { time: slotName(slotOf(sale)) }) : t("halted");
}

/**
 * @param {string} title
 * @param {{element: HTMLElement}[]} cards
 */
function shelf(title, cards) {
  return h("section", { class: "stack" }, h("h2", {}, title), h("ul", { class: "shelf" }, cards.map(({ element }) => element)));
}

/** @param {Sale} sale */
function card(sale) {
  const mark = h("p", { class: "badge info" }, t("passNeeded"));
  const parts = [{ element: mark, update: () => mark.toggleAttribute("hidden", !needsPass(sale)) }, prices(sale), shareSold(sale), countdown(sale)];
  const element = h(
    "li",
    { class: "offer" },
    picture(sale.goods.imageUrl),
    h(
      "div",
      { class: "offer-text" },
      h("h3", {}, h("a", { href: `#/sales/${sale.id}`, dir: "auto" }, sale.goods.name)),
      h("p", { class: "subtitle", dir: "auto" }, sale.goods.title),
      parts.map((part) => part.element),
    ),
  );
  return { sale, element, update: () => parts.forEach((part) => part.update()) };
}
