// What has been typed into a form and not saved. It outlives a reload, a change of language and a visit to the pay page.

import { currentUser } from "./session.js";
import { tabStorage } from "./storage.js";

/** @typedef {{id: string, owner?: string, values: Record<string, string>, start?: any}} Draft */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** An idempotency key. A page on plain HTTP has no `crypto.randomUUID`. */
export const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @returns {Record<string, Draft>} */
const all = () => tabStorage.get("drafts") ?? {};

/**
 * @param {string} name
 * @returns {Draft | undefined}
 */
export function findDraft(name) {
  const draft = all()[name];
  return !draft?.owner || draft.owner === currentUser()?.id ? draft : undefined;
}

/** @param {string} name */
export const discardDraft = (name) => tabStorage.set("drafts", { ...all(), [name]: undefined });

export const discardDrafts = () => tabStorage.set("drafts", null);

/**
 * What a form starts from: what its draft started from, so that the difference is still what the reader changed.
 * @template T
 * @param {string} name
 * @param {T} current
 * @returns {T}
 */
export const startOf = (name, current) => findDraft(name)?.start ?? current;

/**
 * Gives a draft another start, once the reader has been shown what became of the first.
 * @param {string} name
 * @param {unknown} start
 */
export function restartDraft(name, start) {
  const draft = findDraft(name);
  if (draft) tabStorage.set("drafts", { ...all(), [name]: { ...draft, start } });
}

/**
 * Fills a form from its draft, and keeps the draft current. Only controls that the reader has touched are in it.
 * They are found by name, so a control in a list must be named by its item's identity and not by its row.
 * @param {HTMLFormElement} form
 * @param {string} name
 * @param {unknown} [start] is kept for `startOf`
 * @returns {{id: string, restored: boolean}} the id stays the same for as long as the draft lives
 */
export function keepDraft(form, name, start) {
  const { id = randomKey(), values = {} } = findDraft(name) ?? {};
  const contents = () => JSON.stringify([...new FormData(form)]);
  const untouched = contents();
  for (const control of /** @type {Iterable<Control>} */ (form.elements)) {
    if (control.name in values) enter(control, values[control.name]);
  }
  form.addEventListener("input", (event) => {
    const control = /** @type {Control} */ (event.target);
    const typed = { ...findDraft(name)?.values, [control.name]: String(new FormData(form).get(control.name) ?? "") };
    tabStorage.set("drafts", { ...all(), [name]: { id, owner: currentUser()?.id, values: typed, start } });
  });
  return { id, restored: contents() !== untouched };
}

/**
 * Gives a control a value as if the reader had.
 * @param {Control} control
 * @param {string} value
 */
export function enter(control, value) {
  if (control instanceof HTMLInputElement && (control.type === "radio" || control.type === "checkbox")) control.checked = control.value === value;
  else control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}
