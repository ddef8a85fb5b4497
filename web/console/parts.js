// Pieces that several views share.

import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { discardDraft } from "../shared/draft.js";
import { form } from "../shared/form.js";
import { locale } from "../shared/i18n.js";
import { pageSignal, setParams } from "../shared/page.js";
import { emptyState, load } from "../shared/states.js";
import { deviceStorage } from "../shared/storage.js";
import { typeNumber } from "../shared/typed.js";
import { mayRead } from "./rights.js";
import { t } from "./words.js";

/** @import { Attributes, Child } from "../shared/dom.js" */

export const MAX_STOCK = 1_000_000_000;

/** @param {number} number */
export const count = (number) => number.toLocaleString(locale);

/**
 * @param {string} title
 * @param {Child} [actions]
 */
export const heading = (title, actions) => h("div", { class: "row spread" }, h("h1", { dir: "auto" }, title), actions);

/**
 * @param {string} label
 * @param {string} path
 * @param {string} [look]
 */
export const linkButton = (label, path, look = "") => h("a", { class: `button ${look}`, href: `#${path}` }, label);

export const notFound = () => emptyState(t("notFound"), t("notFoundText"), linkButton(t(mayRead("CATALOG") ? "sales" : "console"), "/"));

/**
 * @param {string} name
 * @param {[value: string, label: string][]} options
 * @param {string | null} [chosen]
 */
export function select(name, options, chosen) {
  return h("select", { name }, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/** @param {string} [chosen] by default the one that was used last */
export function currencySelect(chosen = deviceStorage.get("currency") ?? "CNY") {
  return select("currency", [...new Set([...Intl.supportedValuesOf("currency"), chosen])].map((code) => [code, code]), chosen);
}

/**
 * @param {string} name
 * @param {number | null | undefined} value
 * @param {Attributes} [attributes]
 */
export function wholeNumber(name, value, attributes) {
  return h("input", { name, value, type: "number", onbeforeinput: typeNumber, inputmode: "numeric", min: 0, max: MAX_STOCK, ...attributes });
}

/**
 * Opens a dialog whose form has a draft. Closing the dialog gives the draft up, and leaving the page does not.
 * @param {string} title
 * @param {string} draft
 * @param {(close: () => void) => Child} content
 */
export async function openWithDraft(title, draft, content) {
  const page = pageSignal();
  await openDialog(title, content);
  if (!page.aborted) discardDraft(draft);
}

/**
 * The hint of a stock field whose draft is older than the last change of that stock.
 * @param {number | null | undefined} before
 * @param {number | null | undefined} now
 */
export const stockMoved = (before, now) => (typeof before === "number" && typeof now === "number" && before !== now ? t("stockMoved", { before: count(before), now: count(now) }) : undefined);

/**
 * Shows a form in a dialog, which stays open if `submit` throws.
 * @param {{title: string, label: string, draft?: string, submit: (values: Record<string, string>) => Promise<unknown>}} options
 * @param {...Child} children
 */
export function ask({ title, label, draft, submit }, ...children) {
  const content = (/** @type {() => void} */ close) => form({ label, draft, submit: (values) => submit(values).then(() => close()) }, ...children);
  return draft ? openWithDraft(title, draft, content) : openDialog(title, content);
}

/**
 * A list under its filters. They are kept in the address, and changing one leaves the focus on it.
 * @param {HTMLElement[]} fields
 * @param {(filters: Record<string, string>, signal: AbortSignal) => Promise<Child>} list
 * @param {AbortSignal} page
 */
export function filtered(fields, list, page) {
  const results = h("div", { class: "stack" });
  const filters = h("form", { class: "filters", role: "search", onchange: show, onsubmit: show }, fields, h("button", { hidden: true }));
  let reading = new AbortController();
  /** @type {string | undefined} */
  let shown;

  /** @param {Event} [event] */
  function show(event) {
    event?.preventDefault();
    const chosen = [...new FormData(filters)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value);
    const search = String(new URLSearchParams(chosen));
    // Enter always reads again. Leaving a field after that fires `change`, and must not redraw what is being clicked.
    if ((search === shown && event?.type === "change") || page.aborted) return;
    shown = search;
    if (event) setParams(new URLSearchParams(chosen));
    reading.abort();
    const signal = AbortSignal.any([page, (reading = new AbortController()).signal]);
    void load(results, () => list(Object.fromEntries(chosen), signal), signal);
  }

  show();
  return [filters, results];
}

/** @param {{stock: number | null}} goods or one of their variants */
export const stockOf = ({ stock }) => (stock === null ? t("unlimitedStock") : t("inStock", { count: stock }));

/**
 * @param {Child[]} headings
 * @param {HTMLElement} body
 */
export const table = (headings, body) => h("table", {}, h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))), body);

/** @param {...Child} cells */
export const tableRow = (...cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)));
