import { query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatName, formatTime } from "../shared/format.js";
import { shownStatus } from "../shared/model.js";
import { picture } from "../shared/parts.js";
import { emptyState, pagedList } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { LISTED_SALE, PAGE_INFO, stage } from "./model.js";
import { filtered, heading, linkButton, select } from "./parts.js";
import { isOperator, mayChange } from "./rights.js";
import { pickSale } from "./sale-picker.js";
import { priceRange } from "./terms.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

const MY_SALES = `query MySales($after: String, $review: [ReviewStatus!], $status: [SaleStatus!]) {
  mySales(after: $after, review: $review, status: $status) { nodes { ${LISTED_SALE} } ${PAGE_INFO} } }`;

/** @type {Record<string, {label: string, review?: string[], status?: string[]}>} */
const FILTERS = {
  "": { label: t("all") },
  running: { label: t("running"), status: ["OPEN", "SOLD_OUT", "PAUSED"] },
  coming: { label: t("UPCOMING"), status: ["UPCOMING"] },
  ended: { label: t("ENDED"), status: ["ENDED"] },
  pending: { label: t("PENDING"), review: ["PENDING"] },
  returned: { label: t("rejectedOrWithdrawn"), review: ["REJECTED", "WITHDRAWN"] },
};

/** @type {import("../shared/shell.js").View} */
export function salesView({ params, signal }) {
  const list = filtered(
    [field(t("status"), select("show", Object.entries(FILTERS).map(([key, { label }]) => [key, label]), params.get("show")))],
    ({ show = "" }, signal) => {
      const { review, status } = FILTERS[show];
      return pagedList({
        page: async (after) => (await query(MY_SALES, { after, review, status }, { signal })).mySales,
        item: row,
        list: h("ul", { class: "entries" }),
        empty: show ? emptyState(t("noMatch")) : emptyState(t("noSales"), t("noSalesText")),
      });
    },
    signal,
  );
  const actions = h(
    "div",
    { class: "actions" },
    actionButton(t("findSale"), () => pickSale(({ id }) => (location.hash = `/sales/${id}`))),
    linkButton(t("spreadsheet"), "/spreadsheet"),
    mayChange("CATALOG") && linkButton(t("chooseGoods"), "/goods", "primary"),
  );
  return h("div", { class: "stack" }, heading(t("sales"), actions), list);
}

/** @param {import("./model.js").Sale} sale */
function row(sale) {
  const hasStarted = sale.review === "APPROVED" && stage(sale) !== "UPCOMING";
  const units = t(!hasStarted ? "unitCount" : stage(sale) === "ENDED" ? "soldOfAll" : "freeOf", { free: sale.remaining, sold: sale.sold, count: sale.stock });
  return h(
    "li",
    { class: "entry" },
    picture(sale.goods.imageUrl),
    h(
      "div",
      {},
      h("h2", {}, h("a", { href: `#/sales/${sale.id}`, dir: "auto" }, sale.goods.name)),
      h("p", { class: "muted small" }, `${priceRange(sale)} · ${units}`, isOperator() && [" · ", h("bdi", {}, formatName(sale.merchant))]),
      h("p", { class: "muted small" }, t("startsAt", { time: formatTime(sale.startsAt, zoneOf(sale.id)) })),
    ),
    h("p", { class: "actions" }, sale.admission === "LINE" && h("span", { class: "badge" }, sale.waiting ? t("lineOf", { count: sale.waiting }) : t("LINE")), badge(sale.review === "APPROVED" ? shownStatus(sale) : sale.review)),
  );
}
