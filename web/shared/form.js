import { ApiError, hasCode } from "./api.js";
import { h } from "./dom.js";
import { explain } from "./explain.js";

/** @import { Attributes, Child } from "./dom.js" */

let lastId = 0;

/**
 * A labelled control. Give it the `name` of the API's input field, and `form` shows that field's refusal beside it.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {{hint?: string, invalid?: string}} [texts] `invalid` replaces the server's English for INVALID_INPUT
 */
export function field(label, control, { hint, invalid } = {}) {
  const id = (control.id ||= `field-${++lastId}`);
  control.setAttribute("aria-describedby", `${id}-hint ${id}-error`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    control,
    h("p", { class: "hint", id: `${id}-hint` }, hint),
    h("p", { class: "error", id: `${id}-error`, role: "alert", "data-label": label, "data-invalid": invalid }),
  );
}

/**
 * A form that is submitted once at a time, and shows what `submit` throws.
 * @param {{label: string, submit: (values: Record<string, string>) => unknown, actions?: Child}} options
 * @param {...Child} children
 */
export function form({ label, submit, actions }, ...children) {
  const problem = h("p", { class: "error", role: "alert" });
  const send = h("button", { class: "button primary" }, label);
  const element = h("form", { class: "stack", onsubmit }, ...children, problem, h("div", { class: "actions" }, send, actions));

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    for (const old of element.querySelectorAll(".error")) old.textContent = "";
    for (const old of element.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
    const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
    await whileBusy(send, () => submit(values)).catch(show);
  }

  /** @param {unknown} error */
  function show(error) {
    const named = error instanceof ApiError && error.field?.replace(/^input\./, "");
    const control = named && (element.elements.namedItem(named) ?? element.elements.namedItem(named.split(".")[0]));
    const beside = control instanceof HTMLElement && document.getElementById(`${control.id}-error`);
    if (!beside) return void (problem.textContent = explain(error));
    beside.textContent = (hasCode(error, "INVALID_INPUT") && beside.dataset.invalid) || explain(error, beside.dataset.label);
    control.setAttribute("aria-invalid", "true");
    control.focus();
  }

  return element;
}

/**
 * A button that greys while its action runs, and shows a failure as a toast.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function actionButton(label, action, attributes) {
  const onclick = () => void whileBusy(button, action).catch((error) => error?.name === "AbortError" || toast(explain(error)));
  /** @type {HTMLButtonElement} */
  const button = h("button", { type: "button", class: "button", ...attributes, onclick }, label);
  return button;
}

/**
 * Uses `aria-disabled`, since `disabled` would take the keyboard's focus away.
 * @param {HTMLElement} button
 * @param {() => unknown} action
 */
async function whileBusy(button, action) {
  if (button.getAttribute("aria-disabled") === "true") return;
  button.setAttribute("aria-disabled", "true");
  try {
    await action();
  } finally {
    button.removeAttribute("aria-disabled");
  }
}

const TOAST_MS = 6_000;
const toasts = document.body.appendChild(h("div", { class: "toasts", "aria-live": "polite" }));

/** @param {string} text */
export function toast(text) {
  const note = toasts.appendChild(h("p", {}, text));
  setTimeout(() => note.remove(), TOAST_MS);
}
