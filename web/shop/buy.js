// The button of a first-come sale, and what it says about a purchase.

import { hasCode } from "../shared/api.js";
import { h, setText } from "../shared/dom.js";
import { discardDraft, keepDraft } from "../shared/draft.js";
import { actionButton } from "../shared/form.js";
import { shownStatus, statusNow } from "../shared/model.js";
import { keyed } from "../shared/parts.js";
import { keepAsking } from "../shared/poll.js";
import { currentUser, onUserChange } from "../shared/session.js";
import { signIn } from "../shared/signin.js";
import { lockChoices, quantityField, variantPicker } from "./choice.js";
import { isReleased, orderLink } from "./parts.js";
import { totalLine } from "./price.js";
import { buy, finishedOrder, isUnfinished, readViewer } from "./purchase.js";
import { refusalNotice } from "./refusal.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */

const POLL_MS = 5_000;

/**
 * @param {Sale} sale
 * @param {import("./pass.js").Pass} pass
 * @param {AbortSignal} signal
 * @returns {import("../shared/parts.js").Part & {chosen: () => string[]}}
 */
export function buyPanel(sale, pass, signal) {
  /** @type {import("./purchase.js").Step | undefined} */
  let step;
  /** @type {import("./purchase.js").Viewer | undefined} */
  let viewer;
  let cutOff = false;

  const draft = `choice.${sale.id}`;
  const quantity = quantityField(sale);
  const picker = variantPicker(sale);
  const chosen = () => [picker.chosen()?.variant.id ?? []].flat();
  const total = totalLine(sale, chosen, quantity.input);
  const button = h("button", { class: "button primary large" });
  const news = h("p", { class: "muted small centered", role: "status" });
  const refusal = refusalNotice(sale, pass, () => ({ quantity: quantity.input.valueAsNumber, variants: chosen(), allowance: viewer?.allowance }));
  const heldOrder = () => viewer?.orders.find((order) => !isReleased(order));
  const held = keyed(h("div", { class: "slot" }), () => [heldOrder(), cutOff], () => {
    const order = heldOrder();
    return cutOff ? h("p", { class: "notice warn" }, t("cutOff")) : order && h("p", { class: "notice good row spread" }, t("youHaveAnOrder"), orderLink(order));
  });
  const getReady = actionButton(t("signInEarly"), () => signIn(), { class: "link small" });
  const element = h("form", { class: "stack", onsubmit, oninput: refusal.clear }, held.element, picker.element, quantity.element, total.element, h("div", { class: "buy-bar" }, button), refusal.element, news, getReady);
  keepDraft(element, draft);

  /** What stands in the way of buying, as the button says it. */
  function obstacle() {
    const status = shownStatus(sale);
    if (step) return "buying";
    if (status !== "OPEN" && status !== "UPCOMING") return status;
    if (pass.isLacking()) return "needsPass";
    if (status === "UPCOMING") return "notYet";
    if (viewer?.allowance === 0) return "atLimit";
    return picker.chosen()?.remaining === 0 ? "SOLD_OUT" : undefined;
  }

  /** @param {typeof step} next */
  function onStep(next) {
    step = next;
    update();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (obstacle() || !(await signIn()) || step) return;
    refusal.clear();
    cutOff = false;
    onStep("sending");
    try {
      const orderId = await buy(sale, { quantity: quantity.input.valueAsNumber, variantId: picker.chosen()?.variant.id, pass: await pass.best() }, { signal, onStep });
      // The button stays grey until the order's page replaces it.
      if (orderId) return showOrder(orderId);
    } catch (error) {
      if (signal.aborted) return;
      refusal.show(error);
      if (hasCode(error, "LIMIT_REACHED")) void refresh();
    }
    onStep(undefined);
  }

  /** @param {string} id */
  function showOrder(id) {
    discardDraft(draft);
    location.hash = `/orders/${id}`;
  }

  /**
   * Looks for what became of a try that was cut off, but never sends it again by itself.
   * @param {AbortSignal} signal
   */
  async function readStanding(signal) {
    if (!currentUser()) return;
    viewer = await readViewer(sale, signal);
    if (step) return;
    const made = finishedOrder(sale, viewer);
    if (made?.status === "UNPAID") showOrder(made.id);
    cutOff = isUnfinished(sale) && statusNow(sale) !== "ENDED";
  }

  function update() {
    const status = shownStatus(sale);
    button.setAttribute("aria-disabled", String(Boolean(obstacle())));
    setText(button, t(obstacle() ?? "buyNow"));
    lockChoices(element, step !== undefined);
    const outlook = status === "SOLD_OUT" && sale.unpaid ? t("mayReturn", { count: sale.unpaid }) : t(obstacle() === "needsPass" ? "needsPass_note" : `${status}_note`);
    setText(news, step ? t(step) : outlook);
    getReady.hidden = status !== "UPCOMING" || currentUser() !== null;
    for (const part of [held, picker, total, refusal]) part.update();
  }

  const ask = keepAsking(POLL_MS, signal, readStanding, () => cutOff || heldOrder() || viewer?.allowance === 0);
  // The server enforces the limit, so a buyer whose standing is unknown may still try.
  const refresh = () => ask().catch(() => {});
  onUserChange(refresh, signal);
  void refresh();
  return { element, update, chosen };
}
