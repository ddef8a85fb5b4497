// A sale that sells to the head of a line: the draw before the start, and a waiting list after it.

import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h, setText } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { actionButton } from "../shared/form.js";
import { formatTime } from "../shared/format.js";
import { statusNow } from "../shared/model.js";
import { keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { currentUser, onUserChange } from "../shared/session.js";
import { signIn } from "../shared/signin.js";
import { subscribe } from "../shared/socket.js";
import { withCaptcha } from "./captcha.js";
import { quantityField } from "./parts.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */
/** @import { Part } from "../shared/parts.js" */

/**
 * @typedef {object} Place
 * @property {string} ticket
 * @property {"WAITING" | "ORDERED" | "LEFT" | "MISSED"} status
 * @property {number} quantity
 * @property {number | null} position
 * @property {number | null} unitsAhead
 * @property {{id: string, status: string} | null} order
 */

const PLACE = "ticket status quantity position unitsAhead order { id status }";
const POLL_MS = 15_000;

/**
 * @param {Sale} sale
 * @param {AbortSignal} signal
 * @returns {Part}
 */
export function linePanel(sale, signal) {
  const variables = { id: sale.id };
  /** @type {Place | null} */
  let place = null;
  /** @type {import("./purchase.js").Step | undefined} */
  let step;
  let following = new AbortController();

  const quantity = quantityField(sale);
  const button = h("button", { class: "button primary large" });
  const note = h("p", { class: "muted small centered" });
  const joining = h("form", { class: "stack", onsubmit: join }, quantity.element, button, note);
  const problem = h("p", { class: "notice hot", role: "alert" });
  // The position moves twice a second, too often to be spoken, so it is outside the live region.
  const outcome = keyed(h("div", { role: "status" }), () => [place?.status, Boolean(place?.position)], () => place && describe(place));
  const standing = keyed(h("dl", { class: "facts digits" }), () => place, () => place && factsOf(place));
  const leaveButton = actionButton(t("leaveLine"), leave);

  /** @param {Place | null} next */
  function show(next) {
    const wasWaiting = place?.status === "WAITING" && place.ticket === next?.ticket;
    place = next;
    // The time to pay is running.
    if (wasWaiting && next?.order) location.hash = `/orders/${next.order.id}`;
    if (next?.status !== "WAITING") following.abort();
    else if (!wasWaiting) follow();
    update();
  }

  function follow() {
    following.abort();
    following = new AbortController();
    const until = AbortSignal.any([signal, following.signal]);
    subscribe(`subscription PlaceStatus($id: ID!) { placeStatus(saleId: $id) { ${PLACE} } }`, variables, { signal: until, next: show });
    poll(POLL_MS, until, () => read(until).then(show));
  }

  /** @param {AbortSignal} signal */
  async function read(signal) {
    return (await query(`query MyPlace($id: ID!) { myPlace(saleId: $id) { ${PLACE} } }`, variables, { signal })).myPlace;
  }

  async function greet() {
    // A join may overtake this call, and then has the newer answer.
    if (currentUser()) await read(signal).then((found) => place ?? show(found), complain);
  }

  /** @param {SubmitEvent} event */
  async function join(event) {
    event.preventDefault();
    if (step || isClosed(sale) || !(await signIn())) return;
    const onStep = (/** @type {typeof step} */ next) => {
      step = next;
      update();
    };
    problem.textContent = "";
    onStep("sending");
    // A buyer has one place, so the call is safe to repeat.
    const joined = await withCaptcha(sale, { signal, onStep }, (captcha) =>
      mutate(
        `mutation JoinLine($input: JoinLineInput!) { joinLine(input: $input) { place { ${PLACE} } ${USER_ERRORS} } }`,
        { input: { saleId: sale.id, quantity: quantity.input.valueAsNumber, channel: "WEB", captcha } },
        { signal, tries: 10, onRetry: () => onStep("retrying") },
      ),
    ).catch(complain);
    onStep(undefined);
    if (!joined) return;
    show(joined.place);
    if (joined.place.order?.status === "UNPAID") location.hash = `/orders/${joined.place.order.id}`;
    else leaveButton.focus();
  }

  async function leave() {
    if (!(await confirmed(t("leaveTitle"), t("leaveText"), t("leaveLine")))) return;
    show((await mutate(`mutation LeaveLine($id: ID!) { leaveLine(saleId: $id) { place { ${PLACE} } ${USER_ERRORS} } }`, variables, { signal })).place);
    button.focus();
  }

  /** @param {unknown} error */
  function complain(error) {
    if (!signal.aborted) problem.textContent = explain(error);
  }

  function update() {
    const status = statusNow(sale);
    const closed = isClosed(sale);
    joining.hidden = place?.status === "WAITING" || place?.status === "ORDERED";
    leaveButton.hidden = place?.status !== "WAITING";
    standing.element.hidden = !place || place.status === "LEFT";
    button.setAttribute("aria-disabled", String(Boolean(step) || closed));
    setText(button, t(step ? "joining" : closed ? status : status === "UPCOMING" ? "enterDraw" : "joinLine"));
    setText(note, step ? t(step) : closed ? t(`${status}_note`) : t(status === "UPCOMING" ? "drawNote" : "lineNote"));
    outcome.update();
    standing.update();
  }

  onUserChange(greet, signal);
  void greet();
  return { element: h("div", { class: "stack" }, outcome.element, standing.element, joining, leaveButton, problem), update };
}

/**
 * A line stays open while an unpaid unit could still return.
 * @param {Sale} sale
 */
function isClosed(sale) {
  const status = statusNow(sale);
  return status === "ENDED" || (status === "SOLD_OUT" && !sale.unpaid);
}

/** @param {Place} place */
function describe({ status, position, order }) {
  if (order) {
    const link = h("a", { href: `#/orders/${order.id}` }, t(order.status === "UNPAID" ? "payNow" : "viewOrder"));
    return h("p", { class: "notice good row spread" }, t("yourTurnCame"), link);
  }
  if (status === "WAITING") return h("p", { class: "notice info" }, t(position ? "waitingInLine" : "inTheDraw"));
  return h("p", { class: "notice" }, t(status === "LEFT" ? "youLeft" : "youMissed"));
}

/** @param {Place} place */
function factsOf({ ticket, quantity, position, unitsAhead }) {
  return [
    position !== null && [h("dt", {}, t("yourPlace")), h("dd", { class: "position" }, t("position", { position }))],
    unitsAhead !== null && [h("dt", {}, t("unitsAhead")), h("dd", {}, unitsAhead)],
    [h("dt", {}, t("quantity")), h("dd", {}, quantity)],
    [h("dt", {}, t("ticket")), h("dd", {}, h("code", {}, ticket))],
  ];
}

/**
 * What a buyer needs to check the shuffle.
 * @param {Sale} sale
 * @returns {Part}
 */
export function drawFacts(sale) {
  return keyed(
    h("section", { class: "card stack" }),
    () => sale.draw,
    () => [
      h("h2", {}, t("howTheDrawWorks")),
      h("p", {}, t("drawExplained")),
      sale.draw &&
        h(
          "dl",
          { class: "facts stacked" },
          [h("dt", {}, t("seedHash")), h("dd", {}, h("code", {}, sale.draw.seedHash))],
          [h("dt", {}, t("seed")), h("dd", {}, sale.draw.seed ? h("code", {}, sale.draw.seed) : t("seedSecret"))],
          sale.draw.drawnAt && [h("dt", {}, t("drawnAt")), h("dd", {}, formatTime(sale.draw.drawnAt))],
        ),
    ],
  );
}
