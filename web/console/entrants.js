// Who has joined a sale's line, and barring buyers from a sale.

import { ApiError, USER_ERRORS, invalid, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { enter } from "../shared/draft.js";
import { field, form } from "../shared/form.js";
import { formatName, formatTime, orderNumber } from "../shared/format.js";
import { keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { emptyState, pagedList } from "../shared/states.js";
import { badge } from "../shared/status.js";
import { toast } from "../shared/toast.js";
import { narrow } from "../shared/typed.js";
import { PAGE_INFO, find } from "./model.js";
import { filtered, heading, notFound, select } from "./parts.js";
import { about, record } from "./records.js";
import { mayChange, mayRead } from "./rights.js";
import { t } from "./words.js";
import { zoneOf } from "./zone.js";

/**
 * @typedef {object} Entrant
 * @property {{id: string, externalId: string | null, nickname: string}} buyer
 * @property {{ticket: string, status: (typeof STATUSES)[number], joinedAt: string, choices: {name: string}[]}} place
 * @property {string | null} variantName
 * @property {import("../shared/model.js").Order["status"] | null} orderStatus
 * @property {string | null} orderNumber
 */

const STATUSES = /** @type {const} */ (["WAITING", "ORDERED", "MISSED", "LEFT", "DISQUALIFIED"]);
const POLL_MS = 5_000;
const MAX_BUYERS = 1000;
const ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const ENTRANTS = `query Entrants($id: ID!, $after: String, $status: [PlaceStatus!], $search: String) { sale(id: $id) { version entrants(after: $after, status: $status, search: $search) {
  nodes { buyer { id externalId nickname } place { ticket status joinedAt choices { name } } variantName orderStatus orderNumber } ${PAGE_INFO} } } }`;
const DISQUALIFY = `mutation Disqualify($id: ID!, $buyerIds: [ID!]!, $reason: String!) { disqualify(saleId: $id, buyerIds: $buyerIds, reason: $reason) { ${USER_ERRORS} } }`;

// Its totals are asked for so that another shop's sale is refused.
const SALE = "query EntrantsOf($id: ID!) { sale(id: $id) { review admission goods { name } entrantTotals { waiting } } }";
const PUBLIC_SALES = `query PublicSales($after: String) { sales(after: $after) { nodes { id startsAt admission goods { name } } ${PAGE_INFO} } }`;

/**
 * The way to the entrants for staff who may not list the shop's own sales.
 * @type {import("../shared/shell.js").View}
 */
export async function chooseSaleView({ signal }) {
  const list = await pagedList({
    page: async (after) => (await query(PUBLIC_SALES, { after }, { signal })).sales,
    item: (/** @type {import("./model.js").Sale} */ { id, goods, startsAt, admission }) =>
      record(h("a", { href: `#/sales/${id}/entrants`, dir: "auto" }, goods.name), about(t(admission), t("startsAt", { time: formatTime(startsAt, zoneOf(id)) })), null),
    list: h("ul", { class: "entries" }),
    empty: emptyState(t("noSales")),
  });
  return h("div", { class: "stack" }, h("div", { class: "intro" }, heading(t("entrants")), h("p", { class: "muted" }, t("chooseSale"))), list);
}

/** @type {import("../shared/shell.js").View} */
export async function entrantsView({ id, params, signal }) {
  const sale = await find(SALE, id, signal);
  if (sale?.review !== "APPROVED") return notFound();
  const ids = h("textarea", { name: "buyerIds", rows: 4, required: true });
  const reason = h("input", { name: "reason", autocomplete: "off", required: true });
  const status = select("status", [["", t("all")], ...STATUSES.map((name) => /** @type {[string, string]} */ ([name, t(`place_${name}`)]))], params.get("status"));
  const search = h("input", { name: "search", type: "search", maxlength: 100, placeholder: t("entrantSearchHint"), value: params.get("search") });
  const list = h("div", { class: "stack" });

  /** @param {Entrant} entrant */
  function row({ buyer, place, variantName, orderStatus, orderNumber: number }) {
    const onclick = () => enter(ids, `${ids.value.trimEnd()}\n${buyer.id}`.trim());
    const about = [formatTime(place.joinedAt, zoneOf(id)), place.choices.map(({ name }) => name).join(" › "), buyer.externalId].filter(Boolean).join(" · ");
    const won = orderStatus && number && h("p", { class: "row small" }, h("a", { href: mayRead("ORDERS") && `#/orders?${new URLSearchParams({ number })}` }, orderNumber({ id: number })), variantName && h("bdi", {}, variantName), badge(orderStatus));
    return [
      h("div", {}, h("p", {}, h("b", {}, h("bdi", {}, formatName(buyer))), " ", h("span", { class: "badge" }, t(`place_${place.status}`))), won, h("p", { class: "muted small" }, about), h("code", {}, buyer.id)),
      place.status !== "DISQUALIFIED" && mayChange("ENTRANTS") && h("button", { class: "button small", onclick }, t("addToList")),
    ];
  }

  /**
   * A row that follows later answers for its page, and goes once the filters leave its entrant out.
   * @param {Entrant} entrant
   */
  function currentRow(entrant) {
    const { element, update } = keyed(h("li", { class: "row spread" }), () => entrant, () => row(entrant));
    update();
    /** @param {Entrant[]} answer */
    function follow(answer) {
      const found = answer.find(({ place }) => place.ticket === entrant.place.ticket);
      element.hidden = !found;
      entrant = found ?? entrant;
      update();
    }
    return { element, follow };
  }

  /** @type {Parameters<typeof filtered>[1]} */
  function read({ status, search }, signal) {
    /** @type {(after: string | null) => Promise<{version: number, entrants: {nodes: Entrant[], pageInfo: any}}>} */
    const readPage = async (after) => (await query(ENTRANTS, { id, after, status: status && [status], search }, { signal })).sale;
    /** @type {{after: string | null, version: number, rows: ReturnType<typeof currentRow>[]}[]} */
    const pages = [];
    poll(POLL_MS, signal, async () => {
      const { version } = (await query("query SaleVersion($id: ID!) { sale(id: $id) { version } }", { id }, { signal })).sale;
      for (const page of pages.filter((page) => page.version < version)) {
        const next = await readPage(page.after);
        page.version = next.version;
        for (const { follow } of page.rows) follow(next.entrants.nodes);
      }
    });
    return pagedList({
      async page(after) {
        const { version, entrants } = await readPage(after);
        const rows = entrants.nodes.map(currentRow);
        pages.push({ after, version, rows });
        return { ...entrants, nodes: rows };
      },
      item: ({ element }) => element,
      list: h("ul", { class: "entries" }),
      empty: emptyState(t(status || search ? "noMatch" : "noEntrants")),
    });
  }

  const isLine = sale.admission === "LINE";
  const showList = () => isLine && fill(list, filtered([field(t("search"), search), field(t("status"), status)], read, signal));

  async function submit() {
    const buyerIds = [...new Set(narrow(ids.value).toLowerCase().split(/[\s,;、"']+/).filter(Boolean))];
    const stray = buyerIds.find((text) => !ID.test(text));
    if (stray) throw invalid("buyerIds", "NOT_A_BUYER", { typed: stray.slice(0, 50) });
    if (!buyerIds.length || buyerIds.length > MAX_BUYERS) throw invalid("buyerIds", buyerIds.length ? "TOO_MANY" : "EMPTY", { max: String(MAX_BUYERS) });
    if (!(await confirmed(t("disqualifyTitle", { count: buyerIds.length }), t("disqualifyText"), t("disqualify")))) return false;
    await mutate(DISQUALIFY, { id, buyerIds, reason: reason.value }, { signal }).catch((error) => {
      const index = error instanceof ApiError && error.field?.match(/^buyerIds\[(\d+)/)?.[1];
      throw index ? invalid("buyerIds", "NOT_A_BUYER", { typed: buyerIds[Number(index)] }) : error;
    });
    ids.value = reason.value = "";
    toast(t("disqualifiedToast", { count: buyerIds.length }));
    showList();
    return true;
  }

  showList();
  if (!isLine && !mayChange("ENTRANTS")) return emptyState(t("noLine"));
  return h(
    "div",
    { class: "narrow stack" },
    h("div", { class: "intro" }, heading(t(isLine ? "entrants" : "disqualifyBuyers")), h("a", { class: "muted prose", href: mayRead("CATALOG") && `#/sales/${id}`, dir: "auto" }, sale.goods.name)),
    mayChange("ENTRANTS") && h("div", { class: "card" }, form({ label: t("disqualify"), submit, draft: `disqualify.${id}` }, field(t("buyerIds"), ids, t("buyerIdsHint")), field(t("reason"), reason))),
    list,
  );
}
