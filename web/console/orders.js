// A merchant's orders, under their filters.

import { query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatTime } from "../shared/format.js";
import { emptyState, pagedList } from "../shared/states.js";
import { toast } from "../shared/toast.js";
import { exportOrders } from "./export.js";
import { PAGE_INFO, find, findOrders } from "./model.js";
import { SHOP_ORDER, orderRow } from "./order.js";
import { filtered, heading, notFound, select } from "./parts.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Order } from "./order.js" */
/** @typedef {{id: string, startsAt: string, goods: {name: string}}} SaleName */

const ORDERS = `query ShopOrders($after: String, $status: [OrderStatus!], $saleId: ID, $hasAddress: Boolean, $refund: RefundStatus, $reference: String, $oldestFirst: Boolean! = false) {
  merchantOrders(after: $after, status: $status, saleId: $saleId, hasAddress: $hasAddress, refund: $refund, reference: $reference, oldestFirst: $oldestFirst) {
    nodes { ${SHOP_ORDER} } ${PAGE_INFO} } }`;
const SALE_NAME = "id startsAt goods { name }";
const STATUSES = /** @type {const} */ (["UNPAID", "PAID", "SHIPPED", "COMPLETED", "CANCELLED", "EXPIRED", "REFUNDED"]);
/** @type {Record<string, {status?: string[]} & Record<string, unknown>>} the choices of the status filter that are no status */
const FILTERS = { "": {}, ready: { status: ["PAID"], hasAddress: true, oldestFirst: true }, refundFailed: { refund: "FAILED" } };
const filterOf = (choice = "") => FILTERS[choice] ?? { status: [choice] };

/** @type {import("../shared/shell.js").View} */
export async function ordersView({ params, signal }) {
  /** @type {SaleName[]} */
  const sales = (await query(`query SaleNames { mySales(first: 100, review: [APPROVED]) { nodes { ${SALE_NAME} } } }`, {}, { signal })).mySales.nodes;
  const chosen = params.get("sale");
  // An older sale is reached by the link on its own page.
  if (chosen && !sales.some(({ id }) => id === chosen)) {
    const older = await find(`query SaleName($id: ID!) { sale(id: $id) { ${SALE_NAME} } }`, chosen, signal);
    if (!older) return notFound();
    sales.push(older);
  }

  const sale = select("sale", [["", t("all")], ...sales.map(saleOption)], chosen);
  const status = select("status", [["", t("all")], ["ready", t("readyToShip")], ...STATUSES.map(statusOption), ["refundFailed", t("refundFailed")]], params.get("status"));
  const list = filtered(
    [field(t("sale"), sale), field(t("status"), status), field(t("numberOrReference"), h("input", { name: "number", type: "search", maxlength: 100, value: params.get("number") }))],
    async ({ sale: saleId, status, number }, signal) => {
      const numbered = number ? await findOrders(number, SHOP_ORDER, signal) : [];
      if (numbered.length) return h("ul", { class: "entries" }, numbered.map((order) => orderRow(order, signal)));
      const filter = number ? { reference: number } : { saleId, ...filterOf(status) };
      return pagedList({
        page: async (after) => (await query(ORDERS, { after, ...filter }, { signal })).merchantOrders,
        item: (order) => orderRow(order, signal),
        list: h("ul", { class: "entries" }),
        empty: status || number ? emptyState(t("noMatch")) : emptyState(t("noOrders"), t("noOrdersText")),
      });
    },
    signal,
  );

  function download() {
    if (status.value === "refundFailed") return toast(t("noExportOfFilter"));
    if (status.value === "ready" && sale.value) toast(t("exportHasAllPaid"));
    if (sale.value) return exportOrders(sale.value, filterOf(status.value).status);
    toast(t("chooseSaleFirst"));
    return sale.focus();
  }

  return h("div", { class: "stack" }, heading(t("orders"), actionButton(t("export"), download)), list);
}

/** @type {(sale: SaleName) => [string, string]} */
const saleOption = ({ id, startsAt, goods }) => [id, `${goods.name} · ${formatTime(startsAt, zoneOf(id))}`];

/** @type {(status: Order["status"]) => [string, string]} */
const statusOption = (status) => [status, t(status)];
