// Pieces that several views share.

import { now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { formatCountdown, formatMoney } from "../shared/format.js";
import { statusNow } from "../shared/model.js";
import { signIn } from "../shared/signin.js";
import { emptyState } from "../shared/states.js";
import { badgeClass } from "../shared/status.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */
/** @import { Part } from "../shared/parts.js" */

/** @param {Sale} sale */
export function prices({ price, goods }) {
  const saving = Math.floor(100 - (100 * Number(price.amount)) / Number(goods.price.amount));
  return h(
    "p",
    { class: "prices digits" },
    h("strong", {}, formatMoney(price)),
    saving > 0 && [
      h("span", { class: "unseen" }, t("regularPrice")),
      h("s", {}, formatMoney(goods.price)),
      h("span", { class: "saving" }, t("saving", { percent: saving })),
    ],
  );
}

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
      const percent = sale.stock ? Math.floor((100 * (sale.stock - sale.remaining)) / sale.stock) : 100;
      const status = statusNow(sale);
      if (bar.value !== percent) bar.value = percent;
      setText(share, status === "UPCOMING" ? t("units", { count: sale.stock }) : t("shareSold", { percent }));
      const stockLeft = status === "UPCOMING" || status === "ENDED" ? "" : t("left", { count: sale.remaining });
      setText(left, sale.waiting ? t("inLine", { count: sale.waiting }) : stockLeft);
    },
  };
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
      badge.className = badgeClass(status);
      setText(badge, t(isDraw ? "drawOpen" : status));
      setText(label, status === "ENDED" ? "" : t(isDraw ? "drawIn" : status === "UPCOMING" ? "startsIn" : "endsIn"));
      setText(time, status === "ENDED" ? "" : formatCountdown(Date.parse(status === "UPCOMING" ? sale.startsAt : sale.endsAt) - now()));
    },
  };
}

const MAX_QUANTITY = 1_000_000;

/**
 * Hidden where a buyer may have only one.
 * @param {Sale} sale
 */
export function quantityField(sale) {
  const max = Math.min(sale.perBuyerLimit ?? MAX_QUANTITY, MAX_QUANTITY);
  const input = h("input", { type: "number", inputmode: "numeric", min: 1, max, value: 1, required: true });
  return { input, element: h("label", { class: "quantity row spread", hidden: max === 1 }, t("quantity"), input) };
}

export function signInFirst() {
  return emptyState(t("signInForOrders"), undefined, actionButton(t("signIn"), signIn, { class: "button primary" }));
}

export const toSales = () => h("a", { class: "button", href: "#/" }, t("browse"));
