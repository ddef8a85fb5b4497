// Says what a control lacks in the page's language. The browser's own bubble would use the browser's.

import { h, setText } from "./dom.js";
import { locale, translator } from "./i18n.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

const t = translator({
  empty: ["Please fill this in.", "请填写此项。"],
  unchosen: ["Please choose one.", "请选择一项。"],
  notNumber: ["Enter a number.", "请输入数字。"],
  notWhole: ["Enter a whole number.", "请输入整数。"],
  notDate: ["This date is not complete, or does not exist.", "日期不完整或不存在。"],
  atLeast: ["This must be at least {bound}.", "不能小于 {bound}。"],
  atMost: ["This must be at most {bound}.", "不能大于 {bound}。"],
  notBefore: ["This must not be before {bound}.", "不能早于 {bound}。"],
  notAfter: ["This must not be after {bound}.", "不能晚于 {bound}。"],
  other: ["Please check what you entered.", "填写有误，请检查。"],
});

/** @param {Control} control */
function promptFor(control) {
  const { validity, type } = control;
  const isDate = type.startsWith("date");
  // A date that is half typed also counts as missing.
  if (validity.badInput) return t(isDate ? "notDate" : "notNumber");
  if (validity.valueMissing) return t(type === "radio" || type === "select-one" ? "unchosen" : "empty");
  /** @param {"min" | "max"} name */
  function bound(name) {
    const text = control.getAttribute(name) ?? "";
    return { bound: isDate ? new Date(text.slice(0, 10)).toLocaleDateString(locale, { dateStyle: "medium", timeZone: "UTC" }) : Number(text) };
  }
  if (validity.rangeUnderflow) return t(isDate ? "notBefore" : "atLeast", bound("min"));
  if (validity.rangeOverflow) return t(isDate ? "notAfter" : "atMost", bound("max"));
  return t(validity.stepMismatch && !isDate ? "notWhole" : "other");
}

/**
 * @param {Control} control
 * @returns {() => void} takes the prompt away
 */
function showPrompt(control) {
  const ofField = document.getElementById(`${control.id}-error`);
  const place = ofField ?? h("p", { class: "error", role: "alert" });
  if (!ofField) (control.closest(control.type === "radio" ? "fieldset" : "label") ?? control).after(place);
  setText(place, promptFor(control));
  control.setAttribute("aria-invalid", "true");
  place.scrollIntoView({ block: "nearest" });
  control.focus();
  return () => {
    control.removeAttribute("aria-invalid");
    if (ofField) setText(place, "");
    else place.remove();
  };
}

/** As with the browser's own, there is one prompt at a time, for the first control that is wrong. */
export function promptInPage() {
  /** @type {(() => void) | undefined} */
  let hide;
  /** @type {Control | undefined} */
  let prompted;
  function clear() {
    hide?.();
    hide = prompted = undefined;
  }
  addEventListener("invalid", (event) => {
    event.preventDefault();
    const control = /** @type {Control} */ (event.target);
    const isFollower = prompted?.form === control.form && prompted.matches(":invalid") && prompted.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (isFollower) return;
    clear();
    [prompted, hide] = [control, showPrompt(control)];
  }, { capture: true });
  for (const type of ["input", "submit"]) addEventListener(type, clear, { capture: true });
}
