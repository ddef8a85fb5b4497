// The operators' queue of applications, and their two verdicts.

import { ApiError, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, field, toast } from "../shared/form.js";
import { keyed, picture } from "../shared/parts.js";
import { emptyState, pagedList } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { stockOf } from "./goods.js";
import { OWN_SALE, PAGE_INFO, changeSale } from "./model.js";
import { ask, heading, terms } from "./parts.js";
import { t } from "./words.js";

/** @import { Sale } from "./model.js" */

const QUEUE = `query ReviewQueue($after: String) { reviewQueue(after: $after) { nodes { ${OWN_SALE} goods { detail } } ${PAGE_INFO} } }`;

/** @type {import("../shared/shell.js").View} */
export async function reviewView({ signal }) {
  const queue = await pagedList({
    page: async (after) => (await query(QUEUE, { after }, { signal })).reviewQueue,
    item: (sale) => application(sale, signal),
    list: h("ul", { class: "entries" }),
    empty: emptyState(t("queueEmpty"), t("queueEmptyText")),
  });
  return h("div", { class: "stack" }, heading(t("reviewQueue")), queue);
}

/**
 * @param {Sale} sale
 * @param {AbortSignal} signal
 */
function application(sale, signal) {
  /** @param {Sale} next */
  function show(next) {
    Object.assign(sale, next, { goods: { ...sale.goods, ...next.goods } });
    part.update();
  }

  const part = keyed(h("li", { class: "application" }), () => sale, () => {
    const { imageUrl, name, title, detail } = sale.goods;
    return [
      h(
        "div",
        { class: "stack" },
        h(
          "div",
          { class: "entry" },
          picture(imageUrl),
          h("div", {}, h("h2", {}, h("a", { href: `#/sales/${sale.id}`, dir: "auto" }, name)), h("p", { class: "muted small" }, stockOf(sale.goods))),
        ),
        title && h("p", { class: "prose", dir: "auto" }, title),
        detail && h("details", {}, h("summary", {}, t("description")), h("p", { class: "prose", dir: "auto" }, detail)),
      ),
      h("div", { class: "stack" }, terms(sale), h("div", { class: "actions" }, sale.review === "PENDING" ? verdicts(sale, show, signal) : badge(sale.review))),
    ];
  });
  part.update();
  return part.element;
}

/**
 * @param {Sale} sale as the operator sees it
 * @param {(next: Sale) => void} show
 * @param {AbortSignal} signal
 */
export function verdicts(sale, show, signal) {
  async function approve() {
    try {
      show(await changeSale("approveSale", sale, { version: sale.version }));
      toast(t("approvedToast"));
    } catch (error) {
      if (!(error instanceof ApiError) || error.field !== "version") throw error;
      show((await query(`query Application($id: ID!) { sale(id: $id) { ${OWN_SALE} } }`, { id: sale.id }, { signal })).sale);
      toast(t("termsChanged"));
    }
  }

  const reject = () =>
    ask(
      { title: t("rejectTitle"), label: t("reject"), submit: ({ reason }) => changeSale("rejectSale", sale, { reason }).then(show), signal },
      field(t("reason"), h("textarea", { name: "reason", rows: 3, required: true }), { hint: t("rejectHint") }),
    );

  return [actionButton(t("approve"), approve, { class: "button primary" }), actionButton(t("reject"), reject)];
}
