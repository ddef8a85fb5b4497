// A sale's times, entered as the clocks of a chosen zone show them.

import { invalid } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { deviceZone } from "../shared/device.js";
import { h, setText } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { formatTime } from "../shared/format.js";
import { select } from "./parts.js";
import { t } from "./words.js";
import { HOUR_MS, instantsOf, mustAskZone, wallTime, zoneOf } from "./zone.js";

/** @typedef {{startsAt: string, endsAt: string}} Window */

/** @returns {Window} an hour, from the next full one */
function nextHour() {
  const start = new Date(now()).setMinutes(60, 0, 0);
  return { startsAt: new Date(start).toISOString(), endsAt: new Date(start + HOUR_MS).toISOString() };
}

/** @param {string} [saleId] */
export function zoneSelect(saleId) {
  const zones = [...new Set([zoneOf(saleId), deviceZone, "UTC", ...Intl.supportedValuesOf("timeZone")])];
  return select("zone", zones.map((name) => [name, name.replaceAll("_", " ")]), zoneOf(saleId));
}

/**
 * `read` and `readTime` throw for a time that is not one instant. `time` makes the input for a further time.
 * @param {Window & {id?: string}} [initial]
 */
export function windowFields(initial = nextHour()) {
  const zone = zoneSelect(initial.id);
  const echo = h("p", { class: "notice small" });
  /** @type {Map<HTMLInputElement, string>} the inputs that nobody has changed, and their instants, which keep their seconds */
  const untouched = new Map();

  /**
   * @param {string} name
   * @param {string | null} [instant]
   */
  function time(name, instant) {
    const input = h("input", { name, type: "datetime-local", min: "1970-01-02T00:00", max: "9999-12-30T00:00", value: instant && wallTime(Date.parse(instant), zone.value), required: true });
    input.addEventListener("input", () => untouched.delete(input));
    if (instant) untouched.set(input, instant);
    return input;
  }

  /** @param {HTMLInputElement} input */
  function readTime(input) {
    const found = instantsOf(input.value, zone.value);
    if (!untouched.has(input) && found.length !== 1) throw invalid(input.name, found.length ? "TIME_REPEATED" : "TIME_SKIPPED");
    return untouched.get(input) ?? new Date(found[0]).toISOString();
  }

  const [start, end] = [time("startsAt", initial.startsAt), time("endsAt", initial.endsAt)];
  const read = () => ({ startsAt: readTime(start), endsAt: readTime(end) });

  /** The window, unless it is half typed. Submitting it says what is wrong. */
  function peek() {
    try {
      return read();
    } catch {
      return undefined;
    }
  }

  function update() {
    const times = peek();
    echo.hidden = !times;
    if (times) setText(echo, t("runs", { from: formatTime(times.startsAt, zone.value), to: formatTime(times.endsAt, zone.value) }));
  }

  // Choosing a zone never moves a time that was not typed.
  zone.addEventListener("input", () => untouched.forEach((instant, input) => (input.value = wallTime(Date.parse(instant), zone.value))));
  update();
  const element = h("div", { class: "stack", oninput: update }, h("div", { class: "pair" }, field(t("starts"), start), field(t("ends"), end)), field(t("zone"), zone, mustAskZone() ? t("whichZone") : undefined), echo);
  return { element, start, zone, read, peek, time, readTime };
}
