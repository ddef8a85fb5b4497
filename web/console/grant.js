// The scopes that staff and API keys are given, as they are chosen and as they are read.

import { invalid } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { translator } from "../shared/i18n.js";
import { SCOPES, employment, mayRead } from "./rights.js";

/** @import { Grant } from "./rights.js" */

const t = translator({
  scopes: ["Rights", "权限"],
  CATALOG: ["Goods and sales", "商品与活动"],
  CATALOG_hint: ["Goods, applications, running a sale, and its totals.", "管理商品和活动，查看活动数据。"],
  ORDERS: ["Orders", "订单"],
  ORDERS_hint: ["Buyers' addresses, shipping, exports and webhooks.", "查看收货地址、发货、导出和事件推送。"],
  PAYMENTS: ["Payments", "收退款"],
  PAYMENTS_hint: ["Marking paid and refunding. In the console, this needs Orders too.", "确认收款和退款。在管理后台操作还需订单权限。"],
  ENTRANTS: ["Entrants", "报名名单"],
  ENTRANTS_hint: ["Who is in a line, and disqualifying buyers.", "查看报名名单，取消买家资格。"],
  readOnly: ["Read only", "只读"],
  readOnly_hint: ["Sees what is chosen above, and changes nothing.", "可查看以上所选内容，但不能修改。"],
});

/** Offers no more than the person has. */
export function grantFields() {
  /** @type {(name: import("./rights.js").Scope | "readOnly", fixed?: boolean) => HTMLElement} */
  const choice = (name, fixed) =>
    h("label", { class: "choice" }, h("input", { type: "checkbox", name, checked: fixed, disabled: fixed }), h("b", {}, t(name)), h("span", { class: "hint" }, t(`${name}_hint`)));
  return h("fieldset", {}, h("legend", {}, t("scopes")), h("div", { class: "pair" }, SCOPES.filter(mayRead).map((scope) => choice(scope)), choice("readOnly", employment()?.readOnly)));
}

/**
 * @param {Record<string, string>} values of a form that has `grantFields`
 * @returns {Grant}
 */
export function readGrant(values) {
  const scopes = SCOPES.filter((scope) => values[scope]);
  if (!scopes.length) throw invalid("", "NO_SCOPES");
  return { scopes, readOnly: Boolean(values.readOnly || employment()?.readOnly) };
}

/** @param {Grant} grant */
export function grantBadges({ scopes, readOnly }) {
  return h("p", { class: "badges" }, scopes.map((scope) => h("span", { class: "badge" }, t(scope))), readOnly && h("span", { class: "badge info" }, t("readOnly")));
}

/** @param {Grant} grant */
export function grantInFull({ scopes, readOnly }) {
  const names = readOnly ? [...scopes, /** @type {const} */ ("readOnly")] : scopes;
  return names.map((name) => h("div", {}, h("b", {}, t(name)), h("p", { class: "muted small" }, t(`${name}_hint`))));
}
