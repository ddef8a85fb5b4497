// A merchant's orders, under their filters.

import { invalid, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatTime } from "../shared/format.js";
import { emptyState, pagedList } from "../shared/states.js";
import { exportFile } from "./export.js";
import { PAGE_INFO, find } from "./model.js";
import { SHOP_ORDER, orderRow } from "./order.js";
import { filtered, heading, notFound, select } from "./parts.js";
import { mayRead } from "./rights.js";
import { SALE_NAME, pickSale } from "./sale-picker.js";
import { t } from "./words.js";
import { startOfDay, zoneOf } from "./zone.js";

/** @import { Order } from "./order.js" */
/** @import { SaleName } from "./sale-picker.js" */

const ORDERS = `query ShopOrders($after: String, $status: [OrderStatus!], $saleId: ID, $hasAddress: Boolean, $refund: RefundStatus,
  $search: String, $from: Time, $to: Time, $oldestFirst: Boolean! = false) {
  merchantOrders(after: $after, status: $status, saleId: $saleId, hasAddress: $hasAddress, refund: $refund,
    search: $search, createdFrom: $from, createdBefore: $to, oldestFirst: $oldestFirst) {
    nodes { ${SHOP_ORDER} } ${PAGE_INFO} } }`;
const SALE_NAMES = `query SaleNames { mySales(first: 100, review: [APPROVED]) { nodes { ${SALE_NAME} } } }`;
const [FIRST_DATE, LAST_DATE] = ["1971-01-01", "9998-12-31"];
const STATUSES = /** @type {const} */ (["UNPAID", "PAID", "HELD", "SHIPPED", "COMPLETED", "CANCELLED", "EXPIRED", "REFUNDED"]);
/** @type {Record<string, {status?: string[]} & Record<string, unknown>>} the choices of the status filter that are no status */
const FILTERS = { "": {}, ready: { status: ["PAID"], hasAddress: true }, refundFailed: { refund: "FAILED" } };
const filterOf = (choice = "") => FILTERS[choice] ?? { status: [choice] };

/** @type {import("../shared/shell.js").View} */
export async function ordersView({ params, signal }) {
  /** @type {SaleName[]} */
  const sales = mayRead("CATALOG") ? (await query(SALE_NAMES, {}, { signal })).mySales.nodes : [];
  const chosen = params.get("sale");
  // The list has the latest sales, and the picker finds any other.
  if (chosen && !sales.some(({ id }) => id === chosen)) {
    const older = await find(`query SaleName($id: ID!) { sale(id: $id) { ${SALE_NAME} } }`, chosen, signal);
    if (!older) return notFound();
    sales.push(older);
  }

  const sale = select("sale", [["", t("all")], ...sales.map(saleOption)], chosen);
  const status = select("status", [["", t("all")], ["ready", t("readyToShip")], ...STATUSES.map(statusOption), ["refundFailed", t("refundFailed")]], params.get("status"));
  const search = h("input", { name: "search", type: "search", maxlength: 255, value: params.get("search") });
  const [from, to] = ["from", "to"].map((name) => h("input", { name, type: "date", min: FIRST_DATE, max: LAST_DATE, value: params.get(name) }));

  /** The sale and the dates, which both exports take. */
  function period() {
    if (!from.validity.valid || !to.validity.valid || (to.value && from.value > to.value)) throw invalid("", "BAD_DATES");
    const saleId = sale.value || undefined;
    return { saleId, from: from.value ? startOfDay(from.value, zoneOf(saleId)) : undefined, to: to.value ? startOfDay(to.value, zoneOf(saleId), 1) : undefined };
  }

  /** What the list shows and its export holds. */
  const filter = () => ({ ...period(), ...filterOf(status.value), search: search.value.trim() || undefined });

  const list = filtered(
    [...(mayRead("CATALOG") || chosen ? [field(t("sale"), sale)] : []), field(t("status"), status), field(t("fromDate"), from), field(t("toDate"), to), field(t("findOrder"), search, t("findOrderHint"))],
    async ({ sale: _, ...narrowing }, signal) => {
      const variables = { ...filter(), oldestFirst: narrowing.status === "ready" };
      return pagedList({
        page: async (after) => (await query(ORDERS, { after, ...variables }, { signal })).merchantOrders,
        item: (order) => orderRow(order, signal),
        list: h("ul", { class: "entries" }),
        empty: Object.keys(narrowing).length ? emptyState(t("noMatch")) : emptyState(t("noOrders"), t("noOrdersText")),
      });
    },
    signal,
  );

  /** @param {SaleName} picked */
  function choose(picked) {
    if (![...sale.options].some(({ value }) => value === picked.id)) sale.add(new Option(saleOption(picked)[1], picked.id));
    sale.value = picked.id;
    sale.dispatchEvent(new Event("change", { bubbles: true }));
  }

  const actions = h(
    "div",
    { class: "actions" },
    mayRead("CATALOG") && actionButton(t("findSale"), () => pickSale(choose, ["APPROVED"])),
    actionButton(t("exportOrders"), () => exportFile("orders", filter())),
    actionButton(t("exportMoney"), () => exportFile("money", period())),
  );
  return h("div", { class: "stack" }, heading(t("orders"), actions), list);
}

/** @type {(sale: SaleName) => [string, string]} */
const saleOption = ({ id, startsAt, goods }) => [id, `${goods.name} · ${formatTime(startsAt, zoneOf(id))}`];

/** @type {(status: Order["status"]) => [string, string]} */
const statusOption = (status) => [status, t(status)];
