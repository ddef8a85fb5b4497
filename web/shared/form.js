import { ApiError } from "./api.js";
import { h } from "./dom.js";
import { discardDraft, keepDraft } from "./draft.js";
import { explain } from "./explain.js";
import { translator } from "./i18n.js";
import { toast } from "./toast.js";

/** @import { Attributes, Child } from "./dom.js" */

const t = translator({ restored: ["What you typed earlier has been restored. It is not saved yet.", "已恢复你之前填写的内容，尚未保存。"] });

let lastId = 0;

/**
 * A labelled control. Give it the `name` of the API's input field, and `form` shows that field's refusal beside it.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  const id = (control.id ||= `field-${++lastId}`);
  control.setAttribute("aria-describedby", `${id}-hint ${id}-error`);
  control.removeAttribute("aria-invalid");
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    control,
    h("p", { class: "hint", id: `${id}-hint` }, hint),
    h("p", { class: "error", id: `${id}-error`, role: "alert" }),
  );
}

/**
 * A form that is submitted once at a time, and shows what `submit` throws until the reader changes what it was about.
 * @param {object} options
 * @param {string} options.label
 * @param {(values: Record<string, string>, draftId: string) => unknown} options.submit returns false if what was typed is still needed
 * @param {string} [options.draft] the name under which what is typed is kept until it is saved or cancelled
 * @param {unknown} [options.start] what the form was filled from, which the draft keeps too
 * @param {HTMLElement | null} [options.cancel] the control that gives the form up
 * @param {Child} [options.actions]
 * @param {...Child} children
 */
export function form({ label, submit, draft, start, cancel, actions }, ...children) {
  const send = h("button", { class: "button primary", "data-once": true }, label);
  const element = h("form", { class: "stack", onsubmit }, ...children, h("p", { class: "error problem", role: "alert" }), h("div", { class: "actions" }, send, cancel, actions));
  const { id: draftId = "", restored = false } = draft ? keepDraft(element, draft, start) : {};
  if (restored) element.prepend(h("p", { class: "notice info small", role: "status", "data-restored": true }, t("restored")));

  function discard() {
    removeRestoredNotice(element);
    if (draft) discardDraft(draft);
  }

  cancel?.addEventListener("click", discard, { capture: true });
  element.addEventListener("input", ({ target }) => clearProblems(element, [/** @type {Element} */ (target)]));

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
    return runInForm(send, async () => {
      if ((await submit(values, draftId)) !== false) discard();
    });
  }

  return element;
}

/**
 * The notice says that nothing is saved, so a form that saves by another button than its own must call this.
 * @param {HTMLFormElement} element
 */
export const removeRestoredNotice = (element) => element.querySelector("[data-restored]")?.remove();

/**
 * A second button of a form, whose failure is shown as that of submitting is.
 * @param {string} label
 * @param {() => unknown} action
 */
export function formButton(label, action) {
  /** @type {HTMLButtonElement} */
  const button = h("button", { type: "button", class: "button", "data-once": true, onclick: () => runInForm(button, action) }, label);
  return button;
}

/**
 * @param {HTMLButtonElement} button
 * @param {() => unknown} action
 */
function runInForm(button, action) {
  const element = /** @type {HTMLFormElement} */ (button.form);
  clearProblems(element, element.elements);
  return whileBusy(button, action, (error) => showProblems(element, error));
}

/**
 * @param {HTMLFormElement} element
 * @param {Iterable<Element>} controls
 */
function clearProblems(element, controls) {
  element.querySelector(".problem")?.replaceChildren();
  for (const control of controls) {
    control.removeAttribute("aria-invalid");
    element.querySelector(`#${control.id || "none"}-error`)?.replaceChildren();
  }
}

/**
 * @param {HTMLFormElement} element
 * @param {unknown} failure
 */
function showProblems(element, failure) {
  const errors = failure instanceof ApiError ? [failure, ...failure.others] : [failure];
  for (const error of errors) {
    const name = (error instanceof ApiError && error.field?.replace(/^input\./, "").replace(/Change$/, "")) || "";
    const control = element.querySelector(`[name="${CSS.escape(name)}"], [name="${CSS.escape(name.split(/[.[]/)[0])}"]`);
    const beside = control?.id ? element.querySelector(`#${control.id}-error`) : null;
    (beside ?? element.querySelector(".problem"))?.replaceChildren(explain(error));
    if (beside) control?.setAttribute("aria-invalid", "true");
  }
  /** @type {HTMLElement | null} */ (element.querySelector("[aria-invalid]"))?.focus();
  element.querySelector(".error:not(:empty)")?.scrollIntoView({ block: "nearest" });
}

/**
 * A button that greys while its action runs, and shows a failure as a toast.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function actionButton(label, action, attributes) {
  const onclick = () => whileBusy(button, action, (error) => toast(explain(error)));
  /** @type {HTMLButtonElement} */
  const button = h("button", { type: "button", class: "button", "data-once": true, ...attributes, onclick }, label);
  return button;
}

/**
 * Uses `aria-disabled`, since `disabled` would take the keyboard's focus away.
 * @param {HTMLElement} button
 * @param {() => unknown} action
 * @param {(error: unknown) => void} fail is not told that the page was left
 */
async function whileBusy(button, action, fail) {
  if (button.getAttribute("aria-disabled") === "true") return;
  button.setAttribute("aria-disabled", "true");
  try {
    await action();
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "AbortError")) fail(error);
  } finally {
    button.removeAttribute("aria-disabled");
  }
}
