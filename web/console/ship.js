// Shipping one order, by a form that a barcode scanner can fill.

import { ApiError, USER_ERRORS, hasCode, invalid, mutate, query } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { field, form, formButton } from "../shared/form.js";
import { formatTime, orderNumber } from "../shared/format.js";
import { ORDER, goodsOf } from "../shared/model.js";
import { addressLines, copyable, keyed } from "../shared/parts.js";
import { deviceStorage } from "../shared/storage.js";
import { ROW_PROBLEMS } from "./pasted-table.js";
import { ignoreScans, takeScans } from "./scanner.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @typedef {import("../shared/model.js").Order & {history: {kind: string, status: string, at: string}[]}} Parcel */

export const PARCEL = `${ORDER} history { kind status at }`;

const CHECK = `mutation CheckParcel($input: ShipOrdersInput!) { shipOrders(input: $input) { rows { ${ROW_PROBLEMS} } ${USER_ERRORS} } }`;
const SHIP = `mutation Ship($id: ID!, $carrier: String!, $trackingNumber: String!, $version: Int) {
  shipOrder(id: $id, carrier: $carrier, trackingNumber: $trackingNumber, version: $version) { ${USER_ERRORS} } }`;

/**
 * Has the server judge a scan as the row of a list, since only a list is checked for a shared tracking number.
 * @param {Parcel} order
 * @param {string} carrier
 * @param {string} trackingNumber
 */
async function refuseShared({ id, version }, carrier, trackingNumber) {
  const table = `order_id\tversion\ttracking_number\n${id}\t${version}\t"${trackingNumber.replaceAll('"', '""')}"`;
  /** @type {{rows: {problems: import("./pasted-table.js").RowProblem[]}[]}} */
  const { rows } = await mutate(CHECK, { input: { table, carrier, correct: true, preview: true } });
  const shared = rows[0].problems.find(({ error }) => error.reason === "SHARED_TRACKING_NUMBER");
  if (shared) throw new ApiError({ ...shared.error, field: null });
}

/**
 * When the address last changed, if a label could have been printed by then.
 * @param {Parcel} order
 */
function readdressedAt({ shipment, history }) {
  const change = history.filter(({ kind }) => kind === "ADDRESS_CHANGED").slice(1).at(-1);
  return !shipment && change?.status !== "UNPAID" ? change?.at : undefined;
}

/** @param {string} [value] */
export const carrierInput = (value) => h("input", { name: "carrier", value: value ?? deviceStorage.get("carrier") });

/**
 * Ships the order as it is shown. If it has changed, the form shows it as it is now, and keeps what was typed.
 * Only a form that was opened on a shipped order replaces a tracking number.
 * @param {object} options
 * @param {Parcel} options.order
 * @param {AbortSignal} options.signal
 * @param {(order: Parcel) => unknown} options.shipped
 * @param {(order: Parcel) => unknown} [options.gone] is told of an order that turns out not to be ready any more
 * @param {boolean} [options.tabShips]
 * @param {import("../shared/dom.js").Child} [options.actions]
 */
export function shipForm({ order, signal, shipped, gone, tabShips = false, actions }) {
  const corrects = Boolean(order.shipment);
  const carrier = Object.assign(carrierInput(order.shipment?.carrier), { required: true });
  const tracking = h("input", { name: "trackingNumber", value: order.shipment?.trackingNumber, autocomplete: "off", required: true, autofocus: carrier.value !== "" });
  const parcel = keyed(h("div", { class: "parcel", tabindex: -1 }), () => order, () => parcelLines(order));
  const question = h("div", { class: "slot actions" });
  const markUsed = takeScans(tracking, tabShips);
  ignoreScans(parcel.element);
  let lastNumber = "";
  let typedMeanwhile = false;
  /** @type {Parcel | undefined} the state of an order that the packer has been told to read */
  let warnedOf;
  tracking.addEventListener("input", () => {
    typedMeanwhile = true;
    fill(question);
  });

  /**
   * Takes the focus from the scanner, whose next scan must not confirm what nobody has read.
   * @param {unknown} error
   */
  function stop(error) {
    parcel.element.focus();
    return error;
  }

  /** @param {boolean} share confirms that another order has the same number */
  async function ship(share) {
    const [sent, shipment] = [order, { carrier: carrier.value, trackingNumber: tracking.value }];
    markUsed();
    fill(question);
    typedMeanwhile = false;
    if (sent.shipment && !corrects) throw stop(alreadyShipped(sent.shipment));
    if (readdressedAt(sent) && warnedOf !== sent) {
      warnedOf = sent;
      throw stop(invalid("", "LABEL_OUTDATED"));
    }
    try {
      // A scanner that reads one label twice must not ship the next order with it.
      if (!share && shipment.trackingNumber === lastNumber) throw invalid("trackingNumber", "TRACKING_REPEATED");
      if (!share) await refuseShared(sent, shipment.carrier, shipment.trackingNumber);
      await mutate(SHIP, { id: sent.id, version: sent.version, ...shipment });
    } catch (error) {
      if (hasCode(error, "ORDER_CHANGED", "ORDER_HELD") && order === sent) throw stop(await showChange(error));
      if (hasCode(error, "TRACKING_REPEATED", "SHARED_TRACKING_NUMBER") && !typedMeanwhile) fill(question, formButton(t("shareNumber"), () => ship(true)));
      throw hasCode(error, "SHARED_TRACKING_NUMBER") ? stop(error) : error;
    }
    deviceStorage.set("carrier", shipment.carrier);
    lastNumber = shipment.trackingNumber;
    const missedScan = typedMeanwhile;
    await shipped(sent);
    // Someone who scans on without looking would put every further number on the wrong order.
    if (missedScan) throw stop(invalid("", "SCAN_MISSED"));
  }

  /**
   * @param {unknown} error
   * @returns {Promise<unknown>} the refusal that says what has changed
   */
  async function showChange(error) {
    const before = order.shipment;
    warnedOf = order = (await query(`query Parcel($id: ID!) { order(id: $id) { ${PARCEL} } }`, { id: order.id }, { signal })).order;
    parcel.update();
    if (order.status !== "PAID") gone?.(order);
    if (order.status === "HELD") return invalid("", "ORDER_HELD");
    if (order.status !== "PAID" && order.status !== "SHIPPED") return invalid("", "ORDER_STATUS", { status: order.status });
    return order.shipment && JSON.stringify(order.shipment) !== JSON.stringify(before) ? alreadyShipped(order.shipment) : error;
  }

  parcel.update();
  const label = t(corrects ? "editTracking" : "ship");
  return {
    element: form({ label, submit: () => ship(false), actions }, parcel.element, field(t("carrier"), carrier), field(t("trackingNumber"), tracking), question),
    /** @param {Parcel} next */
    moveTo(next) {
      order = next;
      parcel.update();
      tracking.value = "";
      tracking.dispatchEvent(new Event("input", { bubbles: true }));
      (carrier.value ? tracking : carrier).focus();
    },
  };
}

/** @param {NonNullable<Parcel["shipment"]>} shipment */
const alreadyShipped = ({ carrier, trackingNumber }) => invalid("", "ALREADY_SHIPPED", { carrier, trackingNumber });

/** @param {Parcel} order */
function parcelLines(order) {
  const changed = readdressedAt(order);
  return [
    h("p", { class: "row spread" }, h("b", { class: "prose", dir: "auto" }, `${goodsOf(order)} × ${order.quantity}`), copyable(orderNumber(order))),
    order.address && addressLines(order.address),
    changed && h("p", { class: "notice warn" }, t("readdressed", { time: formatTime(changed, zoneOf(order.sale.id)) })),
  ];
}
