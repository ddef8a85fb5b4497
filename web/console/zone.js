// The time zone in which a merchant plans. The server keeps only instants, so this device keeps the zone.

import { checkedZone, deviceZone, isZoneGuessed } from "../shared/device.js";
import { deviceStorage } from "../shared/storage.js";

export const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** @param {string} [saleId] */
const keptZone = (saleId) => checkedZone(deviceStorage.get(`zone.${saleId}`)) ?? checkedZone(deviceStorage.get("zone"));

/**
 * The zone in which a sale's times were entered, or else the one that was used last, or else the device's.
 * @param {string} [saleId]
 * @returns {string}
 */
export const zoneOf = (saleId) => keptZone(saleId) ?? deviceZone;

/** Whether a form has to ask for the zone, as neither the device nor its user has named one. */
export const mustAskZone = () => isZoneGuessed && !keptZone();

/**
 * @param {string} saleId
 * @param {string} zone
 */
export function keepZone(saleId, zone) {
  deviceStorage.set(`zone.${saleId}`, zone);
  deviceStorage.set("zone", zone);
}

/**
 * What the zone's clocks show, in the form of a `datetime-local` value.
 * @param {number} instant
 * @param {string} timeZone
 */
export function wallTime(instant, timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, hourCycle: "h23", year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" });
  const { year, month, day, hour, minute } = Object.fromEntries(format.formatToParts(instant).map(({ type, value }) => [type, value]));
  return `${year.padStart(4, "0")}-${month}-${day}T${hour}:${minute}`;
}

/**
 * The instants at which the zone's clocks show a time: none if they skip it, and two if they go back over it.
 * @param {string} wall
 * @param {string} zone
 */
export function instantsOf(wall, zone) {
  const asUtc = Date.parse(`${wall}Z`);
  const offsets = [asUtc - DAY_MS, asUtc + DAY_MS].filter(Number.isFinite).map((near) => Date.parse(`${wallTime(near, zone)}Z`) - near);
  return [...new Set(offsets)].map((offset) => asUtc - offset).filter((instant) => Number.isFinite(instant) && wallTime(instant, zone) === wall);
}

/**
 * The first instant of a date in a zone. Where the clocks skip midnight, that is the first hour that they show.
 * @param {string} date as a `date` input has it
 * @param {string} zone
 * @param {number} [daysLater]
 */
export function startOfDay(date, zone, daysLater = 0) {
  const midnight = Date.parse(date) + daysLater * DAY_MS;
  const hours = Array.from({ length: 25 }, (_, hour) => new Date(midnight + hour * HOUR_MS).toISOString().slice(0, 16));
  const first = hours.find((wall) => instantsOf(wall, zone).length);
  return new Date(first ? Math.min(...instantsOf(first, zone)) : midnight).toISOString();
}
