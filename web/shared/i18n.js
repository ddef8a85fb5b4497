import { deviceStorage } from "./storage.js";

/** @type {"en" | "zh"} */
export const language = /^zh\b/i.test(deviceStorage.get("language") ?? navigator.language) ? "zh" : "en";

/** For `Intl`. An English reader keeps their own country's order of day and month. */
export const locale = language === "zh" ? "zh-CN" : /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : "en";

document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";

/** Reloads the page in the other language. */
export function switchLanguage() {
  deviceStorage.set("language", language === "zh" ? "en" : "zh");
  location.reload();
}

/**
 * Makes a `t(key, values)` from pairs of English and Simplified Chinese, in which `{name}` stands
 * for a value. The type checker finds an unknown key and a missing translation.
 * @template {string} Key
 * @param {Record<Key, [string, string]>} pairs
 * @returns {(key: Key, values?: Record<string, string | number>) => string}
 */
export function translator(pairs) {
  return (key, values = {}) => {
    // The server may send an enum value that is newer than this page.
    const text = pairs[key]?.[language === "zh" ? 1 : 0] ?? key;
    return text.replace(/\{(\w+)\}/g, (_, name) => values[name]?.toLocaleString(locale) ?? "");
  };
}
