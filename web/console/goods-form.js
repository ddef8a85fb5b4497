import { USER_ERRORS, mutate } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { findDraft, startOf } from "../shared/draft.js";
import { field, form } from "../shared/form.js";
import { deviceStorage } from "../shared/storage.js";
import { goWithToast } from "../shared/toast.js";
import { priceInput, readPrice } from "./amount.js";
import { edited, findGoods, stockEdit } from "./model.js";
import { MAX_STOCK, currencySelect, heading, linkButton, notFound, stockMoved, wholeNumber } from "./parts.js";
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
  return editor(t("editGoods"), goods, (input, idempotencyKey) => mutate(document, { id, input: { ...input, idempotencyKey } }, { signal }));
}

/**
 * The form is filled from the goods as they were when the typing began. So it sends the same changes, with the same
 * key, however often it is left and opened again.
 * @param {string} title
 * @param {Partial<OwnGoods>} current
 * @param {(input: Record<string, unknown>, draftId: string) => Promise<unknown>} save is given only what was changed
 */
function editor(title, current, save) {
  const draft = `goods.${current.id ?? "new"}`;
  const start = startOf(draft, current);
  const goods = { ...start, unassignedStock: current.unassignedStock, variants: current.variants?.map((variant) => start.variants?.find(({ id }) => id === variant.id) ?? variant) };
  const readonly = Boolean(current.sales?.length) && !isOperator();
  const variants = variantEditor(goods, { current: current.variants ?? [], typed: Object.keys(findDraft(draft)?.values ?? {}), namesFixed: readonly });
  const stockField = field(t("stock"), wholeNumber("stock", goods.stock, { max: Math.max(goods.stock ?? 0, MAX_STOCK) }), stockMoved(goods.stock, current.stock) ?? t("stockHint"));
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
    const input = { name, ...optional, price: regular, ...units, variants: variants.read(regular) };
    await save(edited(input, { ...goods, variants: [] }), draftId).catch(variants.renumber);
    deviceStorage.set("currency", currency);
    goWithToast("/goods", t("saved"));
  }

  const fields = form(
    { label: t("save"), submit, draft, start: goods, cancel: linkButton(t("cancel"), "/goods") },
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
