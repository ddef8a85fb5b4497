// Queries and mutations over HTTP, with the retry rules of docs/api.md.

import { SESSION_FIELDS, currentSession, setSession } from "./session.js";

const TIMEOUT_MS = 15_000;
const DEFAULT_TRIES = 5;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 8_000;

/** A top-level error, a refusal from `userErrors`, or NETWORK for a call that got no answer. */
export class ApiError extends Error {
  /** @param {{code: string, message?: string, field?: string | null, retryAfterMs?: number | null}} error */
  constructor({ code, message, field, retryAfterMs }) {
    super(message ?? code);
    this.code = code;
    this.field = field ?? undefined;
    this.retryAfterMs = retryAfterMs ?? undefined;
  }

  /** @param {{message: string, extensions?: object}} error an entry of a response's `errors` */
  static from({ message, extensions }) {
    return new ApiError({ code: "INTERNAL", message, ...extensions });
  }

  /** The server turned the call away before doing anything. */
  get turnedAway() {
    return this.code === "BUSY" || this.code === "RATE_LIMITED";
  }

  /** The same call may succeed later. */
  get passing() {
    return this.turnedAway || ["NETWORK", "UNAVAILABLE", "INTERNAL"].includes(this.code);
  }
}

/**
 * @param {unknown} error
 * @param {...string} codes
 */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/** The selection that `mutate` needs in every payload. */
export const USER_ERRORS = "userErrors { code message field retryAfterMs }";

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {boolean} [cacheable] Sends a public query by GET and without a token, so that a CDN can answer.
 * @property {boolean} [once] For a mutation that is not safe to repeat: it is sent again only if it was turned away, and else fails as OUTCOME_UNKNOWN.
 * @property {number} [tries]
 * @property {string | null} [token] Sent in place of the session's, and never refreshed.
 * @property {(error: ApiError) => void} [onRetry]
 */

/**
 * Runs an operation and returns its `data`, or throws an ApiError.
 * @param {string} document
 * @param {Record<string, unknown>} [variables]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function query(document, variables = {}, options = {}) {
  const { signal, cacheable, once, tries = DEFAULT_TRIES } = options;
  const usesSession = !cacheable && options.token === undefined;
  let refreshed = false;
  for (let attempt = 1; ; attempt++) {
    const token = usesSession ? currentSession()?.accessToken : options.token;
    try {
      return await send(document, variables, token, options);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.code === "UNAUTHENTICATED" && usesSession && token && !refreshed) {
        refreshed = true;
        if (await refreshSession(token)) continue;
      }
      if (once && error.passing && !error.turnedAway) throw new ApiError({ code: "OUTCOME_UNKNOWN" });
      const worthWaiting = (error.retryAfterMs ?? 0) <= LONGEST_WAIT_MS || tries === Infinity;
      if (attempt >= tries || !worthWaiting || !error.passing) throw error;
      options.onRetry?.(error);
      await sleep(retryWait(attempt, error.retryAfterMs), signal);
    }
  }
}

/**
 * Runs a mutation of one field and returns its payload. It throws the first of `userErrors` too.
 * @param {string} document
 * @param {Record<string, unknown>} [variables]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function mutate(document, variables, options) {
  const [payload] = Object.values(await query(document, variables, options));
  if (payload.userErrors.length) throw new ApiError(payload.userErrors[0]);
  return payload;
}

/**
 * Never less than the server asked for. The random part keeps a crowd that
 * was refused together from coming back together.
 * @param {number} attempt counts from 1
 * @param {number} [retryAfterMs]
 */
export function retryWait(attempt, retryAfterMs) {
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS) / 2;
  return (retryAfterMs ?? backoff) + Math.random() * Math.max(backoff, (retryAfterMs ?? 0) / 2);
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort, { once: true });
    setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, milliseconds);
  });
}

/** @type {Promise<void> | undefined} */
let refreshing;

/**
 * Replaces an access token that the server refused. Calls that fail together share one refresh.
 * @param {string} refused
 * @returns {Promise<boolean>} whether there is still a session
 */
export async function refreshSession(refused) {
  const session = currentSession();
  if (session?.accessToken === refused) {
    refreshing ??= renew(session.refreshToken).finally(() => (refreshing = undefined));
    await refreshing;
  }
  return currentSession() !== null;
}

/** @param {string} refreshToken */
async function renew(refreshToken) {
  const { refreshSession } = await query(
    `mutation Refresh($refreshToken: String!) { refreshSession(refreshToken: $refreshToken) { session { ${SESSION_FIELDS} } } }`,
    { refreshToken },
    { token: null },
  );
  // Meanwhile this tab or another may have signed out, or refreshed first.
  if (currentSession()?.refreshToken === refreshToken) setSession(refreshSession.session);
}

/**
 * @param {string} document
 * @param {Record<string, unknown>} variables
 * @param {string | null | undefined} token
 * @param {Options} options
 */
async function send(document, variables, token, { signal, cacheable }) {
  const text = document.replace(/\s+/g, " ");
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  let result;
  try {
    const response = await (cacheable
      ? fetch(`/graphql?${new URLSearchParams({ query: text, variables: JSON.stringify(variables) })}`, { signal: timeout })
      : fetch("/graphql", {
          method: "POST",
          headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
          body: JSON.stringify({ query: text, variables }),
          signal: timeout,
        }));
    result = await response.json();
  } catch {
    // A proxy's error page says as little about the outcome as silence does.
  }
  signal?.throwIfAborted();
  if (result?.errors?.length) throw ApiError.from(result.errors[0]);
  if (!result?.data) throw new ApiError({ code: "NETWORK" });
  return result.data;
}
