// A barcode scanner is a keyboard that types a whole number and then Enter or Tab, while its user looks elsewhere.

/**
 * Makes each scan replace the last one, even if the field is clicked in between.
 * @param {HTMLInputElement} input
 * @param {boolean} tabSubmits a Tab after a new number then does what Enter does
 * @returns {() => void} says that the field's text has been used
 */
export function takeScans(input, tabSubmits) {
  let used = true;
  function markUsed() {
    used = true;
    if (document.activeElement === input) input.select();
  }
  input.addEventListener("input", () => (used = false));
  input.addEventListener("focus", () => used && input.select());
  input.addEventListener("mousedown", (event) => {
    if (!used || !input.value) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") markUsed();
    if (event.key !== "Tab" || event.shiftKey || !tabSubmits || used || !input.value) return;
    event.preventDefault();
    markUsed();
    input.form?.requestSubmit();
  });
  return markUsed;
}

/**
 * Keeps the focus on an element through scans, whose Tab would otherwise carry the next one into a field.
 * @param {HTMLElement} element
 */
export function ignoreScans(element) {
  let scanning = false;
  element.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && scanning) event.preventDefault();
    scanning = event.key.length === 1;
  });
}
