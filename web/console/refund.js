// The form that refunds a part of an order, or the rest.

import { hasCode } from "../shared/api.js";
import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { field, form } from "../shared/form.js";
import { formatMoney, formatName } from "../shared/format.js";
import { refundOf } from "../shared/model.js";
import { toast } from "../shared/toast.js";
import { readPrice } from "./amount.js";
import { isPretend } from "./payments.js";
import { t } from "./words.js";

/** @import { Order } from "./order.js" */

/**
 * The idempotency key is the draft's id. So a form whose reply was lost refunds once, even after a reload.
 * @param {Order} order
 * @param {(variables: object) => Promise<Order>} refund answers with the order as it is afterwards
 */
export function askRefund(order, refund) {
  /**
   * @param {Record<string, string>} typed
   * @param {string} key
   * @returns {Promise<string>} what came of it
   */
  async function send(typed, key) {
    const amount = typed.amount.trim() ? readPrice(typed.amount, order.total.currency, "amount") : null;
    try {
      const { status, refunded, total } = await refund({ amount, reason: typed.reason.trim() || null, note: typed.note.trim() || null, key });
      if (status === "REFUNDED") return t("orderIsNow", { status: t(status) });
      // The order is as it was if the key had been used before the form was opened, or if it could not be read again.
      return refunded.amount === order.refunded.amount ? t("refundRecorded") : t("refundedOf", { amount: formatMoney(refunded), total: formatMoney(total) });
    } catch (error) {
      if (hasCode(error, "KEY_REUSED")) return t("refundMadeBefore");
      throw error;
    }
  }

  const sender = isPretend(order) && order.status === "HELD" ? "refundOfPretend" : refundOf(order) === "MANUAL" ? "refundByMerchant" : "refundByProvider";
  return openDialog(t("refund"), (close) =>
    form(
      {
        label: t("refund"),
        draft: `refund.${order.id}`,
        submit: (typed, key) => send(typed, key).then((outcome) => (close(), toast(outcome))),
        cancel: h("button", { type: "button", class: "button", onclick: () => close() }, t("cancel")),
      },
      h("p", { class: "prose" }, t(sender, { buyer: formatName(order.buyer) })),
      field(t("amount"), h("input", { name: "amount", inputmode: "decimal", autocomplete: "off" }), t("refundAmountHint", { left: formatMoney(leftOf(order)) })),
      field(t("reason"), h("textarea", { name: "reason", rows: 2 }), t("refundReasonHint")),
      field(t("staffNote"), h("textarea", { name: "note", rows: 2 }), t("staffNoteHint")),
    ),
  );
}

/**
 * The server writes every amount of a currency with the same decimals.
 * @param {Order} order
 */
function leftOf({ total, refunded }) {
  const decimals = total.amount.split(".")[1]?.length ?? 0;
  const digits = String(BigInt(total.amount.replace(".", "")) - BigInt(refunded.amount.replace(".", ""))).padStart(decimals + 1, "0");
  return { ...total, amount: decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits };
}
