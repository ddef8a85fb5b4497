import { query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { formatMoney, formatTime } from "../shared/format.js";
import { ORDER, goodsOf, isPartlyRefunded } from "../shared/model.js";
import { picture } from "../shared/parts.js";
import { currentUser } from "../shared/session.js";
import { emptyState, pagedList } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { signInFirst, toSales } from "./parts.js";
import { t } from "./words.js";

const MY_ORDERS = `query MyOrders($after: String) { myOrders(after: $after) { nodes { ${ORDER} } pageInfo { hasNextPage endCursor } } }`;

/** @type {import("../shared/shell.js").View} */
export async function ordersView({ signal }) {
  if (!currentUser()) return signInFirst();
  const orders = await pagedList({
    page: async (after) => (await query(MY_ORDERS, { after }, { signal })).myOrders,
    item: row,
    list: h("ul", { class: "orders stack" }),
    empty: emptyState(t("noOrders"), t("noOrdersText"), toSales()),
  });
  return h("div", { class: "narrow stack" }, h("h1", {}, t("myOrders")), orders);
}

/** @param {import("../shared/model.js").Order} order */
function row(order) {
  const needsAddress = order.status === "PAID" && !order.address;
  return h(
    "li",
    { class: "card item" },
    picture(order.sale.goods.imageUrl),
    h(
      "div",
      {},
      h("h2", {}, h("a", { href: `#/orders/${order.id}`, dir: "auto" }, goodsOf(order))),
      h("p", { class: "muted small" }, formatTime(order.createdAt)),
      h(
        "p",
        { class: "row spread" },
        h("span", { class: "row" }, badge(order.status), needsAddress && h("span", { class: "badge warn" }, t("addressNeeded"))),
        h("b", { class: "digits" }, formatMoney(order.total)),
      ),
      isPartlyRefunded(order) && h("p", { class: "muted small" }, t("partlyRefunded", { amount: formatMoney(order.refunded) })),
    ),
  );
}
