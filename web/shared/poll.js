import { sleep } from "./api.js";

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
