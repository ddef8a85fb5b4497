// Why a try was refused, for as long as that is so.

import { ApiError, hasCode } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { h, setText } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { statusNow } from "../shared/model.js";

/** @import { Sale } from "../shared/model.js" */
/** @typedef {{quantity: number, variants: string[], allowance?: number | null}} Wish */

/** A page without a socket has heard of any change to its sale by then. */
const LONGEST_LAG_MS = 20_000;

/**
 * Whether what the page knows bears a refusal out.
 * @param {unknown} error
 * @param {Sale} sale
 * @param {Wish} wish
 * @returns {boolean | undefined} undefined for a cause that the page cannot see
 */
function causeHolds(error, sale, { quantity, variants, allowance }) {
  const returnable = sale.admission === "LINE" ? sale.unpaid : 0;
  const wanted = sale.variants.filter(({ variant }) => variants.includes(variant.id));
  const free = wanted.length ? Math.max(...wanted.map(({ remaining }) => remaining)) : sale.remaining;
  /** @type {Record<string, boolean | undefined>} */
  const causes = {
    PAUSED: sale.paused,
    NOT_STARTED: statusNow(sale) === "UPCOMING",
    SOLD_OUT: sale.remaining + returnable === 0,
    VARIANT_SOLD_OUT: free === 0,
    NOT_ENOUGH_STOCK: free + returnable < quantity,
    LIMIT_REACHED: typeof allowance === "number" ? allowance < quantity : undefined,
  };
  return error instanceof ApiError ? causes[error.code] : undefined;
}

/**
 * A refusal is brought into view. It goes with its cause, as the sale opens or ends, or with the next choice.
 * One of a pass is left to the pass's own notice.
 * @param {Sale} sale
 * @param {import("./pass.js").Pass} pass
 * @param {() => Wish} wish
 * @returns {import("../shared/parts.js").Part & {show: (error: unknown) => void, clear: () => void}}
 */
export function refusalNotice(sale, pass, wish) {
  const element = h("p", { class: "notice hot", role: "alert" });
  /** @type {{error: unknown, at: number, borneOut: boolean} | undefined} */
  let shown;
  let status = statusNow(sale);

  function clear() {
    shown = undefined;
    setText(element, "");
  }

  return {
    element,
    clear,
    show(error) {
      shown = { error, at: now(), borneOut: false };
      if (hasCode(error, "INVALID_PASS")) pass.check();
      setText(element, explain(error));
      element.scrollIntoView({ block: "nearest" });
    },
    update() {
      const before = status;
      status = statusNow(sale);
      if (!shown) return;
      // The refusal can come before the news of its cause.
      const holds = causeHolds(shown.error, sale, wish());
      if (holds) shown.borneOut = true;
      const isOver = holds === false && (shown.borneOut || now() - shown.at > LONGEST_LAG_MS);
      const isToldAbove = hasCode(shown.error, "INVALID_PASS") && pass.isLacking();
      if (isOver || isToldAbove || (status !== before && (status === "OPEN" || status === "ENDED"))) clear();
    },
  };
}
