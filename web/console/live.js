// Where an approved sale's units are, in figures and over time.

import { h } from "../shared/dom.js";
import { formatCountdown, formatMoney } from "../shared/format.js";
import { locale } from "../shared/i18n.js";
import { facts, keyed } from "../shared/parts.js";
import { count, table, tableRow } from "./parts.js";
import { SERIES, plot } from "./plot.js";
import { mayChange, mayRead } from "./rights.js";
import { t } from "./words.js";

/** @import { Sale } from "./model.js" */
/** @import { Units } from "./plot.js" */
/** @import { Report } from "./sale.js" */

/** @typedef {Units & {held: number, toShip: number, expired: number, cancelled: number, refunded: number, returned: number, revenue: import("../shared/format.js").Money}} Totals */

export const TOTALS = "paid unpaid free held toShip expired cancelled refunded returned revenue { amount currency }";

/**
 * @param {Sale} sale
 * @param {Report} report
 * @returns {Units}
 */
function unitsOf(sale, report) {
  const { paid, unpaid, free } = report.totals;
  // After the end, units go back to the goods, which the subscription cannot tell from their being paid for.
  if (report.status === "ENDED") return { paid, unpaid, free };
  const heldOrRefundedAfterShipping = Math.max(0, report.stock - paid - unpaid - free);
  return { paid: Math.max(0, sale.stock - sale.remaining - sale.unpaid - heldOrRefundedAfterShipping), unpaid: sale.unpaid, free: sale.remaining };
}

/**
 * @param {Sale} sale
 * @param {Report} report
 * @returns {import("../shared/parts.js").Part}
 */
export function liveView(sale, report) {
  let units = unitsOf(sale, report);
  const chart = plot();
  const figures = keyed(h("dl", { class: "figures digits" }), () => [units, sale.waiting, sale.admission], () => [
    SERIES.map((name) => figure(name, units[name])),
    sale.admission === "LINE" && figure("waiting", sale.waiting),
  ]);
  const totals = keyed(h("dl", { class: "totals digits" }), () => [report.totals, report.countedAt], () => {
    const { revenue, held, toShip, expired, cancelled, refunded, returned } = report.totals;
    return facts(
      [t("revenue"), formatMoney(revenue)],
      [t("sold"), t("soldOf", { sold: report.sold, count: report.stock })],
      [t("soldOutIn"), report.soldOutAt && formatCountdown(Date.parse(report.soldOutAt) - Date.parse(report.startsAt))],
      [t("toShip"), count(toShip)],
      [t("HELD"), held > 0 && count(held)],
      [t("EXPIRED"), count(expired)],
      [t("CANCELLED"), count(cancelled)],
      [t("REFUNDED"), count(refunded)],
      [t("returned"), returned > 0 && count(returned)],
      [t("countedAt"), new Date(report.countedAt).toLocaleTimeString(locale)],
    ).map((pair) => h("div", {}, pair));
  });
  const variants = keyed(h("div", { class: "slot digits" }), () => [sale.variants, sale.status], () => {
    const rows = sale.variants.map(({ variant, stock, sold = 0 }) => tableRow(h("bdi", {}, variant.name), count(stock), count(sold), count(stock - sold)));
    return rows.length > 0 && table([t("variant"), t("units"), t("sold"), t(sale.status === "ENDED" ? "unsold" : "free")], h("tbody", {}, rows));
  });
  const links = h(
    "p",
    { class: "row small" },
    mayRead("ORDERS") && h("a", { href: `#/orders?sale=${sale.id}` }, t("itsOrders")),
    (sale.admission === "LINE" ? mayRead : mayChange)("ENTRANTS") && h("a", { href: `#/sales/${sale.id}/entrants` }, t(sale.admission === "LINE" ? "entrants" : "disqualifyBuyers")),
    h("a", { href: `/#/sales/${sale.id}` }, t("inStorefront")),
  );
  const element = h("section", { class: "card stack" }, h("div", { class: "row spread" }, h("h2", {}, t("liveView")), links), figures.element, chart.element, variants.element, totals.element);

  function update() {
    element.hidden = sale.review !== "APPROVED";
    if (element.hidden) return;
    // Between the end and the next report, the last figures stand.
    if (sale.status !== "ENDED" || report.status === "ENDED") units = unitsOf(sale, report);
    chart.record(units);
    for (const part of [figures, variants, totals]) part.update();
  }

  return { element, update };
}

/**
 * @param {keyof Units | "waiting"} name
 * @param {number} value
 */
const figure = (name, value) => h("div", { class: name }, h("dt", {}, t(name)), h("dd", {}, count(value)));
