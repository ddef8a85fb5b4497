// The server's clock, kept as an offset from the device's. The device's wall clock runs on through
// sleep, which `performance.now()` may not; when the two part ways, the offset is measured again.

import { query } from "./api.js";

const TICK_MS = 100;
const JUMP_MS = 1_000;
const GOOD_ROUND_TRIP_MS = 300;
const SAMPLES = 3;

let offset = 0;
let measured = false;
/** @type {Promise<void> | undefined} */
let measuring;

/** The server's time in milliseconds. Await `clockReady` before relying on it. */
export const now = () => Date.now() + offset;

export async function clockReady() {
  if (!measured) await sync();
}

/**
 * Calls back at once, and then ten times a second until the signal ends.
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function everyTick(listener, signal) {
  if (signal.aborted) return;
  const timer = setInterval(listener, TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  listener();
}

function sync() {
  return (measuring ??= measure().finally(() => (measuring = undefined)));
}

/** The error is at most half the round trip, so a slow sample gets another try. */
async function measure() {
  let best = Infinity;
  for (let sample = 0; sample < SAMPLES && best > GOOD_ROUND_TRIP_MS; sample++) {
    const sent = performance.now();
    const { serverTime } = await query("query Clock { serverTime }", {}, { token: null });
    const roundTrip = performance.now() - sent;
    if (roundTrip >= best) continue;
    best = roundTrip;
    offset = Date.parse(serverTime) + roundTrip / 2 - Date.now();
    measured = true;
  }
}

let origin = Date.now() - performance.now();
setInterval(() => {
  const seen = Date.now() - performance.now();
  if (!measured || measuring || Math.abs(seen - origin) < JUMP_MS) return;
  // A failure leaves the origin as it was, so the next round tries again.
  sync().then(() => (origin = seen), () => {});
}, JUMP_MS / 2);
