// Units paid, unpaid and free as stacked steps, from when the page was opened until now.

import { now } from "../shared/clock.js";
import { h, setText, svg } from "../shared/dom.js";
import { locale } from "../shared/i18n.js";
import { count } from "./parts.js";
import { t } from "./words.js";

/** @typedef {{paid: number, unpaid: number, free: number}} Units */

/** From the bottom up. */
export const SERIES = /** @type {const} */ (["paid", "unpaid", "free"]);

const SIZE = 1000;
const SHORTEST_SPAN_MS = 30_000;
const REDRAW_MS = 500;
const MAX_SAMPLES = 1000;

/** @returns {{element: HTMLElement, record: (units: Units) => void}} */
export function plot() {
  /** @type {{at: number, tops: number[]}[]} */
  let samples = [];
  let drawnAt = 0;
  const areas = SERIES.map((name) => svg("path", { class: name }));
  const [top, from, to] = [h("span"), h("span"), h("span")];
  // Each area reaches down to zero, so the tallest is painted first.
  const drawing = svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", role: "img" }, areas.toReversed());

  /** @param {Units} units */
  function record({ paid, unpaid, free }) {
    const tops = [paid, paid + unpaid, paid + unpaid + free];
    const changed = String(tops) !== String(samples.at(-1)?.tops);
    if (changed) {
      if (samples.length === MAX_SAMPLES) samples = thinned(samples);
      samples.push({ at: now(), tops });
      drawing.setAttribute("aria-label", t("plotLabel", { paid, unpaid, free }));
    }
    if (changed || Math.abs(now() - drawnAt) >= REDRAW_MS) draw();
  }

  function draw() {
    drawnAt = now();
    const start = samples[0].at;
    const span = Math.max(drawnAt - start, SHORTEST_SPAN_MS);
    const most = Math.max(1, ...samples.map(({ tops }) => tops[2]));
    const x = (/** @type {number} */ at) => ((SIZE * (at - start)) / span).toFixed(1);
    const y = (/** @type {number} */ units) => (SIZE - (SIZE * units) / most).toFixed(1);
    areas.forEach((area, i) => area.setAttribute("d", `M0 ${SIZE}${samples.map(({ at, tops }) => `H${x(at)}V${y(tops[i])}`).join("")}H${x(drawnAt)}V${SIZE}Z`));
    setText(top, count(most));
    setText(from, new Date(start).toLocaleTimeString(locale));
    setText(to, new Date(start + span).toLocaleTimeString(locale));
  }

  const element = h(
    "figure",
    { class: "plot muted digits" },
    h("div", { class: "y-axis", "aria-hidden": "true" }, top, h("span", {}, 0)),
    drawing,
    h("figcaption", { class: "row spread" }, from, h("span", {}, t("sinceOpened")), to),
  );
  return { element, record };
}

/**
 * Keeps the first sample, and the last of each slice of time, which leaves about half at most.
 * @template {{at: number}} Sample
 * @param {Sample[]} samples
 */
function thinned(samples) {
  const start = samples[0].at;
  const width = (samples[samples.length - 1].at - start) / (MAX_SAMPLES / 2);
  return [samples[0], ...new Map(samples.slice(1).map((sample) => [Math.floor((sample.at - start) / width), sample])).values()];
}
