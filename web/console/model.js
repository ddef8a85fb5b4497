// What the console reads of goods and sales, and how it changes a sale.

import { USER_ERRORS, hasCode, mutate, query } from "../shared/api.js";
import { SALE, statusNow } from "../shared/model.js";
import { currentUser } from "../shared/session.js";

/** @import { Money } from "../shared/format.js" */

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
 */

export const GOODS = "id sku name title imageUrl price { amount currency } stock";

/**
 * @typedef {object} Insight
 * @property {"PENDING" | "APPROVED" | "REJECTED" | "WITHDRAWN"} review
 * @property {string | null} reviewNote
 * @property {{nickname: string}} merchant
 * @property {Goods} goods
 */
/** @typedef {import("../shared/model.js").Sale & Insight} Sale */

export const OWN_SALE = `${SALE} review reviewNote merchant { nickname } goods { id sku stock }`;
export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export const isOperator = () => currentUser()?.role === "OPERATOR";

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
 * @returns {Promise<any>} null if there is no such thing, or it is another shop's
 */
export function find(document, id, signal) {
  return query(document, { id }, { signal }).then(
    (data) => Object.values(data)[0],
    (error) => (hasCode(error, "BAD_USER_INPUT", "FORBIDDEN") ? null : Promise.reject(error)),
  );
}

/** The arguments, besides `id`, of the mutations of a sale. Each is safe to repeat. */
const SALE_MUTATIONS = {
  updateSale: { input: "SaleChanges!" },
  withdrawSale: {},
  resubmitSale: {},
  approveSale: { version: "Int" },
  rejectSale: { reason: "String!" },
  setSaleStock: { stock: "Int!" },
  rescheduleSale: { startsAt: "Time!", endsAt: "Time!" },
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
  return (await mutate(`mutation ${name}(${declared}) { ${name}(${passed}) { sale { ${OWN_SALE} } ${USER_ERRORS} } }`, { id, ...variables })).sale;
}

/**
 * The fields of an input that were edited. Sending no others keeps what changed while the form was open.
 * @param {Record<string, unknown>} input
 * @param {Record<string, unknown>} before
 */
export function edited(input, before) {
  return Object.fromEntries(Object.entries(input).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key])));
}
