// Puts what the server says into the reader's words, from its reason and its values.

import { ApiError } from "./api.js";
import { formatDuration, formatMoney, formatTime } from "./format.js";
import { language, translator } from "./i18n.js";
import { reasons } from "./reasons.js";
import { statusWords } from "./status.js";

const t = translator(reasons);
const statusName = translator(statusWords);

/** The values that are someone's own text, whatever they look like. */
const TYPED = ["name", "reason", "typed", "carrier", "trackingNumber", "value", "column", "sku"];

/**
 * A value of an error or a note, with times, amounts and statuses as the reader writes them.
 * @param {import("./api.js").NamedValue} fact
 * @param {string} [timeZone]
 */
export function formatValue({ name, value }, timeZone) {
  if (TYPED.includes(name)) return value;
  if (/^\d{4}-\d\d-\d\dT/.test(value)) return formatTime(value, timeZone);
  const [, currency, amount] = value.match(/^([A-Z]{3}) ([\d.]+)$/) ?? [];
  if (amount) return formatMoney({ amount, currency });
  return value in statusWords ? statusName(/** @type {keyof typeof statusWords} */ (value)) : value;
}

/**
 * @param {unknown} error
 * @param {string} [timeZone]
 */
export function explain(error, timeZone) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return t("INTERNAL");
  }
  const known = /** @type {(keyof typeof reasons)[]} */ ([error.reason, error.code]).find((key) => key in reasons);
  // The server may be newer than this page. Its own sentence then says more, to someone who can read it.
  if (known !== error.reason && language === "en") return error.message;
  const seconds = Math.ceil((error.retryAfterMs ?? 1000) / 1000);
  const wait = formatDuration(seconds > 90 ? Math.ceil(seconds / 60) * 60 : seconds);
  return t(known ?? "INVALID_INPUT", { wait, ...Object.fromEntries(error.values.map((fact) => [fact.name, formatValue(fact, timeZone)])) });
}
