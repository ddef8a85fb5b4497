// The fields of a delivery address, which a buyer fills in, or support for them.

import { h } from "./dom.js";
import { field } from "./form.js";
import { translator } from "./i18n.js";
import { phoneField } from "./phone.js";

/** @import { Order } from "./model.js" */
/** @typedef {NonNullable<Order["address"]>} Address */

const t = translator({ recipient: ["Recipient", "收货人"], phone: ["Phone", "联系电话"], address: ["Address", "详细地址"] });

/** @param {Order} order */
export const takesAddress = ({ status }) => ["UNPAID", "PAID", "HELD"].includes(status);

/**
 * @param {{recipient?: string, phone?: string | null, address?: string}} shown
 * @param {boolean} own whether it is the reader's address, which their browser may fill in
 */
export function addressFields({ recipient, phone, address }, own) {
  const autocomplete = (/** @type {string} */ part) => (own ? `shipping ${part}` : "off");
  const controls = {
    recipient: h("input", { name: "recipient", autocomplete: autocomplete("name"), value: recipient, required: true }),
    phone: h("input", { name: "phone", type: "tel", autocomplete: autocomplete("tel"), value: phone, required: true }),
    address: h("textarea", { name: "address", autocomplete: autocomplete("street-address"), rows: 3, required: true }, address),
  };
  return { controls, fields: [field(t("recipient"), controls.recipient), phoneField(t("phone"), controls.phone), field(t("address"), controls.address)] };
}
