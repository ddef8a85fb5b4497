// Shipping one order, by a form that a barcode scanner can fill.

import { ApiError, USER_ERRORS, hasCode, invalid, mutate, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { field, form } from "../shared/form.js";
import { orderNumber } from "../shared/format.js";
import { ORDER, goodsOf } from "../shared/model.js";
import { addressLines, copyable, keyed } from "../shared/parts.js";
import { deviceStorage } from "../shared/storage.js";
import { t } from "./words.js";

/** @import { Order } from "../shared/model.js" */

/**
 * @param {Order} order
 * @param {{carrier: string, trackingNumber: string, version?: number}} shipment
 */
export async function shipOrder({ id }, shipment) {
  const document = `mutation Ship($id: ID!, $carrier: String!, $trackingNumber: String!, $version: Int) {
    shipOrder(id: $id, carrier: $carrier, trackingNumber: $trackingNumber, version: $version) { ${USER_ERRORS} } }`;
  await mutate(document, { id, ...shipment });
}

/** @param {NonNullable<Order["shipment"]>} shipment */
export const alreadyShipped = ({ carrier, trackingNumber }) => invalid("", "ALREADY_SHIPPED", { carrier, trackingNumber });

/** @param {string} [value] */
export const carrierInput = (value) => h("input", { name: "carrier", value: value ?? deviceStorage.get("carrier"), required: true });

/**
 * Ships the order as it is shown. If it has changed, the form shows it as it is now, and keeps what was typed.
 * @param {object} options
 * @param {Order} options.order
 * @param {AbortSignal} options.signal
 * @param {(order: Order) => unknown} options.shipped
 * @param {import("../shared/dom.js").Child} [options.actions]
 */
export function shipForm({ order, signal, shipped, actions }) {
  const carrier = carrierInput(order.shipment?.carrier);
  const tracking = h("input", { name: "trackingNumber", value: order.shipment?.trackingNumber, autocomplete: "off", required: true, autofocus: carrier.value !== "" });
  const parcel = keyed(h("div", { class: "parcel", tabindex: -1 }), () => order, () => [
    h("p", { class: "row spread" }, h("b", { class: "prose", dir: "auto" }, `${goodsOf(order)} × ${order.quantity}`), copyable(orderNumber(order))),
    order.address && addressLines(order.address),
  ]);
  let lastNumber = "";
  let typedMeanwhile = false;
  tracking.addEventListener("input", () => (typedMeanwhile = true));
  // Whatever comes of a scan, the next one replaces its text.
  tracking.addEventListener("keydown", ({ key }) => key === "Enter" && tracking.select());

  /** @param {Record<string, string>} values */
  async function submit({ carrier, trackingNumber }) {
    // A scanner that reads one label twice must not ship the next order with it.
    if (trackingNumber === lastNumber) throw invalid("trackingNumber", "TRACKING_REPEATED");
    typedMeanwhile = false;
    await shipOrder(order, { carrier, trackingNumber, version: order.version }).catch(showChange);
    deviceStorage.set("carrier", carrier);
    lastNumber = trackingNumber;
    const missedScan = typedMeanwhile;
    await shipped(order);
    if (!missedScan) return;
    // Someone who scans on without looking would put every further number on the wrong order.
    parcel.element.focus();
    throw invalid("", "SCAN_MISSED");
  }

  /** @param {unknown} error */
  async function showChange(error) {
    if (!hasCode(error, "ORDER_CHANGED", "ORDER_HELD")) throw error;
    const before = order.shipment;
    order = (await query(`query Parcel($id: ID!) { order(id: $id) { ${ORDER} } }`, { id: order.id }, { signal })).order;
    parcel.update();
    // The next scan must not confirm what nobody has read.
    parcel.element.focus();
    if (order.status === "HELD") throw invalid("", "ORDER_HELD");
    if (order.status !== "PAID" && order.status !== "SHIPPED") throw new ApiError({ code: "ORDER_STATUS", values: [{ name: "status", value: order.status }] });
    throw order.shipment && JSON.stringify(order.shipment) !== JSON.stringify(before) ? alreadyShipped(order.shipment) : error;
  }

  parcel.update();
  const label = t(order.shipment ? "editTracking" : "ship");
  return {
    element: form({ label, submit, actions }, parcel.element, field(t("carrier"), carrier), field(t("trackingNumber"), tracking)),
    /** @param {Order} next */
    moveTo(next) {
      order = next;
      parcel.update();
      tracking.value = "";
      tracking.dispatchEvent(new Event("input", { bubbles: true }));
      (carrier.value ? tracking : carrier).focus();
    },
  };
}
