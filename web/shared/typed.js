// Numbers and codes as keyboards type them and apps paste them. The server's text.Narrow does the same.

/** Marks that show as nothing, stand for a picture, or draw a key around a digit. */
const UNSEEN = /[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}]|\u20e3/gu;

/**
 * Unicode keeps each script's digits in a row from 0 to 9, and some rows adjoin.
 * @param {string} digit
 */
function plainDigit(digit) {
  const code = Number(digit.codePointAt(0));
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

/**
 * Makes every script's digits, dashes and separators ASCII, and drops unseen marks and surrounding space.
 * @param {string} typed
 */
export function narrow(typed) {
  return typed
    .normalize("NFKC")
    .replace(UNSEEN, "")
    .replace(/\p{Nd}/gu, plainDigit)
    .replace(/\p{Dash}/gu, "-")
    .replace(/([ -~])ー/g, "$1-")
    .replace(/(\d)。/g, "$1.")
    .replaceAll("٫", ".")
    .replace(/[٬،]/g, ",")
    .trim();
}

/**
 * The `beforeinput` listener of a number field, which by itself drops all that its browser's language does not write.
 * @param {InputEvent} event
 */
export function typeNumber(event) {
  if (!event.data || !event.cancelable) return;
  const ungrouped = narrow(event.data).replace(/[, '’](?=\d{3}(?!\d))/g, "").replaceAll("。", ".");
  // A comma that is dropped would turn 1,5 into 15.
  const takesFractions = /** @type {HTMLInputElement} */ (event.target).step === "any";
  const plain = takesFractions || ungrouped.length > 1 ? ungrouped.replaceAll(",", ".") : ungrouped;
  if (plain === event.data) return;
  event.preventDefault();
  // A number field has no selection that a script could replace in any other way.
  if (plain) document.execCommand("insertText", false, plain);
}
