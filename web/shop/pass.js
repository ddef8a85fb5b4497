// The passes that a shop sends in links. One comes in the URL's fragment, which no request or referrer carries.

import { ApiError, USER_ERROR, hasCode, query } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { formatTime } from "../shared/format.js";
import { statusNow } from "../shared/model.js";
import { setParams } from "../shared/page.js";
import { keyed } from "../shared/parts.js";
import { keepAsking } from "../shared/poll.js";
import { currentUser, onUserChange } from "../shared/session.js";
import { deviceStorage } from "../shared/storage.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */
/** @typedef {ReturnType<typeof passNotice>} Pass */

const MAX_PASSES = 5;
const POLL_MS = 5_000;

/**
 * Several are kept, since a link that does not work must not replace one that does.
 * @param {string} saleId
 * @returns {string[]}
 */
const passesOf = (saleId) => [deviceStorage.get(`pass.${saleId}`) ?? []].flat();

/** @type {(saleId: string, pass: string) => void} */
const putFirst = (saleId, pass) => deviceStorage.set(`pass.${saleId}`, [...new Set([pass, ...passesOf(saleId)])].slice(0, MAX_PASSES));

/**
 * Moves a pass from the address to the device, so that it is not passed on with a copied link.
 * @param {string} saleId
 * @param {URLSearchParams} params
 */
export function takePass(saleId, params) {
  const pass = params.get("pass");
  if (!pass) return;
  putFirst(saleId, pass);
  params.delete("pass");
  setParams(params);
}

/**
 * A line can be joined before its start, while a purchase is never earlier than that.
 * @param {Sale} sale
 */
export function needsPass(sale) {
  const earliest = sale.admission === "LINE" ? now() : Math.max(now(), Date.parse(sale.startsAt));
  return sale.passUntil !== null && Date.parse(sale.passUntil) > earliest && statusNow(sale) !== "ENDED";
}

/**
 * Says what the server makes of the buyer's passes, and when they can buy without one.
 * @param {Sale} sale
 * @param {AbortSignal} signal
 */
export function passNotice(sale, signal) {
  /** @type {ApiError | "good" | undefined} undefined until the server has said */
  let verdict;
  let checked = Promise.resolve();
  let judgedStart = sale.startsAt;
  const hasAny = () => passesOf(sale.id).length > 0;
  const isLacking = () => needsPass(sale) && (!hasAny() || verdict instanceof ApiError);

  /** @param {AbortSignal} signal */
  async function judge(signal) {
    if (!currentUser() || !needsPass(sale)) return;
    const document = `query PassRefusal($id: ID!, $pass: String!) { passRefusal(saleId: $id, pass: $pass) { ${USER_ERROR} } }`;
    /** @type {ApiError[]} */
    const refusals = [];
    for (const pass of passesOf(sale.id)) {
      const { passRefusal } = await query(document, { id: sale.id, pass }, { signal, tries: 1 });
      if (!passRefusal) {
        verdict = "good";
        return putFirst(sale.id, pass);
      }
      refusals.push(new ApiError(passRefusal));
    }
    verdict = refusals.find((refusal) => hasCode(refusal, "PASS_NOT_YET_VALID")) ?? refusals[0];
  }

  const ask = keepAsking(POLL_MS, signal, judge, () => hasCode(verdict, "PASS_NOT_YET_VALID"));

  /** If the server will not say, the pass stays unchecked and the buyer can still try it. */
  function check() {
    [verdict, judgedStart] = [undefined, sale.startsAt];
    checked = ask().catch(() => {});
  }

  const notice = keyed(h("div", { class: "slot stack", role: "status" }), () => [needsPass(sale), hasAny(), verdict, !currentUser(), sale.passUntil], () => {
    if (!sale.passUntil || !needsPass(sale)) return null;
    if (verdict === "good") return h("p", { class: "notice good" }, t("havePass"));
    if (!isLacking()) return h("p", { class: "notice info" }, t(currentUser() ? "checkingPass" : "signInForPass"));
    const opensToAll = Date.parse(sale.passUntil) < Date.parse(sale.endsAt);
    return [
      verdict && h("p", { class: "notice hot" }, explain(verdict)),
      (opensToAll || !verdict) && h("p", { class: "notice info" }, opensToAll ? t("passOnlyUntil", { time: formatTime(sale.passUntil) }) : t("passOnly")),
    ];
  });

  onUserChange(check, signal);
  check();
  return {
    element: notice.element,
    update() {
      if (judgedStart !== sale.startsAt) check();
      notice.update();
    },
    isLacking,
    check,
    /** The pass to send. A lone one does not wait for its check, so a busy server costs its holder no time. */
    async best() {
      if (passesOf(sale.id).length > 1) await checked;
      return passesOf(sale.id).at(0) ?? null;
    },
  };
}
