// A sale that sells to the head of a line: the draw before the start, and a waiting list after it.

import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h, setText } from "../shared/dom.js";
import { keepDraft } from "../shared/draft.js";
import { actionButton } from "../shared/form.js";
import { statusNow } from "../shared/model.js";
import { facts, keyed } from "../shared/parts.js";
import { keepAsking, poll } from "../shared/poll.js";
import { currentUser, onUserChange } from "../shared/session.js";
import { signIn } from "../shared/signin.js";
import { subscribe } from "../shared/socket.js";
import { goWithToast } from "../shared/toast.js";
import { withCaptcha } from "./captcha.js";
import { lockChoices, quantityField, variantRanking } from "./choice.js";
import { isReleased, orderLink } from "./parts.js";
import { nameAndPrice, totalLine, totalOf } from "./price.js";
import { refusalNotice } from "./refusal.js";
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
 * @param {import("./pass.js").Pass} pass
 * @param {AbortSignal} signal
 * @returns {Part & {chosen: () => string[], ticketInDraw: () => string | undefined}}
 */
export function linePanel(sale, pass, signal) {
  const variables = { id: sale.id };
  /** @type {Place | null} */
  let place = null;
  /** @type {import("./purchase.js").Step | undefined} */
  let step;
  /** Whether the server has yet to say if the buyer has a place. */
  let unknown = false;
  /** @type {string | undefined} the ticket of an earlier place, which a join returned instead of what was asked for */
  let keptTicket;
  let following = new AbortController();

  const quantity = quantityField(sale);
  const button = h("button", { class: "button primary large" });
  const note = h("p", { class: "muted small centered" });
  const ranking = variantRanking(sale);
  const chosen = () => (place && !mayJoinAgain(place) ? place.choices.map(({ id }) => id) : (ranking.chosen() ?? []));
  const total = totalLine(sale, chosen, quantity.input);
  const refusal = refusalNotice(sale, pass, () => ({ quantity: quantity.input.valueAsNumber, variants: chosen() }));
  const joining = h("form", { class: "stack", onsubmit: join, oninput: refusal.clear }, ranking.element, quantity.element, total.element, h("div", { class: "buy-bar" }, button), note);
  keepDraft(joining, `choice.${sale.id}`);
  // The position moves twice a second, too often to be spoken, so it is outside the live region.
  const outcome = keyed(h("div", { role: "status" }), () => place && [stateOf(place, sale), place.order], () => place && describe(place, sale));
  const standing = keyed(h("dl", { class: "facts digits" }), () => place, () => place && factsOf(place, sale));
  const kept = h("p", { class: "notice warn", role: "alert" });
  const leaveButton = actionButton(t("leaveLine"), leave);

  /** @param {Place | null} next */
  function show(next) {
    const wasWaiting = place?.status === "WAITING" && place.ticket === next?.ticket;
    if (place?.status !== next?.status) refusal.clear();
    place = next;
    unknown = false;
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

  /** @param {AbortSignal} signal */
  async function readAndShow(signal) {
    const before = place;
    const found = currentUser() && (await read(signal));
    // A join may overtake this call, and then has the newer answer.
    if (place === before) show(found);
  }

  const ask = keepAsking(ORDER_POLL_MS, signal, readAndShow, () => place?.order && !isReleased(place.order));

  async function refresh() {
    unknown = currentUser() !== null;
    if (unknown) await ask().catch(complain);
  }

  /** What stands in the way of joining, as the button says it. */
  function obstacle() {
    if (step) return "joining";
    if (unknown) return "findingPlace";
    return whyClosed(sale) ?? (pass.isLacking() ? "needsPass" : undefined);
  }

  /** @param {SubmitEvent} event */
  async function join(event) {
    event.preventDefault();
    if (obstacle() || !(await signIn()) || step) return;
    const onStep = (/** @type {typeof step} */ next) => {
      step = next;
      update();
    };
    refusal.clear();
    onStep("sending");
    const asked = { quantity: quantity.input.valueAsNumber, choices: ranking.chosen(), pass: await pass.best() };
    // A buyer has one place, so the call is safe to repeat.
    const joined = await withCaptcha(sale, { signal, onStep }, (captcha) =>
      mutate(
        `mutation JoinLine($input: JoinLineInput!) { joinLine(input: $input) { place { ${PLACE} } ${USER_ERRORS} } }`,
        { input: { saleId: sale.id, ...asked, channel: "WEB", captcha } },
        { signal, tries: 10, onRetry: () => onStep("retrying") },
      ),
    ).catch(complain);
    onStep(undefined);
    if (!joined) return;
    /** @type {Place} */
    const got = joined.place;
    const isOther = got.quantity !== asked.quantity || got.choices.map(({ id }) => id).join() !== (asked.choices ?? []).join();
    if (isOther) keptTicket = got.ticket;
    show(got);
    if (got.order?.status !== "UNPAID") leaveButton.focus();
    else if (isOther) goWithToast(`/orders/${got.order.id}`, t("earlierPlace"));
    else location.hash = `/orders/${got.order.id}`;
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
    const blocked = obstacle();
    joining.hidden = place !== null && !mayJoinAgain(place);
    leaveButton.hidden = place?.status !== "WAITING";
    standing.element.hidden = !place || place.status === "LEFT" || (place.order !== null && isReleased(place.order));
    button.setAttribute("aria-disabled", String(Boolean(blocked)));
    setText(button, t(blocked ?? (status === "UPCOMING" ? "enterDraw" : "joinLine")));
    setText(note, t(step ?? (blocked && blocked !== "joining" ? `${blocked}_note` : status === "UPCOMING" ? "drawNote" : "lineNote")));
    setText(kept, place && place.ticket === keptTicket && !mayJoinAgain(place) ? t("earlierPlace") : "");
    lockChoices(joining, step !== undefined);
    for (const part of [outcome, standing, ranking, total, refusal]) part.update();
  }

  onUserChange(refresh, signal);
  void refresh();
  return {
    element: h("div", { class: "stack" }, kept, outcome.element, standing.element, joining, leaveButton, refusal.element),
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
  if (status !== "WAITING") return status === "LEFT" ? "youLeft" : statusNow(sale) === "ENDED" ? "youMissed" : "turnDidNotCome";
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
