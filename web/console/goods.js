import { query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { formatMoney } from "../shared/format.js";
import { picture } from "../shared/parts.js";
import { emptyState, pagedList } from "../shared/states.js";
import { GOODS, PAGE_INFO } from "./model.js";
import { filtered, heading, linkButton, stockOf } from "./parts.js";
import { mayChange } from "./rights.js";
import { t } from "./words.js";

/** @import { View } from "../shared/shell.js" */
/** @import { Goods } from "./model.js" */

const MY_GOODS = `query MyGoods($after: String, $search: String) { myGoods(after: $after, search: $search) { nodes { ${GOODS} } ${PAGE_INFO} } }`;

/** @type {View} */
export function goodsView({ params, signal }) {
  const list = filtered(
    [field(t("search"), h("input", { name: "search", type: "search", maxlength: 100, placeholder: t("searchHint"), value: params.get("search") }))],
    ({ search }, signal) =>
      pagedList({
        page: async (after) => (await query(MY_GOODS, { after, search }, { signal })).myGoods,
        item: row,
        list: h("ul", { class: "entries" }),
        empty: search ? emptyState(t("noMatch")) : emptyState(t("noGoods"), t("noGoodsText")),
      }),
    signal,
  );
  return h("div", { class: "stack" }, heading(t("goods"), mayChange("CATALOG") && linkButton(t("addGoods"), "/goods/new", "primary")), list);
}

/** @param {Goods} goods */
function row(goods) {
  return h(
    "li",
    { class: "entry" },
    picture(goods.imageUrl),
    h(
      "div",
      {},
      h("h2", { dir: "auto" }, goods.name),
      h("p", { class: "muted small" }, `${formatMoney(goods.price)} · ${stockOf(goods)}`, goods.sku && [" · ", h("bdi", {}, goods.sku)]),
    ),
    mayChange("CATALOG") && h("div", { class: "actions" }, linkButton(t("edit"), `/goods/${goods.id}`, "small"), linkButton(t("apply"), `/goods/${goods.id}/apply`, "small")),
  );
}
