// A double press is one action, even if its first half puts another control under the pointer or the focus.

const DOUBLE_PRESS_MS = 600;
const FINGER_PX = 40;

/** @typedef {{by: string, at: number, x: number, y: number}} Stroke a key, a finger or a mouse button going down */

/**
 * The system counts the clicks of a mouse by its user's own setting. Keys and taps are not counted everywhere.
 * @param {Stroke} first
 * @param {Stroke} next
 * @param {number} clicks
 */
function isDouble(first, next, clicks) {
  if (first.by !== next.by) return false;
  if (next.by === "mouse") return clicks > 1;
  return next.at - first.at < DOUBLE_PRESS_MS && Math.hypot(next.x - first.x, next.y - first.y) < FINGER_PX;
}

/** @param {Event} event */
function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** A control without `data-once` can be pressed again at once, as buyers do with Buy at the start. */
export function ignoreRepeatedPresses() {
  const capture = { capture: true };
  /** @type {Stroke | undefined} */
  let stroke;
  /** @type {{stroke: Stroke, control: Element} | undefined} */
  let first;

  addEventListener("pointerdown", (event) => (stroke = { by: event.pointerType, at: event.timeStamp, x: event.screenX, y: event.screenY }), capture);
  addEventListener("input", () => (first = undefined), capture);
  addEventListener("keydown", (event) => {
    stroke = { by: event.key, at: event.timeStamp, x: 0, y: 0 };
    if (event.key !== first?.stroke.by) first = undefined;
    if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) ignore(event);
  }, capture);
  // Enter in a field also arrives here, as a click of its form's button. A screen reader may click without a stroke.
  addEventListener("click", (event) => {
    const control = event.target instanceof Element ? event.target.closest("a, button") : null;
    if (!event.isTrusted || !stroke) return;
    if (!control) first = undefined;
    else if (!first || !isDouble(first.stroke, stroke, event.detail)) first = { stroke, control };
    else if (control !== first.control || control.hasAttribute("data-once")) ignore(event);
    stroke = undefined;
  }, capture);
}
