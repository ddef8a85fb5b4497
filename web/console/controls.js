// What can be done to a sale at each stage.

import { confirmed } from "../shared/dialog.js";
import { actionButton, field } from "../shared/form.js";
import { changeSale, isOperator, stage } from "./model.js";
import { ask, linkButton, wholeNumber } from "./parts.js";
import { verdicts } from "./review.js";
import { windowFields } from "./window.js";
import { t } from "./words.js";

/** @import { Sale } from "./model.js" */
/** @import { Report } from "./sale.js" */

/**
 * Before the start, only the history tells of a pause.
 * @param {Sale} sale
 * @param {Report} report
 */
export function isPaused(sale, { history }) {
  if (sale.status !== "UPCOMING") return sale.status === "PAUSED";
  return history.findLast(({ kind }) => kind === "PAUSED" || kind === "RESUMED")?.kind === "PAUSED";
}

/**
 * @param {Sale} sale
 * @param {Report} report
 * @param {(next: Sale) => void} show
 * @param {AbortSignal} signal
 * @returns {import("../shared/dom.js").Child}
 */
export function controls(sale, report, show, signal) {
  /** @type {(name: Parameters<typeof changeSale>[0], variables?: Record<string, unknown>) => Promise<void>} */
  const change = (name, variables) => changeSale(name, sale, variables).then(show);

  const setStock = () =>
    ask(
      { title: t("changeStock"), label: t("save"), submit: ({ stock }) => change("setSaleStock", { stock: Number(stock) }), signal },
      field(t("totalUnits"), wholeNumber("stock", sale.stock, { required: true }), { hint: t("totalUnitsHint") }),
    );

  function reschedule() {
    const times = windowFields(sale);
    return ask({ title: t("reschedule"), label: t("save"), submit: async () => change("rescheduleSale", times.read()), signal }, times.element);
  }

  async function end() {
    if (await confirmed(t("endTitle"), t(sale.admission === "LINE" ? "endLineText" : "endText"), t("endSale"))) await change("endSale");
  }

  const edit = linkButton(t("edit"), `/sales/${sale.id}/edit`);
  switch (stage(sale)) {
    case "PENDING":
      return [isOperator() && verdicts(sale, show, signal), edit, actionButton(t("withdraw"), () => change("withdrawSale"))];
    case "REJECTED":
    case "WITHDRAWN":
      return [edit, actionButton(t("resubmit"), () => change("resubmitSale"))];
    case "ENDED":
      return linkButton(t("applyAgain"), `/goods/${sale.goods.id}/apply`);
    default:
      return [
        isPaused(sale, report) ? actionButton(t("resume"), () => change("resumeSale"), { class: "button primary" }) : actionButton(t("pause"), () => change("pauseSale")),
        actionButton(t("changeStock"), setStock),
        stage(sale) === "UPCOMING" && actionButton(t("reschedule"), reschedule),
        actionButton(t("endSale"), end, { class: "button danger" }),
      ];
  }
}
