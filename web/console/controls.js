// What can be done to a sale at each stage.

import { ApiError } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { actionButton, form } from "../shared/form.js";
import { changeSale, stage } from "./model.js";
import { linkButton, openWithDraft } from "./parts.js";
import { verdicts } from "./review.js";
import { hasAllRights, isOperator, mayChange } from "./rights.js";
import { saleForm } from "./sale-form.js";
import { stockFields } from "./sale-stock.js";
import { rotatePassSecret } from "./secret.js";
import { windowFields } from "./window.js";
import { t } from "./words.js";
import { keepZone } from "./zone.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Sale } from "./model.js" */

/**
 * @param {Sale} sale
 * @param {Pick<import("./sale-form.js").SaleWithHistory, "history">} report
 * @param {(next?: Sale) => void} show takes the sale as it is now, or else reads it
 * @returns {Child}
 */
export function controls(sale, report, show) {
  if (!mayChange("CATALOG")) return null;

  /** @type {(name: Parameters<typeof changeSale>[0], variables?: Record<string, unknown>) => Promise<Sale>} */
  const change = (name, variables) =>
    changeSale(name, sale, variables).then((next) => (show(next), next), (error) => {
      show();
      throw error;
    });

  /**
   * @param {string} title
   * @param {string} draft
   * @param {(shown: Sale, version: number) => {fields: Child, submit: () => Promise<unknown>}} content
   */
  function askChange(title, draft, content) {
    return openWithDraft(title, draft, (close) =>
      saleForm({ ...sale, history: report.history }, draft, (shown, { start, refused }) => {
        const { fields, submit } = content(shown, start.version);
        return form({ label: t("save"), draft, start, submit: () => submit().then(() => close(), refused) }, fields);
      }),
    );
  }

  const setStock = () => askChange(t("changeStock"), `stock.${sale.id}`, (shown, version) => stockFields(shown, version, (variables) => change("setSaleStock", variables)));

  const reschedule = () =>
    askChange(t(stage(sale) === "UPCOMING" ? "reschedule" : "moveEnd"), `window.${sale.id}`, (shown, version) => {
      const times = windowFields(shown);
      times.start.readOnly = stage(shown) !== "UPCOMING";
      const submit = async () => {
        // A draft may hold a start that was typed before the sale began.
        await change("rescheduleSale", { ...times.read(), ...(times.start.readOnly && { startsAt: shown.startsAt }), version });
        keepZone(sale.id, times.zone.value);
      };
      return { fields: times.element, submit };
    });

  async function resume() {
    if ((await change("resumeSale")).paused) throw new ApiError({ code: "MERCHANT_SUSPENDED" });
  }

  async function end() {
    if (await confirmed(t("endTitle"), t(sale.admission === "LINE" ? "endLineText" : "endText"), t("endSale"))) await change("endSale");
  }

  const edit = linkButton(t("edit"), `/sales/${sale.id}/edit`);
  const passes = sale.passUntil && hasAllRights() && actionButton(t("passSecret"), () => rotatePassSecret(sale.merchant.id));
  switch (stage(sale)) {
    case "PENDING":
      return [isOperator() && verdicts(sale, show), edit, passes, actionButton(t("withdraw"), () => change("withdrawSale"))];
    case "REJECTED":
    case "WITHDRAWN":
      return [edit, actionButton(t("resubmit"), () => change("resubmitSale", { version: sale.version }))];
    case "ENDED":
      return linkButton(t("applyAgain"), `/goods/${sale.goods.id}/apply`);
    default:
      return [
        sale.paused ? actionButton(t("resume"), resume, { class: "button primary" }) : actionButton(t("pause"), () => change("pauseSale")),
        actionButton(t("changeStock"), setStock),
        actionButton(t(stage(sale) === "UPCOMING" ? "reschedule" : "moveEnd"), reschedule),
        passes,
        actionButton(t("endSale"), end, { class: "button danger" }),
      ];
  }
}
