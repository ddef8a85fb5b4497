// A form that changes a sale only as its user saw it.

import { hasCode } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { restartDraft, startOf } from "../shared/draft.js";
import { pageSignal } from "../shared/page.js";
import { HISTORY, historyList } from "./history.js";
import { OWN_SALE, find } from "./model.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Child } from "../shared/dom.js" */
/** @typedef {import("./model.js").Sale & {history: import("./history.js").HistoryEvent[]}} SaleWithHistory */

/**
 * @typedef {object} Editing
 * @property {string} draft
 * @property {{version: number, review: string, lastAction: string}} start the sale as it was when the typing began
 * @property {(error: unknown) => Promise<never>} refused must be given the failure of a save
 */

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<SaleWithHistory | null>}
 */
export const findWithHistory = (id, signal) => find(`query SaleToEdit($id: ID!) { sale(id: $id) { ${OWN_SALE} ${HISTORY} } }`, id, signal);

/** @param {SaleWithHistory} sale */
const seen = ({ version, review, history }) => ({ version, review, lastAction: history.at(-1)?.at ?? "" });

/**
 * When a save is refused as stale, this lists what was done meanwhile, and draws the form again from the sale as it is
 * now. The draft puts back only what the user typed, so the next save keeps the others' changes.
 * @param {SaleWithHistory} sale
 * @param {string} draft
 * @param {(sale: SaleWithHistory, editing: Editing) => Child} draw
 */
export function saleForm(sale, draft, draw) {
  const element = h("div", { class: "stack" });
  let start = startOf(draft, seen(sale));

  /** @type {Editing["refused"]} */
  async function refused(error) {
    const current = hasCode(error, "CHANGED_MEANWHILE") && (await findWithHistory(sale.id, pageSignal()));
    if (!current) throw error;
    const actions = current.history.filter(({ at }) => at > start.lastAction);
    const notice = h("div", { class: "notice warn stack", role: "alert", tabindex: -1 }, h("p", {}, t("changedMeanwhile")), historyList(actions, zoneOf(sale.id)));
    restartDraft(draft, (start = seen(current)));
    fill(element, notice, draw(current, { draft, start, refused }));
    notice.focus();
    throw error;
  }

  return fill(element, draw(sale, { draft, start, refused }));
}
