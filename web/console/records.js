// The short lists of staff, invitations, keys and webhooks, which are read whole and read again after each change.

import { USER_ERRORS, mutate } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { keyed } from "../shared/parts.js";

/** @import { Child } from "../shared/dom.js" */

/**
 * @template T
 * @param {() => Promise<T>} read
 * @param {(data: T) => Child} draw
 * @returns {{element: Promise<HTMLElement>, refresh: () => Promise<void>}} a `refresh` that fails leaves the last answer up
 */
export function records(read, draw) {
  /** @type {T} */
  let data;
  const part = keyed(h("div", { class: "stack" }), () => data, () => draw(data));
  async function show() {
    data = await read();
    // A webhook's lag redraws the list every few seconds, which must not move the keyboard to another row.
    const buttons = () => [...part.element.querySelectorAll("button")];
    const focused = buttons().findIndex((button) => button === document.activeElement);
    part.update();
    buttons()[focused]?.focus();
  }
  return { element: show().then(() => part.element), refresh: () => show().catch(() => {}) };
}

/**
 * @param {Child} title
 * @param {Child} details
 * @param {Child} actions
 */
export const record = (title, details, actions) => h("li", { class: "record" }, h("div", {}, h("h2", {}, title), details), h("div", { class: "actions" }, actions));

/**
 * One quiet line of facts, of which those that are empty are left out.
 * @param {...(string | false | null | undefined)} texts
 */
export const about = (...texts) => h("p", { class: "muted small" }, texts.filter(Boolean).map((text, i) => [i > 0 && " · ", h("bdi", {}, text)]));

/**
 * A button that asks first, and then runs a mutation of one id.
 * @param {{label: string, title: string, text: string}} words
 * @param {string} call such as `revokeApiKey(id: $id)`
 * @param {string} id
 * @param {() => unknown} refresh follows a refusal too, which means that the list is out of date
 */
export function endButton({ label, title, text }, call, id, refresh) {
  const end = async () => (await confirmed(title, text, label)) && mutate(`mutation End($id: ID!) { ${call} { ${USER_ERRORS} } }`, { id }).finally(refresh);
  return actionButton(label, end, { class: "button small danger" });
}
