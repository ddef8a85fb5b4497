import { USER_ERRORS, hasCode, mutate } from "../shared/api.js";
import { everyTick, now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { formatCountdown, formatMoney } from "../shared/format.js";
import { load } from "../shared/states.js";
import { recall, remember } from "../shared/storage.js";
import { t } from "./words.js";

/** @import { Order } from "../shared/model.js" */

/** A pay page leads back to `/`. This takes a buyer who left from an order on to that order. */
export function returnFromPayPage() {
  const id = recall("paying");
  if (id && !location.hash) history.replaceState(null, "", `#/orders/${id}`);
  // This also fires for a page that the Back button restores without running it again.
  addEventListener("pageshow", () => remember("paying", null));
}

/**
 * The time left and the ways to pay. Only the order's status says that the money is in.
 * @param {Order} order
 * @param {AbortSignal} signal
 */
export function payCard(order, signal) {
  const time = h("b", { role: "timer" });
  const ways = h("div", { class: "stack" });
  everyTick(() => setText(time, formatCountdown(Date.parse(order.payBy) - now())), signal);
  void load(ways, () => waysToPay(order, signal), signal);
  return h("section", { class: "card stack" }, h("div", { class: "row spread" }, h("h2", {}, t("payment")), h("p", { class: "deadline digits" }, t("timeLeft"), " ", time)), ways);
}

/**
 * @param {Order} order
 * @param {AbortSignal} signal
 */
async function waysToPay(order, signal) {
  let payment;
  try {
    const document = `mutation StartPayment($id: ID!) { startPayment(orderId: $id) { payment { provider url qrCodeSvg } ${USER_ERRORS} } }`;
    ({ payment } = await mutate(document, { id: order.id }, { signal }));
  } catch (error) {
    // The order is unpaid, so the shop has no provider.
    if (hasCode(error, "INVALID_STATE")) return h("p", { class: "notice" }, t("payElsewhere"));
    throw error;
  }
  if (!payment.url) return null;
  return h(
    "div",
    { class: "pay" },
    h(
      "div",
      { class: "stack" },
      h("p", { class: "total digits" }, formatMoney(order.total)),
      h("a", { class: "button primary large", href: payment.url, onclick: () => remember("paying", order.id) }, t("payNow")),
      h("p", { class: "muted small" }, t(payment.provider === "SANDBOX" ? "sandboxNote" : "payNote")),
    ),
    h(
      "figure",
      {},
      // As an image, an SVG document can run no script and touch nothing on the page.
      h("img", { src: `data:image/svg+xml,${encodeURIComponent(payment.qrCodeSvg)}`, width: 200, height: 200, alt: t("qrCode") }),
      h("figcaption", { class: "muted small" }, t("scanToPay")),
    ),
  );
}
