import { USER_ERRORS, mutate } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { field, form } from "../shared/form.js";
import { deviceStorage } from "../shared/storage.js";
import { goWithToast } from "../shared/toast.js";
import { priceInput, readPrice } from "./amount.js";
import { edited, findGoods, stockEdit } from "./model.js";
import { MAX_STOCK, currencySelect, heading, linkButton, notFound, wholeNumber } from "./parts.js";
import { isOperator } from "./rights.js";
import { variantEditor } from "./variants.js";
import { t } from "./words.js";

/** @import { View } from "../shared/shell.js" */
/** @import { OwnGoods } from "./model.js" */

/** @type {View} */
export function newGoodsView({ signal }) {
  const document = `mutation CreateGoods($input: GoodsInput!) { createGoods(input: $input) { ${USER_ERRORS} } }`;
  return editor(t("addGoods"), {}, (input, idempotencyKey) => mutate(document, { input: { ...input, idempotencyKey } }, { signal }));
}

/** @type {View} */
export async function editGoodsView({ id, signal }) {
  const goods = await findGoods(id, signal);
  if (!goods) return notFound();
  const document = `mutation UpdateGoods($id: ID!, $input: GoodsChanges!) { updateGoods(id: $id, input: $input) { ${USER_ERRORS} } }`;
  return editor(t("editGoods"), goods, (input, idempotencyKey) => mutate(document, { id, input: { ...edited(input, goods), idempotencyKey } }, { signal }));
}

/**
 * @param {string} title
 * @param {Partial<OwnGoods>} goods
 * @param {(input: Record<string, unknown>, draftId: string) => Promise<unknown>} save
 */
function editor(title, goods, save) {
  const readonly = Boolean(goods.sales?.length) && !isOperator();
  const variants = variantEditor(goods, readonly);
  const stockField = field(t("stock"), wholeNumber("stock", goods.stock, { max: Math.max(goods.stock ?? 0, MAX_STOCK) }), t("stockHint"));
  const update = () => (stockField.hidden = variants.isUsed());
  variants.element.addEventListener("input", update);
  update();

  /**
   * @param {Record<string, string>} values
   * @param {string} draftId
   */
  async function submit({ name, title, detail, imageUrl, sku, price, currency, stock }, draftId) {
    const optional = Object.fromEntries(Object.entries({ title, detail, imageUrl, sku }).map(([key, text]) => [key, text.trim() ? text : null]));
    const units = variants.isUsed() ? {} : stockEdit(stock, goods.stock);
    const regular = readPrice(price, currency);
    await save({ name, ...optional, price: regular, ...units, variants: variants.read(regular) }, draftId).catch(variants.renumber);
    deviceStorage.set("currency", currency);
    goWithToast("/goods", t("saved"));
  }

  const fields = form(
    { label: t("save"), submit, draft: `goods.${goods.id ?? "new"}`, cancel: linkButton(t("cancel"), "/goods") },
    readonly && h("p", { class: "notice info" }, t("approvedWithSale")),
    field(t("name"), h("input", { name: "name", value: goods.name, autocomplete: "off", required: true, readonly })),
    h("div", { class: "pair" }, field(t("regularPrice"), priceInput(goods.price?.amount)), field(t("currency"), currencySelect(goods.price?.currency))),
    h("div", { class: "pair" }, field(t("sku"), h("input", { name: "sku", value: goods.sku }), t("optional")), stockField),
    variants.element,
    field(t("subtitle"), h("input", { name: "title", value: goods.title, autocomplete: "off", readonly }), t("optional")),
    field(t("description"), h("textarea", { name: "detail", rows: 5, readonly }, goods.detail), t("descriptionHint")),
    field(t("pictureUrl"), h("input", { name: "imageUrl", inputmode: "url", value: goods.imageUrl, readonly }), t("pictureHint")),
  );
  return h("div", { class: "narrow stack" }, heading(title), h("div", { class: "card" }, fields));
}
