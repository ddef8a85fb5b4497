// The form of a sale's terms, for a new application and for one that is not approved yet.

import { USER_ERRORS, mutate } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { field, form } from "../shared/form.js";
import { formatMoney } from "../shared/format.js";
import { emptyState } from "../shared/states.js";
import { findGoods, stockOf } from "./goods.js";
import { OWN_SALE, changeSale, edited, find } from "./model.js";
import { heading, linkButton, notFound, priceInput, wholeNumber } from "./parts.js";
import { windowFields } from "./window.js";
import { t } from "./words.js";

/** @import { View } from "../shared/shell.js" */
/** @import { Goods, Sale } from "./model.js" */

const ADMISSIONS = /** @type {const} */ (["FIRST_COME", "LINE"]);
const CAPTCHA_KINDS = /** @type {const} */ (["PICTURE", "PROOF_OF_WORK"]);

/** @type {View} */
export async function applyView({ id, signal }) {
  const goods = await findGoods(id, signal);
  if (!goods) return notFound();
  return editor(goods, undefined, async (input) => {
    const document = `mutation SubmitSale($input: SaleInput!) { submitSale(input: $input) { sale { id } ${USER_ERRORS} } }`;
    const { sale } = await mutate(document, { input: { goodsId: id, ...input } }, { once: true, signal });
    location.hash = `/sales/${sale.id}`;
  });
}

/** @type {View} */
export async function editTermsView({ id, signal }) {
  /** @type {Sale | null} */
  const sale = await find(`query Terms($id: ID!) { sale(id: $id) { ${OWN_SALE} } }`, id, signal);
  if (!sale) return notFound();
  if (sale.review === "APPROVED") return emptyState(t("termsFixed"), t("termsFixedText"), linkButton(t("toSale"), `/sales/${id}`));
  return editor(sale.goods, sale, async (input) => {
    await changeSale("updateSale", sale, { input: edited(input, sale) });
    if (sale.review !== "PENDING") await changeSale("resubmitSale", sale);
    if (!signal.aborted) location.hash = `/sales/${id}`;
  });
}

/**
 * @param {Goods} goods
 * @param {Sale | undefined} sale
 * @param {(input: Record<string, unknown>) => Promise<void>} save
 */
function editor(goods, sale, save) {
  const { currency } = goods.price;
  const times = windowFields(sale);

  /** @param {Record<string, string>} values */
  const submit = (values) =>
    save({
      price: { amount: values.price, currency },
      stock: Number(values.stock),
      ...times.read(),
      perBuyerLimit: values.perBuyerLimit ? Number(values.perBuyerLimit) : null,
      payWithinSeconds: Math.round(Number(values.payWithinSeconds) * 60),
      admission: values.admission,
      captchaKinds: CAPTCHA_KINDS.filter((kind) => values[kind]),
    });

  // Three decimals of a minute keep every whole second.
  const minutes = Number(((sale?.payWithinSeconds ?? 300) / 60).toFixed(3));
  const fields = form(
    {
      label: t(!sale ? "submit" : sale.review === "PENDING" ? "save" : "saveAndResubmit"),
      submit,
      actions: linkButton(t("cancel"), sale ? `/sales/${sale.id}` : "/goods"),
    },
    h(
      "div",
      { class: "pair" },
      field(t("salePrice"), priceInput(sale?.price.amount), { hint: t("salePriceHint", { currency, regular: formatMoney(goods.price) }) }),
      field(t("units"), wholeNumber("stock", sale?.stock, { min: 1, required: true }), { hint: stockOf(goods) }),
    ),
    times.element,
    h(
      "div",
      { class: "pair" },
      field(t("limit"), wholeNumber("perBuyerLimit", sale ? sale.perBuyerLimit : 1, { min: 1 }), { hint: t("limitHint") }),
      field(t("minutesToPay"), h("input", { name: "payWithinSeconds", type: "number", step: "any", min: 0, max: 10_080, value: minutes, required: true }), {
        hint: t("minutesHint"),
        invalid: t("minutesInvalid"),
      }),
    ),
    choices(t("admission"), ADMISSIONS, (value) => ({ type: "radio", name: "admission", value, checked: value === (sale?.admission ?? "FIRST_COME") })),
    choices(t("captcha"), CAPTCHA_KINDS, (name) => ({ type: "checkbox", name, checked: sale?.captchaKinds.includes(name) })),
  );
  return h(
    "div",
    { class: "narrow stack" },
    h("div", { class: "intro" }, heading(t(sale ? "editTerms" : "apply")), h("p", { class: "muted prose", dir: "auto" }, goods.name)),
    h("div", { class: "card" }, fields),
  );
}

/**
 * @template {Sale["admission"] | Sale["captchaKinds"][number]} Key
 * @param {string} legend
 * @param {readonly Key[]} keys
 * @param {(key: Key) => import("../shared/dom.js").Attributes} attributes of each input
 */
function choices(legend, keys, attributes) {
  const choice = (/** @type {Key} */ key) => h("label", { class: "choice" }, h("input", attributes(key)), h("b", {}, t(key)), h("span", { class: "hint" }, t(`${key}_hint`)));
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "pair" }, keys.map(choice)));
}
