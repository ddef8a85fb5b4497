// How to buy: get a path, write it down, and spend it until the server has said what came of it.
// A path buys once, so neither a retry nor a reload can make a second order.

import { ApiError, USER_ERROR, USER_ERRORS, hasCode, mutate, query, sleep } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { currentUser } from "../shared/session.js";
import { subscribe } from "../shared/socket.js";
import { deviceStorage } from "../shared/storage.js";
import { withCaptcha } from "./captcha.js";

/** @import { Sale } from "../shared/model.js" */
/** @typedef {"sending" | "checking" | "retrying" | "queued"} Step */
/** @typedef {{signal: AbortSignal, onStep: (step: Step) => void}} Progress */
/** @typedef {{quantity: number, variantId?: string, pass: string | null}} Choice */
/** @typedef {{path: string, at: number}} Attempt */
/** @typedef {{allowance: number | null, orders: {id: string, status: string, createdAt: string}[]}} Viewer */
/** @typedef {{id: string, status: string, order: {id: string} | null, refusal: {code: string} | null}} Purchase */

const PURCHASE = `id status order { id } refusal { ${USER_ERROR} }`;
/** How long the reply to a purchase may wait for the outcome, before the page says that it is queued. */
const WAIT_MS = 2_000;
const RESULT_POLL_MS = 3_000;
/** How far this page's idea of the server's time may be off. */
const CLOCK_ERROR_MS = 2_000;

/** @param {Sale} sale */
const attemptKey = (sale) => `attempt.${currentUser()?.id}.${sale.id}`;

/**
 * Whether a purchase was under way when the page was last left.
 * @param {Sale} sale
 */
export const isUnfinished = (sale) => deviceStorage.get(attemptKey(sale)) !== null;

/**
 * Finds the order that an unfinished purchase has made, which finishes it.
 * @param {Sale} sale
 * @param {Viewer} viewer
 */
export function finishedOrder(sale, { orders }) {
  /** @type {Attempt | null} */
  const attempt = deviceStorage.get(attemptKey(sale));
  const order = orders.find(({ id, createdAt }) => attempt && id !== deviceStorage.get("lastOrder") && Date.parse(createdAt) >= attempt.at - CLOCK_ERROR_MS);
  if (order) finish(sale, order.id);
  return order;
}

/**
 * @param {Sale} sale
 * @param {string | ApiError} outcome
 */
function finish(sale, outcome) {
  deviceStorage.set(attemptKey(sale), null);
  // The clocks cannot tell this order from one that is made a moment later.
  if (typeof outcome === "string") deviceStorage.set("lastOrder", outcome);
}

/**
 * Buys. After a try that was cut off it uses that path, which gives that try's order if there is one. A refusal is thrown.
 * @param {Sale} sale
 * @param {Choice} choice
 * @param {Progress} progress
 * @returns {Promise<string | undefined>} the order's id, unless the buyer dismissed the captcha
 */
export async function buy(sale, choice, progress) {
  const resumed = isUnfinished(sale);
  if (!resumed) {
    const path = await withCaptcha(sale, progress, (captcha) => requestPath(sale, choice, captcha, progress));
    if (!path) return undefined;
    deviceStorage.set(attemptKey(sale), { path, at: now() });
  }
  const outcome = await spend(sale, choice, resumed, progress);
  finish(sale, outcome);
  if (resumed && hasCode(outcome, "PATH_EXPIRED")) return buy(sale, choice, progress);
  if (outcome instanceof ApiError) throw outcome;
  return outcome;
}

/**
 * @param {Sale} sale
 * @param {Choice} choice
 * @param {object | null} captcha
 * @param {Progress} progress
 * @returns {Promise<string>}
 */
async function requestPath(sale, { variantId, pass }, captcha, { signal, onStep }) {
  const document = `mutation RequestPath($input: RequestPathInput!) { requestPath(input: $input) { path ${USER_ERRORS} } }`;
  const input = { saleId: sale.id, variantId, captcha, pass };
  for (;;) {
    try {
      return (await mutate(document, { input }, { signal, tries: 10, onRetry: () => onStep("retrying") })).path;
    } catch (error) {
      const early = error instanceof ApiError && hasCode(error, "NOT_STARTED", "PASS_REQUIRED") ? error.retryAfterMs : undefined;
      if (early === undefined || early > CLOCK_ERROR_MS) throw error;
      await sleep(early, signal);
    }
  }
}

/**
 * Returns the order's id or the refusal. Whatever it throws leaves the outcome open.
 * @param {Sale} sale
 * @param {Choice} choice
 * @param {boolean} sentBefore
 * @param {Progress} progress
 * @returns {Promise<string | ApiError>}
 */
async function spend(sale, { quantity, variantId }, sentBefore, { signal, onStep }) {
  onStep("sending");
  const onRetry = () => {
    sentBefore = true;
    onStep("retrying");
  };
  const { purchase: answer } = await query(
    `mutation Purchase($input: PurchaseInput!) { purchase(input: $input) { purchase { ${PURCHASE} } ${USER_ERRORS} } }`,
    { input: { saleId: sale.id, path: deviceStorage.get(attemptKey(sale)).path, quantity, variantId, channel: "WEB", waitMs: WAIT_MS } },
    { signal, tries: Infinity, onRetry },
  );
  if (!answer.purchase) {
    // In an outage, an earlier call may have made an order of which this refusal knows nothing.
    return (sentBefore && finishedOrder(sale, await readViewer(sale, signal))?.id) || new ApiError(answer.userErrors[0]);
  }

  /** @type {Purchase} */
  let purchase = answer.purchase;
  if (purchase.status === "QUEUED") {
    onStep("queued");
    purchase = await decision(purchase.id, signal);
  }
  return purchase.order?.id ?? new ApiError(purchase.refusal ?? { code: "INTERRUPTED" });
}

/**
 * Waits for a queued purchase by subscription, and polls slowly in case no socket gets through.
 * @param {string} id
 * @param {AbortSignal} page
 * @returns {Promise<Purchase>}
 */
function decision(id, page) {
  const decided = new AbortController();
  const signal = AbortSignal.any([page, decided.signal]);
  return new Promise((resolve, reject) => {
    const next = (/** @type {Purchase | null} */ purchase) => purchase && purchase.status !== "QUEUED" && resolve(purchase);
    subscribe(`subscription OrderResult($id: ID!) { orderResult(purchaseId: $id) { ${PURCHASE} } }`, { id }, { signal, next });
    (async () => {
      for (;;) {
        await sleep(RESULT_POLL_MS, signal);
        next((await query(`query Result($id: ID!) { purchaseResult(purchaseId: $id) { ${PURCHASE} } }`, { id }, { signal, tries: Infinity })).purchaseResult);
      }
    })().catch(reject);
  }).finally(() => decided.abort());
}

/**
 * How the buyer stands in this sale. `me` makes an old token an error, and so has it refreshed.
 * @param {Sale} sale
 * @param {AbortSignal} signal
 * @returns {Promise<Viewer>}
 */
export async function readViewer({ id }, signal) {
  const document = "query Viewer($id: ID!) { me { id } sale(id: $id) { viewer { allowance orders { id status createdAt } } } }";
  return (await query(document, { id }, { signal })).sale.viewer ?? { allowance: null, orders: [] };
}
