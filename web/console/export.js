import { ApiError, refreshSession } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { currentSession } from "../shared/session.js";
import { zoneOf } from "./zone.js";

/** @type {Record<number, string>} */
const CODES = { 401: "UNAUTHENTICATED", 403: "FORBIDDEN", 404: "NOT_FOUND", 429: "RATE_LIMITED", 503: "UNAVAILABLE" };
const KEEP_FILE_MS = 60_000;

/**
 * Saves a CSV file. A plain link could not carry the token, and would save a file that broke off.
 * @param {"orders" | "money"} name
 * @param {{saleId?: string} & Record<string, unknown>} filter the route's parameters
 */
export async function exportFile(name, filter) {
  const given = Object.entries({ ...filter, timeZone: zoneOf(filter.saleId) }).filter(([, value]) => value !== undefined);
  const params = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  const token = () => currentSession()?.accessToken ?? "";
  const get = () => fetch(`/${name}.csv?${params}`, { headers: { Authorization: `Bearer ${token()}` } }).catch(lost);
  const used = token();
  let response = await get();
  if (response.status === 401 && (await refreshSession(used))) response = await get();
  if (!response.ok) throw new ApiError({ code: CODES[response.status] ?? "INTERNAL", retryAfterMs: 1000 * Number(response.headers.get("Retry-After") ?? 1) });

  const href = URL.createObjectURL(await response.blob().catch(lost));
  h("a", { href, download: filter.saleId ? `${name}-${filter.saleId}.csv` : `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

const lost = () => Promise.reject(new ApiError({ code: "NETWORK" }));
