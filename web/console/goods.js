import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { field, form, toast } from "../shared/form.js";
import { formatMoney } from "../shared/format.js";
import { picture } from "../shared/parts.js";
import { emptyState, pagedList } from "../shared/states.js";
import { recall, remember } from "../shared/storage.js";
import { GOODS, PAGE_INFO, edited, find } from "./model.js";
import { MAX_STOCK, filtered, heading, linkButton, notFound, priceInput, select, wholeNumber } from "./parts.js";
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
  return h("div", { class: "stack" }, heading(t("goods"), linkButton(t("addGoods"), "/goods/new", "primary")), list);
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
    h("div", { class: "actions" }, linkButton(t("edit"), `/goods/${goods.id}`, "small"), linkButton(t("apply"), `/goods/${goods.id}/apply`, "small")),
  );
}

/** @param {Goods} goods */
export const stockOf = ({ stock }) => (stock === null ? t("unlimitedStock") : t("inStock", { count: stock }));

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Goods | null>}
 */
export const findGoods = (id, signal) => find(`query Goods($id: ID!) { goodsDetail(id: $id) { ${GOODS} detail } }`, id, signal);

/** @type {View} */
export function newGoodsView({ signal }) {
  const document = `mutation CreateGoods($input: GoodsInput!) { createGoods(input: $input) { ${USER_ERRORS} } }`;
  return editor(t("addGoods"), {}, (input) => mutate(document, { input }, { once: true, signal }));
}

/** @type {View} */
export async function editGoodsView({ id, signal }) {
  const goods = await findGoods(id, signal);
  if (!goods) return notFound();
  const document = `mutation UpdateGoods($id: ID!, $input: GoodsChanges!) { updateGoods(id: $id, input: $input) { ${USER_ERRORS} } }`;
  return editor(t("editGoods"), goods, (input) => mutate(document, { id, input: edited(input, goods) }, { signal }));
}

/**
 * @param {string} title
 * @param {Partial<Goods>} goods
 * @param {(input: Record<string, unknown>) => Promise<unknown>} save
 */
function editor(title, goods, save) {
  const chosen = goods.price?.currency ?? recall("currency") ?? "CNY";
  const currencies = [...new Set([...Intl.supportedValuesOf("currency"), chosen])];

  /** @param {Record<string, string>} values */
  async function submit({ name, title, detail, imageUrl, sku, price, currency, stock }) {
    const optional = Object.entries({ title, detail, imageUrl, sku }).map(([key, text]) => [key, text.trim() ? text : null]);
    await save({ name, ...Object.fromEntries(optional), price: { amount: price, currency }, stock: stock ? Number(stock) : null });
    remember("currency", currency);
    toast(t("saved"));
    location.hash = "/goods";
  }

  const fields = form(
    { label: t("save"), submit, actions: linkButton(t("cancel"), "/goods") },
    field(t("name"), h("input", { name: "name", value: goods.name, autocomplete: "off", required: true })),
    h("div", { class: "pair" }, field(t("regularPrice"), priceInput(goods.price?.amount)), field(t("currency"), select("currency", currencies.map((code) => [code, code]), chosen))),
    h(
      "div",
      { class: "pair" },
      field(t("stock"), wholeNumber("stock", goods.stock, { max: Math.max(goods.stock ?? 0, MAX_STOCK) }), { hint: t("stockHint") }),
      field(t("sku"), h("input", { name: "sku", value: goods.sku }), { hint: t("optional") }),
    ),
    field(t("subtitle"), h("input", { name: "title", value: goods.title, autocomplete: "off" }), { hint: t("optional") }),
    field(t("description"), h("textarea", { name: "detail", rows: 5 }, goods.detail), { hint: t("descriptionHint") }),
    field(t("pictureUrl"), h("input", { name: "imageUrl", inputmode: "url", value: goods.imageUrl }), { hint: t("pictureHint") }),
  );
  return h("div", { class: "narrow stack" }, heading(title), h("div", { class: "card" }, fields));
}
