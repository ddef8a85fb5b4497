import { language, locale } from "./i18n.js";

/** @typedef {{amount: string, currency: string}} Money */

/**
 * Formats the decimal string itself, with the server's decimals, so that no digit is rounded.
 * @param {Money} money
 */
export function formatMoney({ amount, currency }) {
  const decimals = amount.split(".")[1]?.length ?? 0;
  return new Intl.NumberFormat(locale, {
    style: "currency",
    currency,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  }).format(/** @type {`${number}`} */ (amount));
}

/**
 * A date and time with its zone, by default the device's.
 * @param {string | number} time
 * @param {string} [timeZone]
 * @param {"2-digit"} [second]
 */
export function formatTime(time, timeZone, second) {
  return new Date(time).toLocaleString(locale, {
    year: "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    second,
    timeZoneName: "short",
    timeZone,
  });
}

/**
 * A countdown such as `04:59` or `2d 03:04:59`. It rounds up, so zero means that the time has come.
 * @param {number} milliseconds
 */
export function formatCountdown(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const days = Math.floor(seconds / 86400);
  const parts = [(seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].slice(seconds < 3600 ? 1 : 0);
  const clock = parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
  return days ? `${days}${language === "zh" ? "天" : "d"} ${clock}` : clock;
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  const [unit, size] = seconds % 3600 === 0 ? ["hour", 3600] : seconds % 60 === 0 ? ["minute", 60] : ["second", 1];
  return (seconds / size).toLocaleString(locale, { style: "unit", unit, unitDisplay: "long" });
}

/**
 * A nickname, in the reader's language if the server made it up.
 * @param {{nickname: string}} user
 */
export function formatName({ nickname }) {
  return language === "zh" ? nickname.replace(/^User (?=[A-Z2-7]{6}$)/, "用户 ").replace(/^Deleted user$/, "已注销用户") : nickname;
}

/**
 * The short form of an order's id, by which `merchantOrders(number:)` finds it.
 * @param {{id: string}} order
 */
export const orderNumber = ({ id }) => `#${id.slice(-8).toUpperCase()}`;
