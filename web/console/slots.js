// The review queue as a table for each slot: the applications that share a start.

import { ApiError, USER_ERRORS, hasCode, mutate, query } from "../shared/api.js";
import { fill, h, setText } from "../shared/dom.js";
import { explain } from "../shared/explain.js";
import { actionButton } from "../shared/form.js";
import { formatName, formatTime } from "../shared/format.js";
import { locale, translator } from "../shared/i18n.js";
import { emptyState, pagedList } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { OWN_SALE, PAGE_INFO, findSale } from "./model.js";
import { count, heading, linkButton, table, tableRow } from "./parts.js";
import { about } from "./records.js";
import { insteadOf, pricesOf, reviewedGoods, terms, warnings } from "./terms.js";
import { t as word } from "./words.js";
import { zoneOf } from "./zone.js";

/** @import { Sale } from "./model.js" */

const t = translator({
  oneByOne: ["One by one", "逐个审核"],
  chooseAll: ["Choose all", "全选"],
  choose: ["Choose {name}", "选择 {name}"],
  discount: ["Discount", "降幅"],
  deepest: ["Deepest", "降幅最大"],
  deepestOfVariants: ["The deepest of {count} variants", "{count} 个规格中降幅最大的"],
  result: ["Result", "结果"],
  approveChosen: ["Approve the chosen", "通过所选申请"],
  progress: ["{chosen} chosen, {approved} of {count} approved", "已选 {chosen} 个，已通过 {approved} / {count} 个"],
});

/** So many applications fit the cost of one query, and are approved well within one call's time. */
const BATCH = 50;
/** A larger slot goes on in a further table. */
const MAX_ROWS = 500;
/** The share of a slot that is marked as its deepest discounts. */
const DEEPEST = 0.1;
const QUEUE = `query SlotQueue($after: String) { reviewQueue(first: ${BATCH}, after: $after) { nodes { ${OWN_SALE} } ${PAGE_INFO} } }`;
const APPROVE = `mutation ApproveSales($sales: [ReviewedSaleInput!]!) { approveSales(sales: $sales) { results { ${USER_ERRORS} } ${USER_ERRORS} } }`;

/**
 * Nothing is polled, so a row stays the version that the operator has read.
 * @type {import("../shared/shell.js").View}
 */
export async function slotsView({ signal }) {
  /** @type {Sale[]} read, and not shown yet */
  let ahead = [];
  let pageInfo = { hasNextPage: true, endCursor: null };

  /** Reads on until the next slot is whole, and returns every whole one. */
  async function page() {
    while (pageInfo.hasNextPage && ahead.length < MAX_ROWS && ahead[0]?.startsAt === ahead.at(-1)?.startsAt) {
      const { reviewQueue } = await query(QUEUE, { after: pageInfo.endCursor }, { signal });
      ahead.push(...reviewQueue.nodes);
      pageInfo = reviewQueue.pageInfo;
    }
    const slots = [...new Set(ahead.map(({ startsAt }) => startsAt))].map((start) => ahead.filter(({ startsAt }) => startsAt === start));
    ahead = (pageInfo.hasNextPage && slots.length > 1 && slots.pop()) || [];
    return { nodes: slots, pageInfo };
  }

  const list = await pagedList({ page, item: (sales) => slotTable(sales, signal), list: h("div", { class: "stack" }), empty: emptyState(word("queueEmpty"), word("queueEmptyText")) });
  return h("div", { class: "stack" }, heading(word("reviewQueue"), linkButton(t("oneByOne"), "/review")), list);
}

/**
 * The prices of the variant with the deepest discount.
 * @param {Sale} sale
 */
function deepestOf(sale) {
  const offered = pricesOf(sale).map(({ price, regular }) => ({ price, regular, off: price.currency === regular.currency ? 1 - Number(price.amount) / Number(regular.amount) || 0 : 0 }));
  return offered.reduce((deepest, next) => (next.off > deepest.off ? next : deepest));
}

/**
 * @param {Sale[]} sales
 * @param {AbortSignal} signal
 */
function slotTable(sales, signal) {
  const sorted = sales.map((sale) => ({ sale, off: deepestOf(sale).off })).sort((a, b) => b.off - a.off);
  const [marked, shallowest] = [sorted[Math.ceil(sorted.length * DEEPEST) - 1].off, sorted[sorted.length - 1].off];
  const rows = sorted.map(({ sale }) => slotRow(sale, (off) => off >= marked && off > shallowest, signal));
  const open = () => rows.filter(({ box }) => !box.disabled);
  const chosen = () => open().filter(({ box }) => box.checked);
  const all = h("input", { type: "checkbox", "aria-label": t("chooseAll"), onchange: () => open().forEach(({ box }) => (box.checked = all.checked)) });
  const progress = h("p", { class: "muted small", role: "status" });

  function update() {
    const approved = rows.filter(({ sale }) => sale.review === "APPROVED").length;
    setText(progress, t("progress", { chosen: chosen().length, approved, count: rows.length }));
    all.checked = chosen().length > 0 && chosen().length === open().length;
    button.disabled = !chosen().length;
  }

  async function approve() {
    for (const waiting = chosen(); waiting.length; update()) {
      const batch = waiting.splice(0, BATCH);
      const { results } = await mutate(APPROVE, { sales: batch.map(({ sale: { id, version } }) => ({ id, version })) }, { signal });
      await Promise.all(batch.map((row, i) => row.settle(results[i].userErrors[0])));
    }
  }

  const button = actionButton(t("approveChosen"), approve, { class: "button primary" });
  const headings = [all, word("goods"), word("salePrice"), t("discount"), word("units"), word("ends"), t("result")];
  update();
  return h(
    "section",
    { class: "card stack", onchange: update },
    h("h2", {}, formatTime(sales[0].startsAt, zoneOf())),
    h("div", { class: "wide-table" }, table(headings, h("tbody", {}, rows.map(({ element }) => element)))),
    h("div", { class: "actions" }, button, progress),
  );
}

/**
 * @param {Sale} sale is kept as the row shows it
 * @param {(off: number) => boolean} isDeepest
 * @param {AbortSignal} signal
 */
function slotRow(sale, isDeepest, signal) {
  const box = h("input", { type: "checkbox", "aria-label": t("choose", { name: sale.goods.name }) });
  const element = h("tr");

  /** @param {ApiError} [refusal] */
  function draw(refusal) {
    const prices = deepestOf(sale);
    const whole = h("div", { class: "stack" });
    const texts = sale.review === "PENDING" ? warnings(sale.goods, sale, zoneOf()) : [];
    box.checked = false;
    box.disabled = sale.review !== "PENDING";
    const cells = tableRow(
      box,
      [
        h("details", { ontoggle: () => fill(whole, reviewedGoods(sale), terms(sale)) }, h("summary", {}, h("b", {}, h("bdi", {}, sale.goods.name))), whole),
        about(formatName(sale.merchant), word(sale.admission), sale.passUntil && word(sale.membersOnly ? "PASS_ONLY" : "PASS_FIRST")),
      ],
      [insteadOf(prices), sale.variants.length > 1 && about(t("deepestOfVariants", { count: sale.variants.length }))],
      [prices.off.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 }), " ", isDeepest(prices.off) && h("span", { class: "badge hot" }, t("deepest"))],
      count(sale.stock),
      formatTime(sale.endsAt, zoneOf()),
      [badge(sale.review), refusal ? h("p", { class: "error" }, explain(refusal)) : texts.map((text) => about(text))],
    );
    fill(element, ...cells.children);
  }

  /**
   * An application that has changed is shown as it is now, and must be chosen again.
   * @param {ConstructorParameters<typeof ApiError>[0]} [error]
   */
  async function settle(error) {
    const refusal = error && new ApiError(error);
    if (!refusal) sale.review = "APPROVED";
    try {
      if (hasCode(refusal, "INVALID_STATE")) Object.assign(sale, await findSale(sale.id, signal));
    } finally {
      draw(refusal);
    }
  }

  draw();
  return { sale, box, element, settle };
}
