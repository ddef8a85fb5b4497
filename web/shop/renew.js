// Renews the session ahead of a sale's start, so that a crowd does not all do it at the press.

import { refreshSession, renewedAt } from "../shared/api.js";
import { everyTick, now } from "../shared/clock.js";
import { currentSession } from "../shared/session.js";

/** An access token lives for 15 minutes, so one from this window lasts through the rush. */
const WINDOW_MS = 600_000;
/** The last moments are left to the presses. */
const MARGIN_MS = 5_000;

/**
 * Picks a random moment in what is left of the window, and picks again if the start moves.
 * @param {import("../shared/model.js").Sale} sale
 * @param {AbortSignal} signal
 */
export function renewBeforeStart(sale, signal) {
  let [start, moment] = [NaN, Infinity];
  everyTick(() => {
    if (start !== Date.parse(sale.startsAt)) {
      start = Date.parse(sale.startsAt);
      const from = Math.max(now(), start - WINDOW_MS);
      moment = from + Math.random() * Math.max(start - MARGIN_MS - from, 0);
    }
    const session = currentSession();
    if (!session || now() < moment || now() >= start) return;
    moment = Infinity;
    // After a failure, the press renews the token if it is refused.
    if (Date.now() - renewedAt() > WINDOW_MS - (start - now())) refreshSession(session.accessToken).catch(() => {});
  }, signal);
}
