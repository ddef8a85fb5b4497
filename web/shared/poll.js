import { ApiError, retryWait, sleep } from "./api.js";

/**
 * Repeats a read while the page is in view, at uneven intervals so that a crowd does not fall into step.
 * Beside a subscription, it covers for a network that lets no socket through.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} read whose failure leaves the last answer up until the next round
 */
export async function poll(milliseconds, signal, read) {
  while (!signal.aborted) {
    await sleep(milliseconds * (1 + Math.random() / 2), signal)
      .then(() => document.hidden || read())
      .catch(() => {});
  }
}

/**
 * Makes an `ask` that reads until the server has answered, and from then on polls while the answer may change.
 * Each call ends the one before, so an old answer never replaces a newer. It throws what no further try can mend.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {(signal: AbortSignal) => Promise<unknown>} read
 * @param {() => unknown} mayChange
 * @returns {() => Promise<void>}
 */
export function keepAsking(milliseconds, signal, read, mayChange) {
  let round = new AbortController();
  return async () => {
    round.abort();
    round = new AbortController();
    const until = AbortSignal.any([signal, round.signal]);
    for (let attempt = 1; !until.aborted; attempt++) {
      try {
        await read(until);
        break;
      } catch (error) {
        if (until.aborted) return;
        if (!(error instanceof ApiError && error.passing)) throw error;
        await sleep(retryWait(attempt, error.retryAfterMs), until).catch(() => {});
      }
    }
    void poll(milliseconds, until, async () => mayChange() && read(until));
  };
}
