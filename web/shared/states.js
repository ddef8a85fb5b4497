// What stands in for content that is on its way, absent or out of reach.

import { fill, h } from "./dom.js";
import { explain } from "./explain.js";
import { actionButton } from "./form.js";
import { translator } from "./i18n.js";

/** @import { Child } from "./dom.js" */

const t = translator({
  loading: ["Loading…", "加载中…"],
  failed: ["This did not load", "加载失败"],
  retry: ["Try again", "重试"],
  more: ["Show more", "加载更多"],
});

/**
 * @param {string} title
 * @param {string} [text]
 * @param {Child} [action]
 */
export function emptyState(title, text, action) {
  return h("div", { class: "state" }, h("h2", {}, title), text && h("p", {}, text), action);
}

/**
 * Fills an element with a spinner, and then with the content or with a failure and a way to try again.
 * @param {HTMLElement} target
 * @param {() => Child | Promise<Child>} content
 * @param {AbortSignal} signal
 */
export async function load(target, content, signal) {
  fill(target, h("div", { class: "state loading", role: "status" }, h("span", { class: "spinner" }), t("loading")));
  try {
    const loaded = await content();
    if (!signal.aborted) fill(target, loaded);
  } catch (error) {
    if (signal.aborted) return;
    const failure = emptyState(t("failed"), explain(error), actionButton(t("retry"), () => load(target, content, signal)));
    failure.setAttribute("role", "alert");
    fill(target, failure);
  }
}

/**
 * Reads a connection's first page into a list, with a button for each further one.
 * @template T
 * @param {object} options
 * @param {(after: string | null) => Promise<{nodes: T[], pageInfo: {hasNextPage: boolean, endCursor: string | null}}>} options.page
 * @param {(node: T) => Node} options.item
 * @param {HTMLElement} options.list gets the items
 * @param {HTMLElement} [options.frame] what is shown, if `list` is only a part of it, as in a table
 * @param {Node} options.empty
 * @returns {Promise<Node>}
 */
export async function pagedList({ page, item, list, frame = list, empty }) {
  /** @type {string | null} */
  let after = null;
  const more = actionButton(t("more"), readOn, { class: "button more" });
  async function readOn() {
    const { nodes, pageInfo } = await page(after);
    list.append(...nodes.map(item));
    after = pageInfo.endCursor;
    more.hidden = !pageInfo.hasNextPage;
    // A page can be empty without being the last.
    if (!nodes.length && pageInfo.hasNextPage) await readOn();
  }
  await readOn();
  return list.childElementCount ? h("div", { class: "stack" }, frame, more) : empty;
}
