import { ApiError } from "./api.js";
import { language, translator } from "./i18n.js";

/** @satisfies {Record<string, [string, string]>} */
const reasons = {
  NETWORK: ["We could not reach the shop. Check your connection and try again.", "无法连接，请检查网络后重试。"],
  OUTCOME_UNKNOWN: ["No clear answer came. It may have been saved, so look at the list before you send it again.", "未收到明确结果，可能已经保存。请先查看列表，再决定是否重新提交。"],
  BUSY: ["The shop is very busy. Please try again in a moment.", "当前人数较多，请稍后重试。"],
  RATE_LIMITED: ["Too many tries. Please wait {seconds} s.", "操作过于频繁，请 {seconds} 秒后再试。"],
  UNAVAILABLE: ["The shop is unavailable for a moment. Please try again.", "服务暂时不可用，请稍后重试。"],
  INTERNAL: ["Something went wrong on our side. Please try again.", "系统出错了，请稍后重试。"],
  UNAUTHENTICATED: ["Please sign in to continue.", "请先登录。"],
  FORBIDDEN: ["Your account may not do this.", "当前账号无权进行此操作。"],
  NOT_FOUND: ["We could not find this.", "没有找到相关内容。"],
  PHONE_TAKEN: ["This number already has an account. Sign in instead.", "该手机号已注册，请直接登录。"],
  INVALID_CREDENTIALS: ["The number or the password is wrong.", "手机号或密码错误。"],
  ACCOUNT_SUSPENDED: ["This account is suspended.", "该账号已被停用。"],
  NOT_STARTED: ["The sale has not started yet.", "活动尚未开始。"],
  PAUSED: ["The sale is paused.", "活动已暂停。"],
  ENDED: ["The sale has ended.", "活动已结束。"],
  SOLD_OUT: ["Every unit is taken.", "已被抢光。"],
  NOT_ENOUGH_STOCK: ["There are not that many left.", "剩余库存不足。"],
  LIMIT_REACHED: ["That would take you past the limit per buyer.", "已超出每人限购数量。"],
  INVALID_PATH: ["That try did not go through. Please try again.", "本次抢购未成功，请重试。"],
  PATH_EXPIRED: ["That try took too long. Please try again.", "本次抢购已超时，请重试。"],
  INTERRUPTED: ["That try was interrupted and made no order. Please try again.", "本次抢购中断，未生成订单，请重试。"],
  ORDER_RELEASED: ["This order was cancelled or has expired.", "订单已取消或已超时。"],
  REGISTRATION_CLOSED: ["This shop is not taking new accounts here.", "本店暂不开放注册。"],
  NEEDS_HTTPS: ["This sale's check needs a secure connection. Open the shop with https://.", "本场活动的安全验证需要 HTTPS 连接。"],
  CAPTCHA_EXPIRED: ["That check has expired. Please try again.", "验证已过期，请重试。"],
  CAPTCHA_USED: ["That check has expired. Please try again.", "验证已过期，请重试。"],
  CAPTCHA_WRONG: ["That was not the answer. Here is another sum.", "答案不正确，已为你换了一题。"],
  TIME_SKIPPED: ["The clocks of this zone skip that time. Choose another.", "该时区因夏令时跳过了这个时间，请另选。"],
  TIME_REPEATED: ["The clocks of this zone show that time twice. Choose another, or enter the times in UTC.", "该时区因夏令时会两次出现这个时间，请另选或改用 UTC。"],
};

const t = translator({
  ...reasons,
  INVALID_INPUT: ["Please check what you entered.", "填写有误，请检查。"],
  INVALID_STATE: ["This can no longer be done.", "当前状态下无法进行此操作。"],
  detail: ["{message}", "{reason}（{message}）"],
});

/**
 * Puts a failure into the reader's words. Where the code alone says too little, the server's English is shown.
 * @param {unknown} error
 * @param {string} [label] stands in for the API's name of the field at fault
 */
export function explain(error, label) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return t("INTERNAL");
  }
  if (error.code in reasons) {
    return t(/** @type {keyof typeof reasons} */ (error.code), { seconds: Math.ceil((error.retryAfterMs ?? 1000) / 1000) });
  }
  const named = label && error.field && error.message.startsWith(error.field) ? label + error.message.slice(error.field.length).replace(/^:/, "") : error.message;
  const message = language === "en" ? named.replace(/^./, (first) => first.toUpperCase()) : named;
  return t("detail", { message, reason: t(error.code === "INVALID_STATE" ? "INVALID_STATE" : "INVALID_INPUT") });
}
