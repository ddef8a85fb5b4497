// What every table that the server reads needs on a page: a way in from a file, and the report on its rows.

import { ApiError, USER_ERROR, invalid } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { enter } from "../shared/draft.js";
import { explain } from "../shared/explain.js";
import { field } from "../shared/form.js";
import { language, translator } from "../shared/i18n.js";
import { pagedList } from "../shared/states.js";
import { toast } from "../shared/toast.js";
import { table } from "./parts.js";

/** @typedef {{column: string | null, error: ConstructorParameters<typeof ApiError>[0]}} RowProblem */

const t = translator({
  file: ["Or choose a CSV file", "或选择 CSV 文件"],
  row: ["Row", "行"],
  outcome: ["What happens", "处理结果"],
  ignored: ["These columns were not read: {columns}", "以下列未被读取：{columns}"],
});

export const ROW_PROBLEMS = `problems { column error { ${USER_ERROR} } }`;

const MAX_BYTES = 4 << 20;
/** Rows are drawn so many at a time, which keeps a table of thousands quick. */
const PAGE = 100;

/** @param {import("../shared/dom.js").Attributes} attributes */
export const cellsArea = (attributes) => h("textarea", { class: "cells", rows: 8, wrap: "off", spellcheck: "false", ...attributes });

/**
 * The text of a table, unless it is too large to send.
 * @param {HTMLTextAreaElement} cells
 */
export function tableText({ name, value }) {
  if (new Blob([value]).size > MAX_BYTES) throw invalid(name, "TABLE_TOO_LARGE");
  return value;
}

/** @param {HTMLTextAreaElement} cells gets the text of the file that is chosen */
export function fileField(cells) {
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt", oninput: (event) => event.stopPropagation(), onchange });

  async function onchange() {
    const [chosen] = file.files ?? [];
    try {
      if (chosen) enter(cells, await readText(chosen));
    } catch (error) {
      toast(explain(error));
    }
    // The same file can then be chosen again, once it is corrected.
    file.value = "";
  }

  return field(t("file"), file);
}

/**
 * Spreadsheets save text as UTF-8, as UTF-16 with a mark or, on a Chinese system, as GB 18030.
 * @param {File} file
 */
async function readText(file) {
  if (file.size > MAX_BYTES) throw invalid("", "TABLE_TOO_LARGE");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encodings = bytes[0] === 0xff && bytes[1] === 0xfe ? ["utf-16le"] : language === "zh" ? ["utf-8", "gb18030"] : ["utf-8"];
  const text = encodings.map((encoding) => new TextDecoder(encoding).decode(bytes)).find((decoded) => !decoded.includes("\ufffd") && !decoded.includes("\0"));
  if (text === undefined) throw invalid("", "NOT_A_TEXT_FILE");
  return text;
}

/** @param {string[]} columns */
export const ignoredNotice = (columns) => columns.length > 0 && h("p", { class: "notice warn prose" }, t("ignored", { columns: columns.join(", ") }));

/**
 * The rows with a problem come first.
 * @template {{problems: RowProblem[]}} Row
 * @param {Row[]} rows
 * @param {string[]} headings of the columns between a row's number and its outcome
 * @param {(row: Row) => HTMLElement} item
 */
export function rowTable(rows, headings, item) {
  const sorted = [...rows.filter(({ problems }) => problems.length), ...rows.filter(({ problems }) => !problems.length)];
  const body = h("tbody");
  return pagedList({
    async page(after) {
      const end = Number(after) + PAGE;
      return { nodes: sorted.slice(end - PAGE, end), pageInfo: { hasNextPage: end < sorted.length, endCursor: String(end) } };
    },
    item,
    list: body,
    frame: h("div", { class: "wide-table" }, table([t("row"), ...headings, t("outcome")], body)),
    empty: h("div"),
  });
}

/**
 * @param {RowProblem[]} problems
 * @param {(error: ApiError) => string} word
 */
export const problemLines = (problems, word) =>
  problems.map(({ column, error }) => h("p", { class: "error" }, column && h("b", {}, h("bdi", {}, column), ": "), word(new ApiError(error))));
