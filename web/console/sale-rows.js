// What each row of a table of sales will do, and what is wrong with it.

import { h } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { formatMoney, formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { count, tableRow } from "./parts.js";
import { ROW_PROBLEMS, ignoredNotice, problemLines, rowTable } from "./pasted-table.js";
import { about } from "./records.js";
import { t as word } from "./words.js";

/**
 * @typedef {object} SaleRow
 * @property {number} row
 * @property {"CREATE" | "UPDATE" | "UNCHANGED" | null} action
 * @property {SaleRow["action"]} goodsAction
 * @property {string[]} changes
 * @property {string | null} sku
 * @property {string | null} name
 * @property {string | null} variant
 * @property {import("../shared/format.js").Money | null} price
 * @property {number | null} units
 * @property {string | null} startsAt
 * @property {string | null} endsAt
 * @property {import("./pasted-table.js").RowProblem[]} problems
 */

export const SALE_ROW = `row action goodsAction changes sku name variant price { amount currency } units startsAt endsAt ${ROW_PROBLEMS}`;

const t = translator({
  CREATE: ["New sale", "新活动"],
  UPDATE: ["Changed sale", "修改活动"],
  UNCHANGED: ["No change to the sale", "活动不变"],
  goods_CREATE: ["New goods", "新商品"],
  goods_UPDATE: ["Changed goods", "修改商品"],
  replaces: ["Replaces: {columns}", "将覆盖：{columns}"],
  faulty: ["Rows with a problem: {faulty} of {count}. They come first below. Nothing can be saved until they are corrected.", "{count} 行中有 {faulty} 行存在问题，已排在最前。全部改正后才能保存。"],
  ready: ["Nothing is saved yet. Rows: {created} new, {changed} changed, {unchanged} unchanged.", "尚未保存。新增 {created} 行，修改 {changed} 行，不变 {unchanged} 行。"],
  nothingNew: ["Every row is saved already.", "所有行均已保存，没有变化。"],
  otherCurrency: ["This must be in {currency}, the currency of the goods.", "须以商品的币种 {currency} 计价。"],
  stockShort: [
    "The sale needs {needed} units of {name}, which has {stock}. Raise its stock under Goods, or in the column “stock”.",
    "活动共需要 {needed} 件“{name}”，但库存只有 {stock} 件。请在“商品”页或“商品库存”列中增加库存。",
  ],
});

/** @type {Record<string, Parameters<typeof word>[0]>} by the columns' English names */
const COLUMNS = {
  sku: "sku", name: "name", title: "subtitle", detail: "description", image_url: "pictureUrl", regular_price: "regularPrice", currency: "currency", stock: "stock",
  variant: "variant", variant_sku: "skuOfVariant", variant_regular_price: "regularPriceOfVariant", variant_sale_price: "salePriceOfVariant",
  sale_price: "salePrice", units: "units", start: "starts", end: "ends", per_buyer_limit: "limit", pay_within_seconds: "timeToPay",
  captcha: "captcha", admission: "admission", closes_at_draw: "lateEntries", pass_until: "passUntil",
};

/**
 * @param {{rows: SaleRow[], ignoredColumns: string[]}} answer
 * @param {string} zone
 * @param {HTMLElement} save is shown if the rows can be saved and would change something
 */
export async function rowReport({ rows, ignoredColumns }, zone, save) {
  const faulty = rows.filter(({ problems }) => problems.length);
  const created = rows.filter(({ action }) => action === "CREATE").length;
  const unchanged = rows.filter(({ action, goodsAction }) => action === "UNCHANGED" && goodsAction === "UNCHANGED").length;
  const canSave = !faulty.length && unchanged < rows.length;
  const counts = { count: rows.length, faulty: faulty.length, created, unchanged, changed: rows.length - created - unchanged };

  const headings = [word("goods"), word("salePrice"), word("units"), word("starts"), word("ends")];
  return [
    h("p", { class: `notice ${faulty.length ? "hot" : "info"}`, role: "status" }, t(faulty.length ? "faulty" : canSave ? "ready" : "nothingNew", counts)),
    ignoredNotice(ignoredColumns),
    canSave && h("div", { class: "actions" }, save),
    await rowTable(rows, headings, (row) => reportRow(row, zone)),
  ];
}

/**
 * @param {SaleRow} row
 * @param {string} zone
 */
function reportRow({ row, action, goodsAction, changes, sku, name, variant, price, units, startsAt, endsAt, problems }, zone) {
  const columns = changes.map((column) => (column in COLUMNS ? word(COLUMNS[column]) : column)).join(" / ");
  return tableRow(
    row,
    [h("bdi", {}, name), about(sku, variant)],
    price && formatMoney(price),
    units !== null && count(units),
    startsAt && formatTime(startsAt, zone),
    endsAt && formatTime(endsAt, zone),
    [
      action && h("span", { class: `badge ${{ CREATE: "good", UPDATE: "warn", UNCHANGED: "" }[action]}` }, t(action)),
      about(goodsAction !== "UNCHANGED" && goodsAction && t(`goods_${goodsAction}`), columns && t("replaces", { columns })),
      problemLines(problems, (error) => problemText(error, zone)),
    ],
  );
}

/**
 * A form's words for another currency ask for a reload, which would not help a table. Those for a short stock count
 * the units that a sale lacks, and a table counts all that it needs.
 * @param {import("../shared/api.js").ApiError} error
 * @param {string} zone
 */
function problemText(error, zone) {
  const values = Object.fromEntries(error.values.map(({ name, value }) => [name, value]));
  if (error.reason === "OTHER_CURRENCY") return t("otherCurrency", values);
  return error.reason === "STOCK_SHORT" ? t("stockShort", values) : explain(error, zone);
}
