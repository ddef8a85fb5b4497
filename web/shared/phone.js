// The field of a phone number.

import { callingCode } from "./brand.js";
import { field } from "./form.js";
import { translator } from "./i18n.js";

const t = translator({
  countryCode: ["Country code +{code}. For another country, start with + and its code.", "国家代码 +{code}。其他国家或地区的号码请以“+”和代码开头。"],
});

/**
 * It names the country code that the server supplies, so that nobody takes it for their own.
 * @param {string} label
 * @param {HTMLInputElement} control
 */
export const phoneField = (label, control) => field(label, control, t("countryCode", { code: callingCode }));
