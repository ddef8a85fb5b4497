import { h } from "../shared/dom.js";
import { field, form } from "../shared/form.js";
import { keyed } from "../shared/parts.js";
import { currentUser } from "../shared/session.js";
import { t } from "./words.js";

/** @import { Order } from "../shared/model.js" */

/**
 * The address, or its form. What is half typed stays when the order turns to paid.
 * @param {Order} order
 * @param {(input: Record<string, string>) => Promise<unknown>} save
 * @returns {import("../shared/parts.js").Part}
 */
export function addressCard(order, save) {
  let editing = false;
  const canChange = () => order.status === "UNPAID" || order.status === "PAID";
  const showsForm = () => canChange() && (editing || !order.address);
  const part = keyed(h("div", { class: "slot" }), () => showsForm() || [order.address, canChange()], () => {
    const content = showsForm() ? editor() : order.address && saved(order.address);
    return content && h("section", { class: "card stack" }, h("h2", {}, t("deliveryAddress")), content);
  });

  /** @param {boolean} on */
  function edit(on) {
    editing = on;
    part.update();
  }

  /** @param {NonNullable<Order["address"]>} address */
  function saved({ recipient, phone, address }) {
    return [
      h("div", {}, h("p", { class: "prose" }, h("b", {}, h("bdi", {}, recipient)), ` · ${phone}`), h("p", { class: "prose", dir: "auto" }, address)),
      canChange() && h("div", { class: "actions" }, h("button", { class: "button", onclick: () => edit(true) }, t("changeAddress"))),
    ];
  }

  function editor() {
    const { recipient, phone, address } = order.address ?? { phone: currentUser()?.phone };
    return form(
      {
        label: t("saveAddress"),
        submit: (input) => save(input).then(() => edit(false)),
        actions: order.address && h("button", { type: "button", class: "button", onclick: () => edit(false) }, t("keepAddress")),
      },
      field(t("recipient"), h("input", { name: "recipient", autocomplete: "shipping name", value: recipient, required: true })),
      field(t("phone"), h("input", { name: "phone", type: "tel", autocomplete: "shipping tel", value: phone, required: true }), { invalid: t("phoneInvalid") }),
      field(t("address"), h("textarea", { name: "address", autocomplete: "shipping street-address", rows: 3, required: true }, address)),
    );
  }

  return part;
}
