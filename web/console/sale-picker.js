// Finds one sale among any number: first its goods, which the server searches, and then one of their sales.

import { query } from "../shared/api.js";
import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { formatTime } from "../shared/format.js";
import { pageSignal } from "../shared/page.js";
import { emptyState, load, pagedList } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { PAGE_INFO } from "./model.js";
import { about, record } from "./records.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Goods, Sale } from "./model.js" */
/** @typedef {Pick<Sale, "id" | "startsAt" | "review"> & {goods: {name: string}}} SaleName */

export const SALE_NAME = "id startsAt review goods { name }";
const GOODS = `query FindGoods($after: String, $search: String) { myGoods(after: $after, search: $search) { nodes { id name sku } ${PAGE_INFO} } }`;
const SALES = `query FindSales($after: String, $goodsId: ID, $review: [ReviewStatus!]) {
  mySales(after: $after, goodsId: $goodsId, review: $review) { nodes { ${SALE_NAME} } ${PAGE_INFO} } }`;

/** @type {(label: string, onclick: () => unknown) => HTMLElement} */
const choice = (label, onclick) => h("button", { type: "button", class: "link", dir: "auto", onclick }, label);

/**
 * @param {(sale: SaleName) => unknown} picked
 * @param {Sale["review"][]} [review] the sales that can be picked, by default all
 */
export function pickSale(picked, review) {
  return openDialog(t("findSale"), (close) => {
    const search = h("input", { type: "search", maxlength: 100, placeholder: t("searchHint") });
    const results = h("div", { class: "stack", tabindex: -1 });
    let reading = new AbortController();

    /** @type {(document: string, variables: object, item: (node: any) => Node) => void} */
    function list(document, variables, item) {
      reading.abort();
      const signal = AbortSignal.any([pageSignal(), (reading = new AbortController()).signal]);
      const page = async (/** @type {string | null} */ after) => Object.values(await query(document, { after, ...variables }, { signal }))[0];
      void load(results, () => pagedList({ page, item, list: h("ul", { class: "entries" }), empty: emptyState(t("noMatch")) }), signal);
    }

    /** @param {Event} [event] */
    function listGoods(event) {
      event?.preventDefault();
      list(GOODS, { search: search.value.trim() || undefined }, (/** @type {Goods} */ goods) => record(choice(goods.name, () => listSales(goods)), about(goods.sku), null));
    }

    /** @param {Goods} goods */
    function listSales(goods) {
      results.focus();
      list(SALES, { goodsId: goods.id, review }, (/** @type {SaleName} */ sale) => {
        const pick = () => (close(), picked(sale));
        return record(choice(formatTime(sale.startsAt, zoneOf(sale.id)), pick), about(goods.name), !review && badge(sale.review));
      });
    }

    listGoods();
    return [h("form", { role: "search", onsubmit: listGoods }, field(t("goods"), search)), results];
  });
}
