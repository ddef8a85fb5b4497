// What the console reads of goods and sales, and how it changes a sale.

import { USER_ERRORS, hasCode, invalid, mutate, query } from "../shared/api.js";
import { SALE, SALE_DETAIL, statusNow } from "../shared/model.js";

/** @import { Money } from "../shared/format.js" */
/** @typedef {{id: string, name: string, sku: string | null, price: Money, stock: number | null}} Variant */

/**
 * @typedef {object} Goods
 * @property {string} id
 * @property {string | null} sku
 * @property {string} name
 * @property {string | null} title
 * @property {string | null} [detail]
 * @property {string | null} imageUrl
 * @property {Money} price
 * @property {number | null} stock
 * @property {number | null} [unassignedStock]
 * @property {Variant[]} variants
 */

export const GOODS = "id sku name title imageUrl price { amount currency } stock";
const VARIANTS = "variants { id name sku price { amount currency } stock }";

/**
 * @typedef {object} Insight
 * @property {"PENDING" | "APPROVED" | "REJECTED" | "WITHDRAWN"} review
 * @property {string | null} reviewNote
 * @property {boolean} membersOnly
 * @property {{id: string, nickname: string}} merchant
 * @property {Goods} goods
 * @property {(import("../shared/model.js").SaleVariant & {price: Money})[]} variants
 */
/** @typedef {Omit<import("../shared/model.js").Sale, "variants"> & Insight} Sale */

export const LISTED_SALE = `${SALE} review membersOnly merchant { id nickname }`;
export const PRICED_DETAIL = `${SALE_DETAIL} variants { sold price { amount currency } }`;
export const OWN_SALE = `${LISTED_SALE} ${PRICED_DETAIL} closesAtDraw reviewNote goods { id sku detail stock ${VARIANTS} }`;
export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/**
 * An application's review status, and after approval the sale's own.
 * @param {Sale} sale
 */
export const stage = (sale) => (sale.review === "APPROVED" ? statusNow(sale) : sale.review);

/**
 * Runs a query of one field by an id that a person gave.
 * @param {string} document
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<any>} null if there is no such thing, or it is another merchant's
 */
export function find(document, id, signal) {
  return query(document, { id }, { signal }).then((data) => Object.values(data)[0], nothingIfUnknown);
}

/** @param {unknown} error */
const nothingIfUnknown = (error) => (hasCode(error, "BAD_USER_INPUT", "FORBIDDEN") ? null : Promise.reject(error));

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Sale | null>}
 */
export const findSale = (id, signal) => find(`query OwnSale($id: ID!) { sale(id: $id) { ${OWN_SALE} } }`, id, signal);

/** @typedef {Goods & {sales: {startsAt: string, endsAt: string}[]}} OwnGoods goods with their approved sales that have not ended */

/**
 * Anyone can read goods that have an approved sale. Those are the caller's if that sale is.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<OwnGoods | null>}
 */
export async function findGoods(id, signal) {
  const document = `query Goods($id: ID!) {
    goodsDetail(id: $id) { ${GOODS} detail unassignedStock ${VARIANTS} sale { id } }
    approved: mySales(goodsId: $id, review: [APPROVED], first: 1) { nodes { id } }
    unended: mySales(goodsId: $id, status: [UPCOMING, OPEN, SOLD_OUT, PAUSED], first: 100) { nodes { startsAt endsAt } } }`;
  const { goodsDetail: goods, approved, unended } = await query(document, { id }, { signal }).catch((error) => nothingIfUnknown(error) ?? {});
  return goods && (!goods.sale || approved.nodes.length) ? { ...goods, sales: unended.nodes } : null;
}

/** The arguments, besides `id`, of the mutations of a sale. Each is safe to repeat. */
const SALE_MUTATIONS = {
  updateSale: { input: "SaleChanges!", version: "Int" },
  withdrawSale: {},
  resubmitSale: { version: "Int" },
  approveSale: { version: "Int" },
  rejectSale: { reason: "String!" },
  setSaleStock: { stock: "Int!", variantId: "ID", version: "Int" },
  rescheduleSale: { startsAt: "Time!", endsAt: "Time!", version: "Int" },
  pauseSale: {},
  resumeSale: {},
  endSale: {},
};

/**
 * @param {keyof typeof SALE_MUTATIONS} name
 * @param {Sale} sale
 * @param {Record<string, unknown>} [variables]
 * @returns {Promise<Sale>} the sale as it is afterwards
 */
export async function changeSale(name, { id }, variables) {
  const types = Object.entries({ id: "ID!", ...SALE_MUTATIONS[name] });
  const declared = types.map(([key, type]) => `$${key}: ${type}`);
  const passed = types.map(([key]) => `${key}: $${key}`);
  try {
    return (await mutate(`mutation ${name}(${declared}) { ${name}(${passed}) { sale { ${OWN_SALE} } ${USER_ERRORS} } }`, { id, ...variables })).sale;
  } catch (error) {
    // The API has one reason for both, but a refused approval needs other words than a refused save.
    throw name !== "approveSale" && hasCode(error, "SALE_CHANGED") ? invalid("version", "CHANGED_MEANWHILE") : error;
  }
}

/**
 * The fields of an input that were edited. Sending no others keeps what changed while the form was open.
 * @param {Record<string, unknown>} input
 * @param {Record<string, unknown>} before
 */
export function edited(input, before) {
  return Object.fromEntries(Object.entries(input).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key])));
}

/**
 * What a variant's price field starts with. The API gives the price that applies, so one that equals the general price is left empty.
 * @param {Money | undefined} price
 * @param {Money | undefined} general
 */
export const ownAmount = (price, general) => (price?.amount === general?.amount ? "" : (price?.amount ?? ""));

/**
 * What to send for a stock field. A change is sent as the difference, which keeps what sales took while the form was open.
 * @param {string} typed empty for unlimited
 * @param {number | null} [before] undefined for something new
 * @returns {{stock?: number | null, stockChange?: number}}
 */
export function stockEdit(typed, before) {
  const stock = typed ? Number(typed) : null;
  if (stock === before) return {};
  return stock !== null && typeof before === "number" ? { stockChange: stock - before } : { stock };
}
