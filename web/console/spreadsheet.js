// Sales from and to a spreadsheet. The server reads and writes the table, so this page only carries its text.

import { USER_ERRORS, invalid, mutate, query } from "../shared/api.js";
import { openDialog } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { discardDraft } from "../shared/draft.js";
import { actionButton, field, form, formButton } from "../shared/form.js";
import { language, translator } from "../shared/i18n.js";
import { deviceStorage } from "../shared/storage.js";
import { goWithToast, toast } from "../shared/toast.js";
import { currencySelect, heading } from "./parts.js";
import { cellsArea, fileField, tableText } from "./pasted-table.js";
import { mayChange } from "./rights.js";
import { SALE_ROW, rowReport } from "./sale-rows.js";
import { zoneSelect } from "./window.js";
import { t as word } from "./words.js";
import { mustAskZone, startOfDay } from "./zone.js";

const t = translator({
  bringIn: ["Apply for many sales", "批量申请秒杀"],
  rows: ["Rows with their header", "表头和数据行"],
  rowsHint: ["Paste up to 5,000 rows. Rows with one SKU and start are one sale, with a row for each variant.", "最多粘贴 5,000 行。SKU 和开始时间相同的行属于同一场活动，每个规格一行。"],
  zoneHint: ["Of the times in the table", "表格中的时间所用的时区"],
  currencyHint: ["Of new goods whose rows name none", "用于未填写币种的新商品"],
  template: ["Template", "模板"],
  check: ["Check the rows", "检查数据"],
  save: ["Save these rows", "保存这些行"],
  saved: ["Saved. New and changed sales are waiting for review.", "已保存，新增和修改的活动正在等待审核。"],
  copyOut: ["Copy sales out", "导出活动"],
  copyOutHint: ["The sales that start on these dates, with all their terms. Leave the dates empty for every sale.", "导出在所选日期内开始的活动及其全部规则，日期留空则导出所有活动。"],
  outZone: ["Write the times in", "导出所用时区"],
  show: ["Show the table", "生成表格"],
  cellsHint: ["Copy this, and paste it into a spreadsheet.", "复制后粘贴到表格软件中。"],
  copy: ["Copy", "复制"],
  copied: ["Copied.", "已复制。"],
});

const DRAFT = "spreadsheet";
const LANGUAGE = language.toUpperCase();
const IMPORT = `mutation ImportSales($input: ImportSalesInput!) { importSales(input: $input) { saved ignoredColumns rows { ${SALE_ROW} } ${USER_ERRORS} } }`;
const TEMPLATE = `query Template { salesTableTemplate(language: ${LANGUAGE}) }`;
const TABLE = `query SalesTable($zone: String!, $from: Time, $to: Time) { salesTable(timeZone: $zone, language: ${LANGUAGE}, startsFrom: $from, startsBefore: $to) }`;

/** @type {import("../shared/shell.js").View} */
export function spreadsheetView({ signal }) {
  return h("div", { class: "stack" }, heading(word("spreadsheet")), mayChange("CATALOG") && importCard(signal), exportCard(signal));
}

/** @param {AbortSignal} signal */
function importCard(signal) {
  const table = cellsArea({ name: "table", required: true });
  const [zone, currency] = [zoneSelect(), currencySelect()];
  const report = h("div", { class: "slot stack" });
  let edits = 0;

  /** @param {boolean} preview */
  async function send(preview) {
    const input = { table: tableText(table), timeZone: zone.value, currency: currency.value, preview };
    const sentAt = edits;
    const answer = await mutate(IMPORT, { input }, { signal });
    if (answer.saved) {
      deviceStorage.set("zone", input.timeZone);
      deviceStorage.set("currency", input.currency);
    }
    // An answer says nothing about rows that were edited while it was on its way.
    if (sentAt !== edits) return false;
    if (answer.saved) {
      discardDraft(DRAFT);
      goWithToast("/?show=pending", t("saved"));
    } else {
      const save = Object.assign(formButton(t("save"), () => send(false)), { className: "button primary" });
      fill(report, await rowReport(answer, input.timeZone, save));
      report.scrollIntoView({ block: "nearest" });
    }
    return false;
  }

  const template = actionButton(t("template"), async () => showCells(t("template"), (await query(TEMPLATE, {}, { signal })).salesTableTemplate));
  const fields = form(
    { label: t("check"), submit: () => send(true), draft: DRAFT, actions: template },
    field(t("rows"), table, t("rowsHint")),
    h("div", { class: "pair" }, fileField(table), field(word("zone"), zone, mustAskZone() ? word("whichZone") : t("zoneHint")), field(word("currency"), currency, t("currencyHint"))),
  );
  fields.append(report);
  fields.addEventListener("input", () => {
    edits++;
    report.replaceChildren();
  });
  return h("section", { class: "card stack" }, h("h2", {}, t("bringIn")), fields);
}

/** @param {AbortSignal} signal */
function exportCard(signal) {
  /** @param {Record<string, string>} values */
  async function submit({ from, to, zone }) {
    if (to && from > to) throw invalid("", "BAD_DATES");
    const { salesTable } = await query(TABLE, { zone, from: from ? startOfDay(from, zone) : null, to: to ? startOfDay(to, zone, 1) : null }, { signal });
    await showCells(t("copyOut"), salesTable);
  }

  const [from, to] = ["from", "to"].map((name) => h("input", { name, type: "date", min: "1971-01-01", max: "9998-12-31" }));
  const dates = h("div", { class: "pair" }, field(word("fromDate"), from), field(word("toDate"), to), field(t("outZone"), zoneSelect()));
  return h("section", { class: "card stack" }, h("h2", {}, t("copyOut")), form({ label: t("show"), submit }, h("p", { class: "hint" }, t("copyOutHint")), dates));
}

/**
 * @param {string} title
 * @param {string} text
 */
function showCells(title, text) {
  const cells = Object.assign(cellsArea({ readonly: true }), { value: text });
  // A page on plain HTTP has no `navigator.clipboard`.
  function copy() {
    cells.select();
    if (document.execCommand("copy")) toast(t("copied"));
  }
  return openDialog(title, () => [field(t("cellsHint"), cells), actionButton(t("copy"), copy, { class: "button primary" })]);
}
