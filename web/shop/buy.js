// The button of a first-come sale, and what it says about a purchase.

import { fill, h, setText } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { actionButton } from "../shared/form.js";
import { statusNow } from "../shared/model.js";
import { currentUser, onUserChange } from "../shared/session.js";
import { signIn } from "../shared/signin.js";
import { quantityField } from "./parts.js";
import { buy, isUnfinished, latestOrder } from "./purchase.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */

/**
 * @param {Sale} sale
 * @param {AbortSignal} signal
 * @returns {import("../shared/parts.js").Part}
 */
export function buyPanel(sale, signal) {
  const quantity = quantityField(sale);
  const button = h("button", { class: "button primary large" });
  const news = h("p", { class: "muted small centered", role: "status" });
  const refusal = h("p", { class: "notice hot", role: "alert" });
  const held = h("p", { class: "notice good row spread", hidden: true });
  const getReady = actionButton(t("signInEarly"), signIn, { class: "link small" });
  /** @type {import("./purchase.js").Step | undefined} */
  let step;
  let status = statusNow(sale);

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (!step && statusNow(sale) === "OPEN" && (await signIn())) await run();
  }

  async function run() {
    if (step) return;
    const onStep = (/** @type {typeof step} */ next) => {
      step = next;
      update();
    };
    refusal.textContent = "";
    onStep("sending");
    try {
      const orderId = await buy(sale, quantity.input.valueAsNumber, { signal, onStep });
      // The button stays grey until the order's page replaces it.
      if (orderId) return void (location.hash = `/orders/${orderId}`);
    } catch (error) {
      if (signal.aborted) return;
      refusal.textContent = explain(error);
    }
    onStep(undefined);
  }

  async function greet() {
    if (!currentUser()) return;
    if (isUnfinished(sale)) return run();
    // Only a courtesy: the server enforces the limit.
    const order = await latestOrder(sale, signal).catch(() => undefined);
    if (!order) return;
    fill(held, t("youHaveAnOrder"), h("a", { href: `#/orders/${order.id}` }, t(order.status === "UNPAID" ? "payNow" : "viewOrder"))).hidden = false;
  }

  function update() {
    const before = status;
    status = statusNow(sale);
    if (status === "OPEN" && before !== "OPEN") refusal.textContent = "";
    button.setAttribute("aria-disabled", String(Boolean(step) || status !== "OPEN"));
    setText(button, t(step ? "buying" : status === "OPEN" ? "buyNow" : status === "UPCOMING" ? "notYet" : status));
    const outlook = status === "SOLD_OUT" && sale.unpaid ? t("mayReturn", { count: sale.unpaid }) : t(`${status}_note`);
    setText(news, step ? t(step) : outlook);
    getReady.hidden = status !== "UPCOMING" || currentUser() !== null;
  }

  onUserChange(greet, signal);
  void greet();
  return { element: h("form", { class: "stack", onsubmit }, held, quantity.element, button, refusal, news, getReady), update };
}
