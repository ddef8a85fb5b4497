// Pieces that several views share.

import { now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { formatCountdown } from "../shared/format.js";
import { shownStatus, statusNow } from "../shared/model.js";
import { signIn } from "../shared/signin.js";
import { emptyState } from "../shared/states.js";
import { badgeClass } from "../shared/status.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */
/** @import { Part } from "../shared/parts.js" */

/**
 * @param {Sale} sale
 * @returns {Part}
 */
export function shareSold(sale) {
  const bar = h("progress", { max: 100, "aria-hidden": "true" });
  const [share, left] = [h("span"), h("span")];
  return {
    element: h("div", { class: "sold digits" }, bar, h("p", { class: "row spread" }, share, left)),
    update() {
      // Rounding down keeps 100% for a sale that has nothing left.
      const percent = sale.stock ? Math.floor((100 * sale.sold) / sale.stock) : 100;
      const status = statusNow(sale);
      if (bar.value !== percent) bar.value = percent;
      setText(share, status === "UPCOMING" ? t("units", { count: sale.stock }) : t("shareSold", { percent }));
      setText(left, sale.waiting ? t("inLine", { count: sale.waiting }) : status === "UPCOMING" ? "" : unitsLeft(sale));
    },
  };
}

/** @param {Sale} sale one that has started */
function unitsLeft(sale) {
  if (sale.soldOutAt && sale.sold === sale.stock) return t("soldOutIn", { time: formatCountdown(Date.parse(sale.soldOutAt) - Date.parse(sale.startsAt)) });
  return statusNow(sale) === "ENDED" ? t("soldOf", { sold: sale.sold, count: sale.stock }) : t("left", { count: sale.remaining });
}

/**
 * The status, and the time to the start or the end.
 * @param {Sale} sale
 * @returns {Part}
 */
export function countdown(sale) {
  const [badge, label, time] = [h("span"), h("span"), h("b", { role: "timer" })];
  return {
    element: h("p", { class: "countdown row spread" }, badge, h("span", { class: "digits" }, label, " ", time)),
    update() {
      const status = statusNow(sale);
      const isDraw = status === "UPCOMING" && sale.admission === "LINE";
      badge.className = badgeClass(shownStatus(sale));
      setText(badge, t(isDraw && !sale.paused ? "drawOpen" : shownStatus(sale)));
      setText(label, status === "ENDED" ? "" : t(isDraw ? "drawIn" : status === "UPCOMING" ? "startsIn" : "endsIn"));
      setText(time, status === "ENDED" ? "" : formatCountdown(Date.parse(status === "UPCOMING" ? sale.startsAt : sale.endsAt) - now()));
    },
  };
}

/** @param {{id: string, status: string}} order */
export const orderLink = ({ id, status }) => h("a", { href: `#/orders/${id}` }, t(status === "UNPAID" ? "payNow" : "viewOrder"));

/** @param {{status: string}} order */
export const isReleased = ({ status }) => status === "CANCELLED" || status === "EXPIRED" || status === "REFUNDED";

export function signInFirst() {
  return emptyState(t("signInForOrders"), undefined, actionButton(t("signIn"), () => signIn(), { class: "button primary" }));
}

export const toSales = () => h("a", { class: "button", href: "#/" }, t("browse"));
