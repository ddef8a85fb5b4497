// One order, from paying to receipt, kept current by a subscription.

import { USER_ERRORS, hasCode, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { formatMoney, formatTime, orderNumber } from "../shared/format.js";
import { ORDER, absorb, goodsOf, isZero } from "../shared/model.js";
import { copyable, keyed, picture } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { currentUser } from "../shared/session.js";
import { subscribe } from "../shared/socket.js";
import { emptyState } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { addressCard } from "./address.js";
import { signInFirst } from "./parts.js";
import { payCard } from "./pay.js";
import { readRefunds, reasonLine, refundsCard } from "./refunds.js";
import { t } from "./words.js";

/** @import { Order } from "../shared/model.js" */
/** @import { Refunds } from "./refunds.js" */

const POLL_MS = 10_000;
const CHANGED = `{ order { ${ORDER} } ${USER_ERRORS} }`;

/** @type {import("../shared/shell.js").View} */
export async function orderView({ id, signal }) {
  if (!currentUser()) return signInFirst();
  const read = async () => (await query(`query Order($id: ID!) { order(id: $id) { ${ORDER} } }`, { id }, { signal })).order;
  /** @type {Order | null} */
  const found = await read().catch((error) => (hasCode(error, "BAD_USER_INPUT") ? null : Promise.reject(error)));
  if (!found) return emptyState(t("noOrder"), t("noOrderText"), h("a", { class: "button", href: "#/orders" }, t("myOrders")));
  const order = found;

  /** @param {Order} next */
  function show(next) {
    absorb(order, next);
    followRefunds().catch(() => {});
    update();
  }

  const update = () => [headline, steps, payment, parts, shipment, address, summary].forEach((part) => part.update());

  /** @type {Refunds | undefined} */
  let refunds;

  /** Few orders have refunds, so the crowd's pages do not ask for this. */
  async function followRefunds() {
    if (order.status !== "REFUNDED" && isZero(order.refunded)) return;
    const next = await readRefunds(id, signal);
    if (next.version >= (refunds?.version ?? 0)) refunds = next;
    update();
  }

  const awaitsRefund = () => (order.status === "REFUNDED" || !isZero(order.refunded)) && (refunds?.version !== order.version || refunds.isDue);

  /**
   * @param {string} document
   * @param {object} [variables]
   */
  async function change(document, variables) {
    try {
      show((await mutate(document, { id, ...variables }, { signal })).order);
    } catch (error) {
      if (hasCode(error, "INVALID_STATE", "ORDER_RELEASED")) show(await read());
      throw error;
    }
  }

  async function cancel() {
    if (await confirmed(t("cancelTitle"), t("cancelText"), t("cancelOrder"))) await change(`mutation Cancel($id: ID!) { cancelOrder(id: $id) ${CHANGED} }`);
  }

  async function receive() {
    if (await confirmed(t("receiptTitle"), t("receiptText"), t("confirmReceipt"))) await change(`mutation Receive($id: ID!) { confirmReceipt(id: $id) ${CHANGED} }`);
  }

  const headline = keyed(
    h("div", { class: "intro", role: "status" }),
    () => [order.status, !order.address, refunds?.whole],
    () => [
      h("h1", {}, t(`${order.status}_title`)),
      h("p", { class: "muted" }, t(refunds?.whole ? `refund_${refunds.whole.state}` : order.status === "PAID" && !order.address ? "addAddress" : `${order.status}_text`)),
      reasonLine(refunds?.whole?.reason),
    ],
  );
  const parts = keyed(h("div", { class: "slot" }), () => refunds, () => refunds && refundsCard(refunds));
  const steps = keyed(h("div", { class: "slot" }), () => order.status, () => progress(order));
  const payment = keyed(h("div", { class: "slot" }), () => order.status, () => order.status === "UNPAID" && payCard(order, address.saveTyped, signal));
  const shipment = keyed(h("div", { class: "slot" }), () => [order.status, order.shipment], () => shipmentCard(order, receive));
  const address = addressCard(order, (input) => change(`mutation Address($id: ID!, $input: AddressInput!) { setOrderAddress(id: $id, input: $input) ${CHANGED} }`, { input }), signal);
  const summary = keyed(h("section", { class: "card stack" }), () => order.status, () => summaryOf(order, cancel));

  show(order);
  subscribe(`subscription OrderStatus($id: ID!) { orderStatus(orderId: $id) { ${ORDER} } }`, { id }, { signal, next: show });
  poll(POLL_MS, signal, async () => (order.status === "UNPAID" || awaitsRefund()) && show(await read()));

  return h(
    "div",
    { class: "order" },
    h("div", { class: "order-head stack" }, headline.element, steps.element),
    h("div", { class: "stack" }, payment.element, parts.element, shipment.element, address.element),
    summary.element,
  );
}

/** @param {Order} order */
function progress({ status }) {
  const reached = ["UNPAID", "PAID", "SHIPPED", "COMPLETED"].indexOf(status === "HELD" ? "PAID" : status);
  const labels = [t("ordered"), t("PAID"), t("SHIPPED"), t("COMPLETED")];
  return reached >= 0 && h("ol", { class: "steps" }, labels.map((label, i) => h("li", { class: i <= reached && "done", "aria-current": i === reached && "step" }, label)));
}

/**
 * @param {Order} order
 * @param {() => unknown} receive
 */
function shipmentCard({ status, shipment }, receive) {
  if (!shipment) return null;
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, t("tracking")),
    h(
      "dl",
      { class: "facts" },
      [h("dt", {}, t("carrier")), h("dd", {}, shipment.carrier)],
      [h("dt", {}, t("trackingNumber")), h("dd", {}, shipment.trackingNumber)],
      [h("dt", {}, t("shippedAt")), h("dd", {}, formatTime(shipment.shippedAt))],
    ),
    status === "SHIPPED" && actionButton(t("confirmReceipt"), receive, { class: "button primary" }),
  );
}

/**
 * @param {Order} order
 * @param {() => unknown} cancel
 */
function summaryOf(order, cancel) {
  return [
    h(
      "div",
      { class: "item" },
      picture(order.sale.goods.imageUrl),
      h(
        "div",
        {},
        h("h2", {}, h("a", { href: `#/sales/${order.sale.id}`, dir: "auto" }, goodsOf(order))),
        h("p", { class: "muted small digits" }, `${formatMoney(order.unitPrice)} × ${order.quantity}`),
        h("p", { class: "row spread" }, badge(order.status), h("b", { class: "digits" }, formatMoney(order.total))),
      ),
    ),
    h(
      "dl",
      { class: "facts stacked" },
      [h("dt", {}, t("orderedAt")), h("dd", {}, formatTime(order.createdAt))],
      [h("dt", {}, t("orderNumber")), h("dd", {}, copyable(orderNumber(order)))],
    ),
    order.status === "UNPAID" && actionButton(t("cancelOrder"), cancel),
  ];
}
