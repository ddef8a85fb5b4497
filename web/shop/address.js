import { addressFields, takesAddress } from "../shared/address.js";
import { query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { discardDraft, enter, findDraft } from "../shared/draft.js";
import { explain } from "../shared/explain.js";
import { form } from "../shared/form.js";
import { addressLines, keyed } from "../shared/parts.js";
import { currentUser } from "../shared/session.js";
import { t } from "./words.js";

/** @import { Order } from "../shared/model.js" */
/** @import { Address } from "../shared/address.js" */

/**
 * The address, or its form. What is half typed stays, whatever becomes of the order.
 * @param {Order} order
 * @param {(input: Record<string, string>) => Promise<unknown>} save
 * @param {AbortSignal} signal
 * @returns {import("../shared/parts.js").Part & {saveTyped: () => Promise<string | undefined>}}
 */
export function addressCard(order, save, signal) {
  const draft = `address.${order.id}`;
  let editing = findDraft(draft) !== undefined;
  /** @type {ReturnType<typeof addressFields>["controls"] | undefined} */
  let shown;
  const isEdited = () => Object.values(shown ?? {}).some(({ value, defaultValue }) => value !== defaultValue);
  const canChange = () => takesAddress(order);
  const showsForm = () => canChange() && (editing || !order.address);
  const part = keyed(h("div", { class: "slot" }), () => showsForm() || [order.address, canChange()], () => {
    const content = showsForm() ? [editor()] : [order.address && addressLines(order.address), canChange() ? changeButton() : unsaved()];
    return content.some(Boolean) && h("section", { class: "card stack" }, h("h2", {}, t("deliveryAddress")), content);
  });

  /** @param {boolean} on */
  function edit(on) {
    editing = on;
    part.update();
  }

  const changeButton = () => h("div", { class: "actions" }, h("button", { class: "button", onclick: () => edit(true) }, t("changeAddress")));

  function unsaved() {
    const typed = Object.values(findDraft(draft)?.values ?? {}).filter(Boolean).join("\n");
    return typed !== "" && h("div", { class: "notice warn", role: "alert" }, h("p", {}, t(order.shipment ? "shippedBeforeSaved" : "closedBeforeSaved")), h("p", { class: "prose", dir: "auto" }, typed));
  }

  function editor() {
    const { controls, fields } = addressFields(order.address ?? { phone: currentUser()?.phone }, true);
    shown = controls;
    const reminder = h("p", { class: "notice warn", hidden: true }, t("notSavedYet"));
    for (const control of Object.values(controls)) control.addEventListener("input", () => (reminder.hidden = !order.address || !isEdited()));
    const offer = h("div", { class: "slot" });
    if (!order.address) {
      void lastAddress(signal).then((last) => {
        if (!last) return;
        const onclick = () => {
          for (const name of /** @type {const} */ (["recipient", "phone", "address"])) enter(controls[name], last[name]);
          offer.closest("form")?.requestSubmit();
        };
        offer.append(h("div", { class: "notice row spread" }, addressLines(last), h("button", { type: "button", class: "button small", onclick }, t("useLastAddress"))));
      });
    }
    return form(
      {
        label: t("saveAddress"),
        draft,
        submit: (input) => save(input).then(() => edit(false)),
        cancel: order.address && h("button", { type: "button", class: "button", onclick: () => edit(false) }, t("keepAddress")),
      },
      offer,
      fields,
      reminder,
    );
  }

  /**
   * Saves what is in the form. A first address that is half typed can wait, as the shop has no other to send to.
   * @returns {Promise<string | undefined>} why it is not saved
   */
  async function saveTyped() {
    if (!shown || !showsForm() || !isEdited()) return undefined;
    const controls = Object.values(shown);
    if (controls.some(({ value }) => !value.trim())) return order.address ? t("addressIncomplete") : undefined;
    try {
      await save(Object.fromEntries(controls.map(({ name, value }) => [name, value])));
    } catch (error) {
      signal.throwIfAborted();
      return explain(error);
    }
    discardDraft(draft);
    edit(false);
    return undefined;
  }

  return { ...part, saveTyped };
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Address | undefined>} undefined also if it could not be read, as it only saves typing
 */
async function lastAddress(signal) {
  const document = "query LastAddress { myOrders { nodes { address { recipient phone address } } } }";
  /** @type {Order[]} */
  const orders = await query(document, {}, { signal, tries: 1 }).then(({ myOrders }) => myOrders.nodes, () => []);
  return orders.find(({ address }) => address)?.address ?? undefined;
}
