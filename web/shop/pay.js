import { ApiError, USER_ERRORS, mutate, query } from "../shared/api.js";
import { everyTick, now } from "../shared/clock.js";
import { fill, h, setText } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { actionButton } from "../shared/form.js";
import { formatCountdown, formatMoney } from "../shared/format.js";
import { isZero } from "../shared/model.js";
import { load } from "../shared/states.js";
import { deviceStorage } from "../shared/storage.js";
import { t } from "./words.js";

/** @import { Order } from "../shared/model.js" */

const START_PAYMENT = `mutation StartPayment($id: ID!) { startPayment(orderId: $id) { payment { url qrCodeSvg } ${USER_ERRORS} } }`;

/** A pay page leads back to `/`. This takes a buyer who left from an order on to that order. */
export function returnFromPayPage() {
  const id = deviceStorage.get("paying");
  if (id && !location.hash) history.replaceState(null, "", `#/orders/${id}`);
  // This also fires for a page that the Back button restores without running it again.
  addEventListener("pageshow", () => deviceStorage.set("paying", null));
}

/**
 * The time left and the ways to pay. Only the order's status says that the money is in.
 * @param {Order} order
 * @param {() => Promise<string | undefined>} saveAddress says why if it could not
 * @param {AbortSignal} signal
 */
export function payCard(order, saveAddress, signal) {
  const time = h("b", { role: "timer" });
  const ways = h("div", { class: "stack" });
  everyTick(() => setText(time, formatCountdown(Date.parse(order.payBy) - now())), signal);
  void load(ways, () => waysToPay(order, saveAddress, signal), signal);
  return h("section", { class: "card stack" }, h("div", { class: "row spread" }, h("h2", {}, t("payment")), h("p", { class: "deadline digits" }, t("timeLeft"), " ", time)), ways);
}

/**
 * A payment is opened only on a press, since the provider allows few calls.
 * @param {Order} order
 * @param {() => Promise<string | undefined>} saveAddress says why if it could not
 * @param {AbortSignal} signal
 */
async function waysToPay(order, saveAddress, signal) {
  const { paymentProvider } = await query("query PaymentProvider { paymentProvider }", {}, { signal });
  if (!paymentProvider && !isZero(order.total)) return h("p", { class: "notice" }, t("payElsewhere"));

  const notice = h("div", { class: "slot", role: "status" });
  const figure = h("figure", { hidden: true });
  const say = (/** @type {string} */ text) => fill(notice, text && h("p", { class: "notice" }, text));

  /** @type {string | undefined} why the address was not saved at the last press */
  let told;

  /** The time to pay is running, so an address that cannot be saved stops the buyer only once. */
  async function mayGoOn() {
    const [before, why] = [told, await saveAddress()];
    told = why;
    if (!why || why === before) return true;
    say(t("notSavedForPaying", { why }));
    return false;
  }

  /** @returns {Promise<{url: string | null, qrCodeSvg: string}>} without a URL if there is nothing to pay, or no way to */
  async function open() {
    if (!(await mayGoOn())) return { url: null, qrCodeSvg: "" };
    const onRetry = (/** @type {ApiError} */ error) => say(error.code === "BUSY" ? t("payWait", { seconds: Math.ceil((error.retryAfterMs ?? 1000) / 1000) }) : explain(error));
    try {
      const { payment } = await mutate(START_PAYMENT, { id: order.id }, { signal, tries: Infinity, onRetry });
      say("");
      return payment;
    } catch (error) {
      signal.throwIfAborted();
      say(error instanceof ApiError && error.field === "total" ? t("payRefused") : explain(error));
      return { url: null, qrCodeSvg: "" };
    }
  }

  async function payHere() {
    const { url } = await open();
    if (!url) return;
    deviceStorage.set("paying", order.id);
    const payPage = new URL(url);
    if (paymentProvider === "SANDBOX") payPage.searchParams.set("lang", document.documentElement.lang);
    location.assign(payPage);
  }

  async function payByPhone() {
    const { url, qrCodeSvg } = await open();
    if (!url) return;
    // As an image, an SVG document can run no script and touch nothing on the page.
    const image = h("img", { src: `data:image/svg+xml,${encodeURIComponent(qrCodeSvg)}`, width: 200, height: 200, alt: t("qrCode") });
    fill(figure, [image, h("figcaption", { class: "muted small" }, t("scanToPay"))]);
    figure.hidden = false;
  }

  return h(
    "div",
    { class: "pay" },
    h(
      "div",
      { class: "stack" },
      h("p", { class: "total digits" }, formatMoney(order.total)),
      actionButton(t("payNow"), payHere, { class: "button primary large" }),
      actionButton(t("payByPhone"), payByPhone),
      notice,
      h("p", { class: "muted small" }, t(paymentProvider === "SANDBOX" ? "sandboxNote" : "payNote")),
    ),
    figure,
  );
}
