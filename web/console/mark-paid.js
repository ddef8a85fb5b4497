// Why an order did not take money that was paid elsewhere.

import { ApiError, hasCode } from "../shared/api.js";
import { translator } from "../shared/i18n.js";

const words = /** @satisfies {Record<string, [string, string]>} */ ({
  SETTLED: ["The order has expired, and its sale is settled.", "订单已超时，且活动已结算。"],
  BUYER_SUSPENDED: ["The order has expired, and its buyer's account is suspended or deleted.", "订单已超时，且买家账号已停用或注销。"],
  BUYER_BARRED: ["The order has expired, and its buyer is barred.", "订单已超时，且买家已被取消资格。"],
  UNITS_TAKEN: ["The order has expired, and its units are no longer free.", "订单已超时，且已无可售库存。"],
  OVER_LIMIT: ["The order has expired, and would take its buyer past the limit.", "订单已超时，恢复后买家将超出限购数量。"],
  OTHER_TURN: ["The order has expired, and its buyer has had another turn.", "订单已超时，且买家已再次中签。"],
  WAITED_FOR: ["The order has expired, and someone in the line is waiting for its units.", "订单已超时，且队列中有人在等待这些商品。"],
  closed: ["The order is closed and cannot have its units again.", "订单已关闭且无法恢复库存。"],
  paid: ["The order had been paid already. Check that this is a second payment.", "订单此前已付款，请确认这是重复付款。"],
});
const t = translator(words);

/**
 * Turns a refusal of `markOrderPaid` into one that gives the cause and says what to do with the money.
 * @param {unknown} error
 * @returns {never}
 */
export function moneyNotTaken(error) {
  if (!(error instanceof ApiError) || !hasCode(error, "ORDER_RELEASED", "ORDER_STATUS")) throw error;
  const cause = error.values.find(({ name }) => name === "cause")?.value ?? "";
  const why = t(cause in words ? /** @type {keyof typeof words} */ (cause) : error.code === "ORDER_RELEASED" ? "closed" : "paid");
  throw new ApiError({ code: "MONEY_NOT_TAKEN", values: [{ name: "why", value: why }] });
}
