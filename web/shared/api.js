// Queries and mutations over HTTP, with the retry rules of docs/api.md.

import { SESSION_FIELDS, currentSession, currentUser, endedUser, keepEndedToken, setSession, signInSettled } from "./session.js";

/** @import { Session, User } from "./session.js" */

const TIMEOUT_MS = 15_000;
const DEFAULT_TRIES = 5;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 8_000;

/** @typedef {{name: string, value: string}} NamedValue */

/** @param {Record<string, string>} [values] */
const namedValues = (values = {}) => Object.entries(values).map(([name, value]) => ({ name, value }));

/** A top-level error, a refusal from `userErrors`, or NETWORK for a call that got no answer. */
export class ApiError extends Error {
  /** @param {{code: string, reason?: string, values?: NamedValue[], message?: string, field?: string | null, retryAfterMs?: number | null}} error */
  constructor({ code, reason, values, message, field, retryAfterMs }) {
    super(message ?? code);
    this.code = code;
    this.reason = reason ?? code;
    this.values = values ?? [];
    this.field = field ?? undefined;
    this.retryAfterMs = retryAfterMs ?? undefined;
    /** @type {ApiError[]} the refusals of the input's other fields */
    this.others = [];
  }

  /** @param {{message: string, extensions?: {values?: Record<string, string>}}} error an entry of a response's `errors` */
  static from({ message, extensions }) {
    return new ApiError({ code: "INTERNAL", message, ...extensions, values: namedValues(extensions?.values) });
  }

  /** The same call may succeed later. */
  get passing() {
    return ["BUSY", "RATE_LIMITED", "NETWORK", "UNAVAILABLE", "INTERNAL"].includes(this.code);
  }
}

/**
 * @param {unknown} error
 * @param {...string} causes codes or reasons
 */
export const hasCode = (error, ...causes) => error instanceof ApiError && (causes.includes(error.code) || causes.includes(error.reason));

/**
 * A refusal of a field by the page itself.
 * @param {string} field
 * @param {string} reason
 * @param {Record<string, string>} [values]
 */
export function invalid(field, reason, values) {
  return new ApiError({ code: "INVALID_INPUT", field, reason, values: namedValues(values) });
}

export const USER_ERROR = "code reason values { name value } message field retryAfterMs";

/** The selection that `mutate` needs in every payload. */
export const USER_ERRORS = `userErrors { ${USER_ERROR} }`;

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {boolean} [cacheable] Sends a public query by GET and without a token, so that a CDN can answer.
 * @property {number} [tries]
 * @property {string | null} [token] Sent in place of the session's, and never refreshed.
 * @property {(error: ApiError) => void} [onRetry]
 */

const refusals = new EventTarget();

/**
 * Calls back when a call is FORBIDDEN, which may mean that the user's rights have changed.
 * @param {() => void} listener
 */
export const onForbidden = (listener) => refusals.addEventListener("forbidden", listener);

/**
 * Runs an operation and returns its `data`, or throws an ApiError.
 * @param {string} document
 * @param {Record<string, unknown>} [variables]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function query(document, variables = {}, options = {}) {
  const { signal, cacheable, tries = DEFAULT_TRIES } = options;
  const usesSession = !cacheable && options.token === undefined;
  const user = currentUser();
  let refreshed = false;
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    const token = usesSession ? currentSession()?.accessToken : options.token;
    try {
      return await send(document, variables, token, options);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.code === "FORBIDDEN") refusals.dispatchEvent(new Event("forbidden"));
      if (error.code === "UNAUTHENTICATED" && usesSession && token && !refreshed) {
        refreshed = true;
        if (await refreshSession(token, user)) continue;
      }
      const worthWaiting = (error.retryAfterMs ?? 0) <= LONGEST_WAIT_MS || tries === Infinity;
      if (attempt >= tries || !worthWaiting || !error.passing) throw error;
      options.onRetry?.(error);
      await sleep(retryWait(attempt, error.retryAfterMs), signal);
    }
  }
}

/**
 * Runs a mutation of one field and returns its payload. It throws `userErrors` too.
 * @param {string} document
 * @param {Record<string, unknown>} [variables]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function mutate(document, variables, options) {
  const [payload] = Object.values(await query(document, variables, options));
  const [first, ...others] = payload.userErrors.map((/** @type {{code: string}} */ error) => new ApiError(error));
  if (first) throw Object.assign(first, { others });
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

let lastRenewal = 0;

/** When this page last renewed the session, by the device's clock. */
export const renewedAt = () => lastRenewal;

/**
 * Replaces an access token that the server refused, or soon would. Calls that fail together share one refresh.
 * If the session has ended, they wait while the reader is asked to sign in.
 * @param {string} refused
 * @param {User | null} [user] whose token it was
 * @returns {Promise<boolean>} whether that user has a session now
 */
export async function refreshSession(refused, user = currentUser() ?? endedUser()) {
  const session = currentSession();
  if (session?.accessToken === refused) {
    refreshing ??= renew(session).finally(() => (refreshing = undefined));
    await refreshing;
  }
  await signInSettled();
  return user !== null && currentUser()?.id === user.id;
}

/** @param {Session} session */
async function renew(session) {
  const next = await nextSession(session);
  lastRenewal = Date.now();
  // Meanwhile this tab or another may have signed out, or refreshed first.
  if (currentSession()?.refreshToken !== session.refreshToken) return;
  if (!next) keepEndedToken(session.accessToken);
  setSession(next ?? { ended: session.user });
}

/**
 * @param {Session} session
 * @returns {Promise<Session | null>} null if it has ended
 */
export async function nextSession({ refreshToken }) {
  const document = `mutation Refresh($refreshToken: String!) { refreshSession(refreshToken: $refreshToken) { session { ${SESSION_FIELDS} } } }`;
  return (await query(document, { refreshToken }, { token: null })).refreshSession.session;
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
