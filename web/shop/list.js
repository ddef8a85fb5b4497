// The running and coming sales. The whole crowd sees this page, so it polls by GET, which a CDN can answer.

import { query } from "../shared/api.js";
import { everyTick } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { SALE, absorb, statusNow } from "../shared/model.js";
import { keyed, picture } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { emptyState } from "../shared/states.js";
import { countdown, prices, shareSold } from "./parts.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */

const POLL_MS = 4_000;
const PAGE_SIZE = 24;
const SALES = `query Sales($after: String) { sales(first: ${PAGE_SIZE}, after: $after) { nodes { ${SALE} } pageInfo { hasNextPage endCursor } } }`;

/** @type {import("../shared/shell.js").View} */
export async function listView({ signal }) {
  /** @type {Map<string, ReturnType<typeof card>>} */
  let cards = new Map();
  let pages = 1;
  const more = actionButton(t("more"), () => read(++pages), { class: "button more" });

  /** @param {number} count */
  async function read(count) {
    /** @type {Sale[]} */
    const sales = [];
    let page = { hasNextPage: true, endCursor: null };
    for (let i = 0; page.hasNextPage && (i < count || !sales.length); i++) {
      const answer = (await query(SALES, { after: page.endCursor }, { cacheable: true, signal })).sales;
      sales.push(...answer.nodes);
      page = answer.pageInfo;
    }
    cards = new Map(sales.map((sale) => [sale.id, cards.get(sale.id) ?? card(sale)]));
    for (const sale of sales) absorb(cards.get(sale.id)?.sale ?? sale, sale);
    more.hidden = !page.hasNextPage;
  }

  /** @param {boolean} coming */
  const group = (coming) => [...cards.values()].filter(({ sale }) => (statusNow(sale) === "UPCOMING") === coming);
  const shelves = keyed(
    h("div", { class: "shelves" }),
    () => [false, true].map((coming) => group(coming).map(({ sale }) => sale.id)),
    () => (cards.size ? [shelf(t("running"), group(false)), shelf(t("coming"), group(true))] : emptyState(t("noSales"), t("noSalesText"))),
  );

  await read(pages);
  poll(POLL_MS, signal, () => read(pages));
  everyTick(() => [shelves, ...cards.values()].forEach((part) => part.update()), signal);
  return h("div", { class: "stack" }, h("div", { class: "intro" }, h("h1", {}, t("flashSales")), h("p", { class: "muted" }, t("tagline"))), shelves.element, more);
}

/**
 * @param {string} title
 * @param {{element: HTMLElement}[]} cards
 */
function shelf(title, cards) {
  return cards.length > 0 && h("section", { class: "stack" }, h("h2", {}, title), h("ul", { class: "shelf" }, cards.map(({ element }) => element)));
}

/** @param {Sale} sale */
function card(sale) {
  const parts = [shareSold(sale), countdown(sale)];
  const element = h(
    "li",
    { class: "offer" },
    picture(sale.goods.imageUrl),
    h(
      "div",
      { class: "offer-text" },
      h("h3", {}, h("a", { href: `#/sales/${sale.id}`, dir: "auto" }, sale.goods.name)),
      h("p", { class: "subtitle", dir: "auto" }, sale.goods.title),
      prices(sale),
      parts.map((part) => part.element),
    ),
  );
  return { sale, element, update: () => parts.forEach((part) => part.update()) };
}
