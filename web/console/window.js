// A sale's start and end, entered as the clocks of a chosen zone show them.

import { ApiError } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { formatTime } from "../shared/format.js";
import { select } from "./parts.js";
import { t } from "./words.js";

/** @typedef {{startsAt: string, endsAt: string}} Window */

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/**
 * What the zone's clocks show, in the form of a `datetime-local` value.
 * @param {number} instant
 * @param {string} timeZone
 */
function wallTime(instant, timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, hourCycle: "h23", year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" });
  const { year, month, day, hour, minute } = Object.fromEntries(format.formatToParts(instant).map(({ type, value }) => [type, value]));
  return `${year.padStart(4, "0")}-${month}-${day}T${hour}:${minute}`;
}

/**
 * The instants at which the zone's clocks show a time: none if they skip it, and two if they go back over it.
 * @param {string} wall
 * @param {string} zone
 */
function instantsOf(wall, zone) {
  const asUtc = Date.parse(`${wall}Z`);
  const offsets = [asUtc - DAY_MS, asUtc + DAY_MS].filter(Number.isFinite).map((near) => Date.parse(`${wallTime(near, zone)}Z`) - near);
  return [...new Set(offsets)].map((offset) => asUtc - offset).filter((instant) => Number.isFinite(instant) && wallTime(instant, zone) === wall);
}

/** @returns {Window} an hour, from the next full one */
function nextHour() {
  const start = new Date(now()).setMinutes(60, 0, 0);
  return { startsAt: new Date(start).toISOString(), endsAt: new Date(start + HOUR_MS).toISOString() };
}

/**
 * @param {Window} [initial]
 * @returns {{element: HTMLElement, read: () => Window}} `read` throws for a time that is not one instant
 */
export function windowFields(initial = nextHour()) {
  const home = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([home, "UTC", ...Intl.supportedValuesOf("timeZone")])];
  const zone = select("zone", zones.map((name) => [name, name.replaceAll("_", " ")]), home);
  const input = (/** @type {keyof Window} */ name) =>
    h("input", { name, type: "datetime-local", min: "1970-01-02T00:00", max: "9999-12-30T00:00", value: wallTime(Date.parse(initial[name]), home), required: true });
  const inputs = { startsAt: input("startsAt"), endsAt: input("endsAt") };
  const echo = h("p", { class: "notice small" });

  /** @param {keyof Window} name */
  function instant(name) {
    const { value, defaultValue } = inputs[name];
    // An untouched time keeps its seconds, and its side of a clock change.
    if (value === defaultValue && zone.value === home) return initial[name];
    const found = instantsOf(value, zone.value);
    if (found.length !== 1) throw new ApiError({ code: found.length ? "TIME_REPEATED" : "TIME_SKIPPED", field: name });
    return new Date(found[0]).toISOString();
  }

  const read = () => ({ startsAt: instant("startsAt"), endsAt: instant("endsAt") });

  function update() {
    try {
      const { startsAt, endsAt } = read();
      setText(echo, t("runs", { from: formatTime(startsAt, zone.value), to: formatTime(endsAt, zone.value) }));
      echo.hidden = false;
    } catch {
      // Half-typed. Submitting it says what is wrong.
      echo.hidden = true;
    }
  }

  update();
  const element = h(
    "div",
    { class: "stack", oninput: update },
    h("div", { class: "pair" }, field(t("starts"), inputs.startsAt), field(t("ends"), inputs.endsAt, { invalid: t("endInvalid") })),
    field(t("zone"), zone),
    echo,
  );
  return { element, read };
}
