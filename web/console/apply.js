// The form of a sale's terms, for a new application and for one that is not approved yet.

import { USER_ERRORS, invalid, mutate } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { field, form } from "../shared/form.js";
import { formatMoney } from "../shared/format.js";
import { keyed } from "../shared/parts.js";
import { emptyState } from "../shared/states.js";
import { typeNumber } from "../shared/typed.js";
import { priceInput, readPrice } from "./amount.js";
import { changeSale, edited, findGoods, ownAmount } from "./model.js";
import { offerFields } from "./offer.js";
import { heading, linkButton, notFound, wholeNumber } from "./parts.js";
import { findWithHistory, saleForm } from "./sale-form.js";
import { warningNotices, warnings } from "./terms.js";
import { windowFields } from "./window.js";
import { t } from "./words.js";
import { keepZone } from "./zone.js";

/** @import { View } from "../shared/shell.js" */
/** @import { OwnGoods, Sale } from "./model.js" */
/** @typedef {(input: Record<string, unknown>, draftId: string) => Promise<string>} Save returns the sale's id */

const ADMISSIONS = /** @type {const} */ (["FIRST_COME", "LINE"]);
const LATE_ENTRIES = /** @type {const} */ (["JOIN_BEHIND", "CLOSE_AT_DRAW"]);
const CAPTCHA_KINDS = /** @type {const} */ (["PICTURE", "PROOF_OF_WORK"]);
const AUDIENCES = /** @type {const} */ (["ANYONE", "PASS_FIRST", "PASS_ONLY"]);

/** @type {View} */
export async function applyView({ id, signal }) {
  const goods = await findGoods(id, signal);
  if (!goods) return notFound();
  const document = `mutation SubmitSale($input: SaleInput!) { submitSale(input: $input) { sale { id } ${USER_ERRORS} } }`;
  /** @type {Save} */
  const save = async (input, idempotencyKey) => (await mutate(document, { input: { goodsId: id, ...input, idempotencyKey } }, { signal })).sale.id;
  return editor(goods, undefined, { draft: draftName(id, goods), save }, signal);
}

/** @type {View} */
export async function editTermsView({ id, signal }) {
  const sale = await findWithHistory(id, signal);
  const goods = sale && (await findGoods(sale.goods.id, signal));
  if (!sale || !goods) return notFound();
  return saleForm(sale, draftName(id, goods), (shown, { draft, start, refused }) => {
    if (shown.review === "APPROVED") return emptyState(t("termsFixed"), t("termsFixedText"), linkButton(t("toSale"), `/sales/${id}`));
    const save = termsSaver(shown, start);
    return editor(goods, shown, { draft, start, save: (input) => save(input).then(() => id, refused) }, signal);
  });
}

/**
 * @param {string} id of the sale, or of the goods for a new one
 * @param {OwnGoods} goods
 */
const draftName = (id, goods) => `terms.${id}.${goods.price.currency}`;

/**
 * Saves what was edited, and resubmits an application that is out of review.
 * @param {Sale} sale
 * @param {{version: number, review: string}} seen
 */
function termsSaver(sale, { version, review }) {
  return async (/** @type {Record<string, unknown>} */ input) => {
    // What depends on an edited term is sent with it.
    const variants = "price" in edited(input, sale) ? undefined : variantsInput(sale);
    const passUntil = input.startsAt === sale.startsAt && input.endsAt === sale.endsAt ? sale.passUntil : undefined;
    const changes = edited(input, { ...sale, variants, passUntil });
    const saved = await changeSale("updateSale", sale, { input: changes, version });
    if (saved.review === "PENDING") return;
    // An edit that changes nothing succeeds at any version, so only the step that this one made counts as seen.
    if (review !== "PENDING" && Object.keys(changes).length && saved.version === version + 1) [sale, version] = [saved, saved.version];
    await changeSale("resubmitSale", sale, { version });
  };
}

/** @param {Sale} sale */
const variantsInput = (sale) => sale.variants.map(({ variant, stock, price }) => ({ variantId: variant.id, stock, price: ownAmount(price, sale.price) ? price : null }));

/**
 * @param {OwnGoods} goods
 * @param {Sale | undefined} sale
 * @param {{draft: string, start?: unknown, save: Save}} editing
 * @param {AbortSignal} signal
 */
function editor(goods, sale, { draft, start, save }, signal) {
  const { currency } = goods.price;
  const times = windowFields(sale);
  const units = offerFields(goods, sale);
  const audience = !sale?.passUntil ? "ANYONE" : sale.membersOnly ? "PASS_ONLY" : "PASS_FIRST";
  const passUntil = times.time("passUntil", audience === "PASS_FIRST" ? sale?.passUntil : null);
  const passField = field(t("passUntil"), passUntil);
  const lateEntries = choices(t("lateEntries"), LATE_ENTRIES, (value) => ({ type: "radio", name: "lateEntries", value, checked: value === (sale?.closesAtDraw ? "CLOSE_AT_DRAW" : "JOIN_BEHIND") }));
  // A number in one currency says nothing about a price in another.
  const hasOldCurrency = sale !== undefined && sale.price.currency !== currency;
  const priceHint = t(hasOldCurrency ? "currencyChanged" : goods.variants.length ? "generalPriceHint" : "salePriceHint", { currency, regular: formatMoney(goods.price) });
  // Three decimals of a minute keep every whole second.
  const minutes = Number(((sale?.payWithinSeconds ?? 300) / 60).toFixed(3));

  /** @param {string} admission a line can be joined before its start */
  function endOfEarlyAccess(admission) {
    const [{ startsAt, endsAt }, until] = [times.read(), times.readTime(passUntil)];
    const first = admission === "LINE" ? now() : Date.parse(startsAt);
    if (Date.parse(until) <= first || until >= endsAt) throw invalid("passUntil", "NO_EARLY_ACCESS");
    return until;
  }

  /**
   * @param {Record<string, string>} values
   * @param {string} draftId
   */
  async function submit(values, draftId) {
    const { startsAt, endsAt } = times.read();
    const input = {
      price: readPrice(values.price, currency),
      stock: units.read().stock,
      variants: units.variantsInput(),
      startsAt,
      endsAt,
      passUntil: values.audience === "PASS_FIRST" ? endOfEarlyAccess(values.admission) : values.audience === "PASS_ONLY" ? endsAt : null,
      perBuyerLimit: values.perBuyerLimit ? Number(values.perBuyerLimit) : null,
      payWithinSeconds: Math.round(Number(values.payWithinSeconds) * 60),
      admission: values.admission,
      closesAtDraw: values.admission === "LINE" && values.lateEntries === "CLOSE_AT_DRAW",
      captchaKinds: CAPTCHA_KINDS.filter((kind) => values[kind]),
    };
    const id = await save(input, draftId).catch(units.renumber);
    keepZone(id, values.zone);
    if (!signal.aborted) location.hash = `/sales/${id}`;
  }

  const chosen = (/** @type {string} */ name) => String(new FormData(fields).get(name));
  const warned = () => warnings(goods, { ...units.read(), ...times.peek(), admission: chosen("admission"), closesAtDraw: chosen("lateEntries") === "CLOSE_AT_DRAW" }, times.zone.value);
  const notices = keyed(h("div", { class: "stack", role: "status" }), warned, () => warningNotices(warned()));
  /** @type {HTMLFormElement} */
  const fields = form(
    {
      label: t(!sale ? "submit" : sale.review === "PENDING" ? "save" : "saveAndResubmit"),
      submit,
      draft,
      start,
      cancel: linkButton(t("cancel"), sale ? `/sales/${sale.id}` : "/goods"),
    },
    field(t("salePrice"), priceInput(hasOldCurrency ? undefined : sale?.price.amount), priceHint),
    units.element,
    times.element,
    h(
      "div",
      { class: "pair" },
      field(t("limit"), wholeNumber("perBuyerLimit", sale ? sale.perBuyerLimit : 1, { min: 1 }), t("limitHint")),
      field(t("minutesToPay"), h("input", { name: "payWithinSeconds", type: "number", onbeforeinput: typeNumber, step: "any", min: 0.01, max: 10_080, value: minutes, required: true }), t("minutesHint")),
    ),
    choices(t("admission"), ADMISSIONS, (value) => ({ type: "radio", name: "admission", value, checked: value === (sale?.admission ?? "FIRST_COME") })),
    lateEntries,
    choices(t("whoMayBuy"), AUDIENCES, (value) => ({ type: "radio", name: "audience", value, checked: value === audience })),
    passField,
    choices(t("captcha"), CAPTCHA_KINDS, (name) => ({ type: "checkbox", name, checked: sale?.captchaKinds.includes(name) })),
    notices.element,
  );

  function update() {
    passField.hidden = passUntil.disabled = chosen("audience") !== "PASS_FIRST";
    lateEntries.hidden = chosen("admission") !== "LINE";
    notices.update();
  }

  fields.addEventListener("input", update);
  update();
  return h(
    "div",
    { class: "narrow stack" },
    h("div", { class: "intro" }, heading(t(sale ? "editTerms" : "apply")), h("p", { class: "muted prose", dir: "auto" }, goods.name)),
    h("div", { class: "card" }, fields),
  );
}

/**
 * @template {Sale["admission"] | Sale["captchaKinds"][number] | (typeof AUDIENCES | typeof LATE_ENTRIES)[number]} Key
 * @param {string} legend
 * @param {readonly Key[]} keys
 * @param {(key: Key) => import("../shared/dom.js").Attributes} attributes of each input
 */
function choices(legend, keys, attributes) {
  const choice = (/** @type {Key} */ key) => h("label", { class: "choice" }, h("input", attributes(key)), h("b", {}, t(key)), h("span", { class: "hint" }, t(`${key}_hint`)));
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "pair" }, keys.map(choice)));
}
