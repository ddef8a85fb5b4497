// Shipping from a pasted table. The server reads it, first for a preview, and reports on each row.

import { USER_ERRORS, mutate } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { discardDraft, enter } from "../shared/draft.js";
import { explain } from "../shared/explain.js";
import { actionButton, field, form, removeRestoredNotice } from "../shared/form.js";
import { orderNumber } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { tabStorage } from "../shared/storage.js";
import { toast } from "../shared/toast.js";
import { tableRow } from "./parts.js";
import { ROW_PROBLEMS, cellsArea, fileField, problemLines, rowTable, tableText } from "./pasted-table.js";
import { carrierInput } from "./ship.js";
import { t as word } from "./words.js";

/**
 * @typedef {object} ShipmentRow
 * @property {number} row
 * @property {"SHIP" | "CORRECT" | "UNCHANGED" | "SKIP" | null} action
 * @property {string | null} orderId
 * @property {string | null} orderNumber
 * @property {string | null} recipient
 * @property {string | null} carrier
 * @property {string | null} trackingNumber
 * @property {import("./pasted-table.js").RowProblem[]} problems
 */

const t = translator({
  title: ["From a list", "批量发货"],
  rows: ["Orders and their parcels", "订单与运单号"],
  rowsHint: [
    "Fill the tracking numbers into the export, and paste it with its header. Or give an order's number and a tracking number on each row. Up to 5,000 rows.",
    "在导出的文件中填好运单号，连同表头一起粘贴；也可每行填写订单编号和运单号。最多 5,000 行。",
  ],
  carrier: ["Sent by", "默认快递公司"],
  carrierHint: ["For rows that name no carrier", "用于未填写快递公司的行"],
  correct: ["Correct orders that are shipped already", "更正已发货订单的物流信息"],
  shareTracking: ["Let different buyers share a number", "允许不同买家共用运单号"],
  check: ["Check the list", "检查列表"],
  save: ["Ship these rows", "为这些行发货"],
  recipient: ["Goes to", "收货人"],
  SHIP: ["Will be shipped", "将发货"],
  CORRECT: ["Will be corrected", "将更正"],
  UNCHANGED: ["Shipped already", "此前已发货"],
  SKIP: ["No tracking number yet", "尚无运单号"],
  preview: ["Nothing is saved yet. Rows: {ship} to ship, {correct} to correct, {faulty} with a problem.", "尚未保存。{ship} 行将发货，{correct} 行将更正，{faulty} 行存在问题。"],
  result: ["{shipped} of {count} shipped. Rows with a problem: {faulty}.", "已发货 {shipped} / {count} 行，{faulty} 行存在问题。"],
  unanswered: ["The last list has had no answer. Check it again to see which rows are shipped.", "上一份列表尚未收到结果，请重新检查以查看哪些行已发货。"],
  changed: ["This order has changed, so its label may have an old address. Export it again, and compare.", "订单已有变动，面单上可能是旧地址。请重新导出并核对。"],
});

/** Names the draft, and what is known of a list whose report nobody has seen. */
const KEPT = "shipList";
const SHIP_ALL = `mutation ShipList($input: ShipOrdersInput!) { shipOrders(input: $input) {
  rows { row action orderId orderNumber recipient carrier trackingNumber ${ROW_PROBLEMS} } ${USER_ERRORS} } }`;

/**
 * A list stays in the field until none of its rows has a problem. Sending it again changes nothing that is saved.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} done
 */
export function shipListForm(signal, done) {
  const cells = cellsArea({ name: "table", rows: 5, required: true });
  const carrier = carrierInput();
  const [correct, shareTracking] = ["correct", "shareTracking"].map((name) => h("input", { type: "checkbox", name, value: "on" }));
  const report = h("section", { class: "slot card stack" });
  let edits = 0;

  async function check() {
    const input = { table: tableText(cells), carrier: carrier.value, correct: correct.checked, shareTracking: shareTracking.checked };
    const sentAt = edits;
    const { rows } = await mutate(SHIP_ALL, { input: { ...input, preview: true } }, { signal });
    const counts = tally(rows);
    const save = counts.ship + counts.correct > 0 && h("div", { class: "actions" }, actionButton(t("save"), () => ship(input), { class: "button primary" }));
    const table = await shipmentTable(rows, false);
    // An answer says nothing about rows that were edited while it was on its way.
    if (sentAt !== edits) return false;
    tabStorage.set(KEPT, null);
    fill(report, summary(t("preview", counts), counts.faulty > 0), save, table).scrollIntoView({ block: "nearest" });
    return false;
  }

  /**
   * The call has no signal, so that it runs on when the page is left.
   * @param {object} input as it was previewed
   */
  async function ship(input) {
    const sentAt = edits;
    tabStorage.set(KEPT, t("unanswered"));
    const { rows } = await mutate(SHIP_ALL, { input });
    const counts = tally(rows);
    const result = t("result", counts);
    tabStorage.set(KEPT, signal.aborted ? result : null);
    if (signal.aborted) return toast(result);
    removeRestoredNotice(fields);
    if (!counts.faulty && sentAt === edits) {
      for (const control of [cells, correct, shareTracking]) enter(control, "");
      discardDraft(KEPT);
    }
    fill(report, summary(result, counts.faulty > 0), await shipmentTable(rows, true));
    await done();
  }

  const fields = form(
    { label: t("check"), submit: check, draft: KEPT },
    field(t("rows"), cells, t("rowsHint")),
    fileField(cells),
    field(t("carrier"), carrier, t("carrierHint")),
    h("label", { class: "choice" }, correct, t("correct")),
    h("label", { class: "choice" }, shareTracking, t("shareTracking")),
  );
  fields.addEventListener("input", () => {
    edits++;
    fill(report);
  });
  const unseen = tabStorage.get(KEPT);
  if (unseen) fill(report, summary(unseen, false));
  return { element: h("section", { class: "card stack" }, h("h2", {}, t("title")), fields), report };
}

/** @param {ShipmentRow[]} rows */
function tally(rows) {
  const having = (/** @type {ShipmentRow["action"]} */ wanted) => rows.filter(({ action }) => action === wanted).length;
  const [ship, correct] = [having("SHIP"), having("CORRECT")];
  return { ship, correct, shipped: ship + correct + having("UNCHANGED"), faulty: having(null), count: rows.length };
}

/**
 * @param {string} text
 * @param {boolean} faulty
 */
const summary = (text, faulty) => h("p", { class: `notice ${faulty ? "hot" : "info"}`, role: "status" }, text);

/**
 * @param {ShipmentRow[]} rows
 * @param {boolean} saved
 */
function shipmentTable(rows, saved) {
  return rowTable(rows, [word("orderNumber"), t("recipient"), word("carrier"), word("trackingNumber")], (row) => {
    const acts = row.action === "SHIP" || row.action === "CORRECT";
    return tableRow(
      row.row,
      h("code", {}, row.orderId ? orderNumber({ id: row.orderId }) : row.orderNumber),
      ...[row.recipient, row.carrier, row.trackingNumber].map((text) => h("bdi", {}, text)),
      [
        row.action && h("span", { class: `badge ${acts ? "good" : ""}` }, saved && acts ? word("SHIPPED") : t(row.action)),
        problemLines(row.problems, (error) => (error.reason === "ORDER_CHANGED" ? t("changed") : explain(error))),
      ],
    );
  });
}
