// One order in the console, and what a merchant does with it.

import { addressFields, takesAddress } from "../shared/address.js";
import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatMoney, formatName, formatTime, orderNumber } from "../shared/format.js";
import { goodsOf, isPartlyRefunded } from "../shared/model.js";
import { addressLines, copyable, keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { badge } from "../shared/status.js";
import { toast } from "../shared/toast.js";
import { HISTORY, historyList } from "./history.js";
import { moneyNotTaken } from "./mark-paid.js";
import { ask } from "./parts.js";
import { SHOP_PAYMENTS, awaitsRefund, hasDispute, holdNotice, isPretend, moneyLines, paymentReferences } from "./payments.js";
import { askRefund } from "./refund.js";
import { mayChange, mayRead } from "./rights.js";
import { PARCEL, shipForm } from "./ship.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Payment } from "./payments.js" */
/** @typedef {import("./ship.js").Parcel & {buyer: {id: string, nickname: string}, payments: Payment[], history: import("./history.js").HistoryEvent[]}} Order */

const REFUND_POLL_MS = 4_000;

export const SHOP_ORDER = `${PARCEL} buyer { id nickname } ${SHOP_PAYMENTS} ${HISTORY}`;

/**
 * @param {Order} order
 * @param {AbortSignal} signal
 */
export function orderRow(order, signal) {
  async function read() {
    order = (await query(`query ShopOrder($id: ID!) { order(id: $id) { ${SHOP_ORDER} } }`, { id: order.id }, { signal })).order;
    part.update();
  }

  /**
   * A refusal means that the order is not as it is shown, so it is read again then too.
   * @param {string} document
   * @param {object} variables
   */
  const send = (document, variables) => mutate(document, { id: order.id, ...variables }).finally(() => read().catch(() => {}));

  /** @type {typeof send} */
  const change = (document, variables) => send(document, variables).then(() => toast(t("orderIsNow", { status: t(order.status) })));

  function markPaid() {
    const document = `mutation MarkPaid($id: ID!, $reference: String!, $amount: MoneyInput!) {
      markOrderPaid(id: $id, reference: $reference, amount: $amount, revive: true) { ${USER_ERRORS} } }`;
    const submit = (/** @type {Record<string, string>} */ { reference }) =>
      change(document, { reference, amount: order.total }).catch(moneyNotTaken);
    return ask(
      { title: t("markPaid"), label: t("markPaid"), submit },
      h("p", { class: "prose" }, t("markPaidText", { total: formatMoney(order.total), buyer: formatName(order.buyer) })),
      order.status === "EXPIRED" && h("p", { class: "notice warn" }, t("reviveText")),
      field(t("reference"), h("input", { name: "reference", required: true }), t("referenceHint")),
    );
  }

  function setAddress() {
    const document = `mutation SetAddress($id: ID!, $input: AddressInput!) { setOrderAddress(id: $id, input: $input) { ${USER_ERRORS} } }`;
    const submit = (/** @type {Record<string, string>} */ input) => send(document, { input }).then(() => toast(t("addressSaved")));
    return ask({ title: t(order.address ? "changeAddress" : "enterAddress"), label: t("saveAddress"), submit }, addressFields(order.address ?? {}, false).fields);
  }

  async function ship() {
    const shipped = await openDialog(t(order.shipment ? "editTracking" : "ship"), (close) => shipForm({ order, signal, shipped: () => close(true) }).element);
    await read();
    if (shipped) toast(t("orderIsNow", { status: t(order.status) }));
  }

  function refund() {
    const document = `mutation Refund($id: ID!, $amount: MoneyInput, $reason: String, $note: String, $key: String) {
      refundOrder(id: $id, amount: $amount, reason: $reason, note: $note, idempotencyKey: $key) { ${USER_ERRORS} } }`;
    return askRefund(order, (variables) => send(document, variables).then(() => order));
  }

  /** @param {Payment} payment */
  async function retryRefund({ id }) {
    await send(`mutation RetryRefund($id: ID!) { retryRefund(paymentId: $id) { ${USER_ERRORS} } }`, { id });
    toast(t("refundRetried"));
  }

  function actions() {
    const { status, address, shipment } = order;
    const small = { class: "button small" };
    const [pays, delivers] = [mayChange("PAYMENTS"), mayChange("ORDERS")];
    return [
      pays && (status === "UNPAID" || status === "EXPIRED") && actionButton(t("markPaid"), markPaid, small),
      delivers && takesAddress(order) && actionButton(t(address ? "changeAddress" : "enterAddress"), setAddress, small),
      delivers && address && (status === "PAID" || status === "SHIPPED") && actionButton(t(shipment ? "editTracking" : "ship"), ship, small),
      pays && ["PAID", "HELD", "SHIPPED", "COMPLETED"].includes(status) && !hasDispute(order, "OPEN") && actionButton(t("refund"), refund, small),
    ];
  }

  const part = keyed(h("li", { class: "sold-order" }), () => order, () => [
    h(
      "div",
      {},
      h("h2", {}, h("a", { href: mayRead("CATALOG") && `#/sales/${order.sale.id}`, dir: "auto" }, goodsOf(order))),
      h("p", { class: "small" }, t("quantityFor", { count: order.quantity, total: formatMoney(order.total) }), " · ", h("bdi", {}, formatName(order.buyer))),
      isPartlyRefunded(order) && h("p", { class: "small" }, t("refundedOf", { amount: formatMoney(order.refunded), total: formatMoney(order.total) })),
      h("p", { class: "muted small" }, formatTime(order.createdAt, zoneOf(order.sale.id))),
      copyable(orderNumber(order)),
      paymentReferences(order),
    ),
    h("div", { class: "small" }, holdNotice(order), delivery(order), moneyLines(order, retryRefund), details(order)),
    h("div", { class: "verbs" }, h("p", { class: "row" }, isPretend(order) && h("span", { class: "badge warn" }, t("pretend")), badge(order.status)), h("div", { class: "actions" }, actions())),
  ]);
  part.update();
  poll(REFUND_POLL_MS, signal, async () => awaitsRefund(order) && read());
  return part.element;
}

/** @param {Order} order */
function delivery(order) {
  const { address, shipment } = order;
  if (!address) return takesAddress(order) && h("p", { class: "muted" }, t("noAddress"));
  return [addressLines(address), shipment && h("p", { class: "muted prose" }, h("bdi", {}, shipment.carrier), " · ", h("bdi", {}, shipment.trackingNumber))];
}

/**
 * The history is drawn only when it is opened, as a page has twenty orders.
 * @param {Order} order
 */
function details(order) {
  const element = h("details", {}, h("summary", {}, t("history")));
  const draw = () => element.append(historyList(order.history, zoneOf(order.sale.id)), h("p", { class: "muted" }, t("buyerId"), " ", copyable(order.buyer.id)));
  element.addEventListener("toggle", draw, { once: true });
  return element;
}
