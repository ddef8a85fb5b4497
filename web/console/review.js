// The operators' queue of applications, and their two verdicts.

import { hasCode, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { absorb } from "../shared/model.js";
import { pageSignal } from "../shared/page.js";
import { keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { emptyState } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { toast } from "../shared/toast.js";
import { OWN_SALE, PAGE_INFO, changeSale, findSale } from "./model.js";
import { ask, heading, linkButton } from "./parts.js";
import { reviewedGoods, terms, warningNotices, warnings } from "./terms.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Sale } from "./model.js" */

const POLL_MS = 5_000;
const QUEUE = `query ReviewQueue($after: String) { reviewQueue(after: $after) { nodes { ${OWN_SALE} } ${PAGE_INFO} } }`;

/** @type {import("../shared/shell.js").View} */
export async function reviewView({ signal }) {
  /** @type {Map<string, ReturnType<typeof application>>} */
  const entries = new Map();
  const list = h("ul", { class: "entries" });
  const empty = emptyState(t("queueEmpty"), t("queueEmptyText"));
  let pages = 1;
  const more = actionButton(t("more"), () => read(++pages), { class: "button more" });

  /**
   * An entry stays in its place and new ones go to the end, so that no other Approve comes under the pointer.
   * @param {number} count of pages
   */
  async function read(count) {
    const unlisted = new Set([...entries.values()].filter(({ sale }) => sale.review === "PENDING"));
    let page = { hasNextPage: true, endCursor: null };
    for (let i = 0; page.hasNextPage && i < count; i++) {
      const { nodes, pageInfo } = (await query(QUEUE, { after: page.endCursor }, { signal })).reviewQueue;
      for (const sale of nodes) {
        const entry = entries.get(sale.id) ?? application(sale);
        if (!entries.has(sale.id)) list.append(entry.element);
        entries.set(sale.id, entry);
        entry.show(sale);
        unlisted.delete(entry);
      }
      page = pageInfo;
    }
    for (const { sale, show } of unlisted) show((await findSale(sale.id, signal)) ?? sale);
    list.hidden = !entries.size;
    empty.hidden = entries.size > 0;
    more.hidden = !page.hasNextPage;
  }

  await read(pages);
  poll(POLL_MS, signal, () => read(pages));
  return h("div", { class: "stack" }, heading(t("reviewQueue"), linkButton(t("bySlot"), "/review/slots")), list, empty, more);
}

/** @param {Sale} sale */
function application(sale) {
  /** @param {Sale} next */
  function show(next) {
    absorb(sale, next);
    part.update();
  }

  const buttons = verdicts(sale, show);
  const part = keyed(h("li", { class: "application" }), () => sale, () => [
    reviewedGoods(sale),
    h(
      "div",
      { class: "stack" },
      terms(sale),
      sale.review === "PENDING" && warningNotices(warnings(sale.goods, sale, zoneOf(sale.id))),
      h("div", { class: "actions" }, sale.review === "PENDING" ? buttons : badge(sale.review)),
    ),
  ]);
  return { sale, show, element: part.element };
}

/**
 * Approves only the version that was shown when the buttons were made, or after their last refusal.
 * Terms that a poll has brought since then may not have been read.
 * @param {Sale} sale
 * @param {(next: Sale) => void} show
 */
export function verdicts(sale, show) {
  let { version } = sale;

  /** @type {(name: "approveSale" | "rejectSale", variables: Record<string, unknown>) => Promise<void>} */
  async function decide(name, variables) {
    try {
      show(await changeSale(name, sale, variables));
    } catch (error) {
      const current = hasCode(error, "INVALID_STATE") && (await findSale(sale.id, pageSignal()));
      if (current) show(current);
      if (current && hasCode(error, "SALE_CHANGED")) version = current.version;
      throw error;
    }
  }

  const approve = () => decide("approveSale", { version }).then(() => toast(t("approvedToast")));
  const reject = () =>
    ask(
      { title: t("rejectTitle"), label: t("reject"), draft: `reject.${sale.id}`, submit: ({ reason }) => decide("rejectSale", { reason }) },
      field(t("reason"), h("textarea", { name: "reason", rows: 3, required: true }), t("rejectHint")),
    );

  return [actionButton(t("approve"), approve, { class: "button primary" }), actionButton(t("reject"), reject)];
}
