// The orders that are ready to ship, oldest first: one at a time, shared among packers, or from a pasted list.

import { query } from "../shared/api.js";
import { fill, h, setText } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatTime, orderNumber } from "../shared/format.js";
import { goodsOf } from "../shared/model.js";
import { poll } from "../shared/poll.js";
import { emptyState } from "../shared/states.js";
import { tabStorage } from "../shared/storage.js";
import { toast } from "../shared/toast.js";
import { exportFile } from "./export.js";
import { heading, select, table, tableRow } from "./parts.js";
import { PARCEL, shipForm } from "./ship.js";
import { shipListForm } from "./ship-list.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Parcel as Order } from "./ship.js" */

const POLL_MS = 15_000;
const MAX_PACKERS = 6;
const WAITING = `query ToShip { ordersToShip merchantOrders(first: 100, status: [PAID], hasAddress: true, oldestFirst: true) { nodes { ${PARCEL} } } }`;

/** A place such as "2/3" is that of the second of three packers. */
function placeSelect() {
  /** @type {[string, string][]} */
  const places = [["1/1", t("packingAlone")]];
  for (let count = 2; count <= MAX_PACKERS; count++) {
    for (let place = 1; place <= count; place++) places.push([`${place}/${count}`, t("packerOf", { place, count })]);
  }
  return select("packer", places, tabStorage.get("packer"));
}

/**
 * An order's random number decides whose it is, so desks agree without hearing from each other.
 * @param {string} packer
 * @param {Order} order
 */
function isFor(packer, order) {
  const [place, count] = packer.split("/").map(Number);
  return parseInt(orderNumber(order).slice(1), 16) % count === place - 1;
}

/** @type {import("../shared/shell.js").View} */
export async function shippingView({ signal }) {
  /** @type {Order[]} */
  let waiting = [];
  /** @type {Order | undefined} */
  let current;
  /** @type {ReturnType<typeof shipForm> | undefined} */
  let form;
  /** @type {string[]} ids, in the order in which they were put off */
  let skipped = [];
  /** @type {Set<string>} */
  const done = new Set();
  const total = h("p", { class: "muted", role: "status" });
  const desk = h("div", { class: "stack" });
  const packer = placeSelect();
  packer.addEventListener("change", () => {
    tabStorage.set("packer", packer.value);
    showNext();
  });
  const queue = h("div", { class: "slot card small" });

  async function read() {
    const { ordersToShip, merchantOrders } = await query(WAITING, {}, { signal });
    // A read that was under way may list an order that has been shipped since.
    waiting = merchantOrders.nodes.filter((/** @type {Order} */ { id }) => !done.has(id));
    setText(total, t("waitingToShip", { count: ordersToShip }));
    const rows = waiting.map((order) => tableRow(h("code", {}, orderNumber(order)), h("bdi", {}, goodsOf(order)), formatTime(order.createdAt, zoneOf(order.sale.id))));
    fill(queue, rows.length > 0 && table([t("orderNumber"), t("goods"), t("orderedAt")], h("tbody", {}, rows)));
  }

  function showNext() {
    current = waiting.filter((order) => isFor(packer.value, order)).toSorted((a, b) => skipped.indexOf(a.id) - skipped.indexOf(b.id))[0];
    if (!current) return void fill(desk, waiting.length ? emptyState(t("shareShipped"), t("shareShippedText")) : emptyState(t("allShipped"), t("allShippedText")));
    form ??= shipForm({ order: current, signal, shipped, gone: drop, tabShips: true, actions: actionButton(t("skip"), skip) });
    if (!desk.contains(form.element)) fill(desk, h("h2", {}, t("nextParcel")), form.element);
    form.moveTo(current);
  }

  /**
   * The next order comes from what is known, so that a scanner need not wait for the list.
   * @param {Order} order
   */
  function shipped(order) {
    toast(t("shippedToast", { number: orderNumber(order) }));
    drop(order);
    showNext();
  }

  /** @param {Order} order is no longer ready to ship */
  function drop(order) {
    if (order.status !== "HELD") done.add(order.id);
    waiting = waiting.filter(({ id }) => id !== order.id);
    refresh().catch(() => {});
  }

  function skip() {
    const id = current?.id ?? "";
    skipped = [...skipped.filter((other) => other !== id), id];
    showNext();
  }

  /** The order on show stays while someone may be packing it. */
  async function refresh() {
    await read();
    if (!current) showNext();
  }

  await refresh();
  poll(POLL_MS, signal, refresh);
  const pasted = shipListForm(signal, () => read().then(() => waiting.some(({ id }) => id === current?.id) || showNext()));
  // The form can take the focus only once it is on the page.
  setTimeout(() => current && !signal.aborted && form?.moveTo(current));
  const exportButton = actionButton(t("exportToShip"), () => exportFile("orders", { status: "PAID", hasAddress: true }));
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "intro" }, heading(t("toShip"), exportButton), total),
    h("div", { class: "pair wide" }, h("section", { class: "card stack" }, desk, field(t("packers"), packer, t("packersHint"))), pasted.element),
    pasted.report,
    queue,
  );
}
