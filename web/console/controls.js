// What can be done to a sale at each stage.

import { ApiError } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { actionButton, field } from "../shared/form.js";
import { changeSale, stage } from "./model.js";
import { ask, linkButton, select, wholeNumber } from "./parts.js";
import { verdicts } from "./review.js";
import { hasAllRights, isOperator, mayChange } from "./rights.js";
import { rotatePassSecret } from "./secret.js";
import { windowFields } from "./window.js";
import { t } from "./words.js";
import { keepZone } from "./zone.js";

/** @import { Sale } from "./model.js" */

/**
 * @param {Sale} sale
 * @param {(next?: Sale) => void} show takes the sale as it is now, or else reads it
 * @returns {import("../shared/dom.js").Child}
 */
export function controls(sale, show) {
  if (!mayChange("CATALOG")) return null;

  /** @type {(name: Parameters<typeof changeSale>[0], variables?: Record<string, unknown>) => Promise<void>} */
  const change = (name, variables) =>
    changeSale(name, sale, variables).then(show, (error) => {
      show();
      throw error;
    });

  function setStock() {
    const variant = select("variantId", sale.variants.map(({ variant }) => [variant.id, variant.name]));
    const stock = wholeNumber("stock", sale.variants[0]?.stock ?? sale.stock, { required: true });
    variant.addEventListener("input", () => (stock.valueAsNumber = sale.variants[variant.selectedIndex].stock));
    return ask(
      { title: t("changeStock"), label: t("save"), submit: ({ variantId }) => change("setSaleStock", { stock: stock.valueAsNumber, variantId }) },
      sale.variants.length > 0 && field(t("variant"), variant),
      field(t("totalUnits"), stock, t("totalUnitsHint")),
    );
  }

  function reschedule() {
    const times = windowFields(sale);
    times.start.readOnly = stage(sale) !== "UPCOMING";
    const submit = async () => change("rescheduleSale", times.read()).then(() => keepZone(sale.id, times.zone.value));
    return ask({ title: t(times.start.readOnly ? "moveEnd" : "reschedule"), label: t("save"), submit }, times.element);
  }

  async function resume() {
    await change("resumeSale");
    if (sale.paused) throw new ApiError({ code: "MERCHANT_SUSPENDED" });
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
      return [edit, actionButton(t("resubmit"), () => change("resubmitSale"))];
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
