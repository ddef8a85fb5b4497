// A sale that sells to the head of a line: the draw before the start, and a waiting list after it.

import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h, setText } from "../shared/dom.js";
import { keepDraft } from "../shared/draft.js";
import { actionButton } from "../shared/form.js";
import { statusNow } from "../shared/model.js";
import { facts, keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { currentUser, onUserChange } from "../shared/session.js";
import { signIn } from "../shared/signin.js";
import { subscribe } from "../shared/socket.js";
import { withCaptcha } from "./captcha.js";
import { quantityField, variantRanking } from "./choice.js";
import { isReleased, orderLink, refusalNotice } from "./parts.js";
import { lacksPass, passFor } from "./pass.js";
import { nameAndPrice, totalLine, totalOf } from "./price.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */
/** @import { Part } from "../shared/parts.js" */

/**
 * @typedef {object} Place
 * @property {string} ticket
 * @property {"WAITING" | "ORDERED" | "LEFT" | "MISSED" | "DISQUALIFIED"} status
 * @property {number} quantity
 * @property {{id: string, name: string}[]} choices
 * @property {string} joinedAt
 * @property {boolean} soldOut
 * @property {number | null} position
 * @property {number | null} unitsAhead
 * @property {{id: string, status: string} | null} order
 */

const PLACE = "ticket status quantity choices { id name } joinedAt soldOut position unitsAhead order { id status }";
const POLL_MS = 15_000;
const ORDER_POLL_MS = 5_000;

/**
 * @param {Sale} sale
 * @param {AbortSignal} signal
 * @returns {Part & {chosen: () => string[], ticketInDraw: () => string | undefined}}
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
  const ranking = variantRanking(sale);
  const chosen = () => (place && !mayJoinAgain(place) ? place.choices.map(({ id }) => id) : (ranking.chosen() ?? []));
  const total = totalLine(sale, chosen, quantity.input);
  const refusal = refusalNotice(sale);
  const joining = h("form", { class: "stack", onsubmit: join, oninput: refusal.clear }, ranking.element, quantity.element, total.element, button, note);
  keepDraft(joining, `choice.${sale.id}`);
  // The position moves twice a second, too often to be spoken, so it is outside the live region.
  const outcome = keyed(h("div", { role: "status" }), () => place && [stateOf(place, sale), place.order], () => place && describe(place, sale));
  const standing = keyed(h("dl", { class: "facts digits" }), () => place, () => place && factsOf(place, sale));
  const leaveButton = actionButton(t("leaveLine"), leave);

  /** @param {Place | null} next */
  function show(next) {
    const wasWaiting = place?.status === "WAITING" && place.ticket === next?.ticket;
    if (place?.status !== next?.status) refusal.clear();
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

  async function refresh() {
    const before = place;
    // A join may overtake this call, and then has the newer answer.
    if (currentUser()) await read(signal).then((found) => place === before && show(found), complain);
  }

  /** @param {SubmitEvent} event */
  async function join(event) {
    event.preventDefault();
    if (step || whyClosed(sale) || lacksPass(sale) || !(await signIn()) || step) return;
    const onStep = (/** @type {typeof step} */ next) => {
      step = next;
      update();
    };
    refusal.clear();
    onStep("sending");
    // A buyer has one place, so the call is safe to repeat.
    const joined = await withCaptcha(sale, { signal, onStep }, (captcha) =>
      mutate(
        `mutation JoinLine($input: JoinLineInput!) { joinLine(input: $input) { place { ${PLACE} } ${USER_ERRORS} } }`,
        { input: { saleId: sale.id, quantity: quantity.input.valueAsNumber, choices: ranking.chosen(), pass: passFor(sale), channel: "WEB", captcha } },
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
    if (!signal.aborted) refusal.show(error);
  }

  function update() {
    const status = statusNow(sale);
    const closed = whyClosed(sale);
    joining.hidden = place !== null && !mayJoinAgain(place);
    leaveButton.hidden = place?.status !== "WAITING";
    standing.element.hidden = !place || place.status === "LEFT" || (place.order !== null && isReleased(place.order));
    button.setAttribute("aria-disabled", String(Boolean(step || closed) || lacksPass(sale)));
    setText(button, t(step ? "joining" : (closed ?? (lacksPass(sale) ? "needsPass" : status === "UPCOMING" ? "enterDraw" : "joinLine"))));
    setText(note, step ? t(step) : closed ? t(`${closed}_note`) : t(status === "UPCOMING" ? "drawNote" : "lineNote"));
    for (const part of [outcome, standing, ranking, total, refusal]) part.update();
  }

  onUserChange(refresh, signal);
  void refresh();
  poll(ORDER_POLL_MS, signal, async () => place?.order?.status === "UNPAID" && refresh());
  return {
    element: h("div", { class: "stack" }, outcome.element, standing.element, joining, leaveButton, refusal.element),
    update,
    chosen,
    ticketInDraw: () => (place && isInDraw(place, sale) ? place.ticket : undefined),
  };
}

/**
 * A line stays open while an unpaid unit could still return.
 * @param {Sale} sale
 */
function whyClosed(sale) {
  const status = statusNow(sale);
  if (status === "ENDED" || (status === "SOLD_OUT" && !sale.unpaid)) return status;
  return sale.closesAtDraw && status !== "UPCOMING" ? "entriesClosed" : undefined;
}

/**
 * A place that was given up or barred counts as outside it, as that may have come before the list was closed.
 * @param {Place} place
 * @param {Sale} sale
 */
function isInDraw({ status, joinedAt, order }, sale) {
  return Date.parse(joinedAt) < Date.parse(sale.startsAt) && (order !== null || status === "WAITING" || status === "MISSED");
}

/** @param {Place} place */
const mayJoinAgain = ({ status, order }) => (order ? isReleased(order) && status !== "DISQUALIFIED" : status === "LEFT" || status === "MISSED");

/**
 * @param {Place} place
 * @param {Sale} sale
 */
function stateOf(place, sale) {
  const { status, position, quantity, choices, order } = place;
  if (status === "DISQUALIFIED") return order && !isReleased(order) && order.status !== "UNPAID" ? "barredWithOrder" : "youAreBarred";
  if (order) return !isReleased(order) ? "yourTurnCame" : whyClosed(sale) ? "yourTurnPassed" : "tryAnotherTurn";
  if (status !== "WAITING") return status === "LEFT" ? "youLeft" : "youMissed";
  if (!position) return statusNow(sale) === "UPCOMING" ? "inTheDraw" : isInDraw(place, sale) ? "awaitingDraw" : "behindTheDraw";
  if (place.soldOut) return "allPaidFor";
  const wanted = sale.variants.filter(({ variant }) => choices.some(({ id }) => id === variant.id));
  const free = choices.length ? Math.max(...wanted.map(({ remaining }) => remaining)) : sale.remaining;
  if (sale.remaining === 0 || free >= quantity) return "waitingInLine";
  return free === 0 ? "choicesGone" : position === 1 ? "tooFewFree" : "waitingInLine";
}

/**
 * @param {Place} place
 * @param {Sale} sale
 */
function describe(place, sale) {
  const state = stateOf(place, sale);
  const tone = state === "yourTurnCame" ? "good" : place.status === "WAITING" && state !== "allPaidFor" ? "info" : "";
  return h("p", { class: `notice row spread ${tone}` }, t(state, { count: place.quantity }), place.order && orderLink(place.order));
}

/**
 * @param {Place} place
 * @param {Sale} sale
 */
function factsOf({ ticket, quantity, choices, position, unitsAhead, order }, sale) {
  return facts(
    [t("yourPlace"), position !== null && h("span", { class: "position" }, t("position", { position }))],
    [t("unitsAhead"), unitsAhead],
    [t("yourChoices"), choices.length > 0 && choices.map((variant) => nameAndPrice(sale, variant)).join(" › ")],
    [t("quantity"), quantity],
    [t("total"), !order && totalOf(sale, choices.map(({ id }) => id), quantity)],
    [t("ticket"), h("code", {}, ticket)],
  );
}
