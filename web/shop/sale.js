// One sale, kept current by a subscription and the server's clock.

import { hasCode, query } from "../shared/api.js";
import { everyTick } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { drawProgress } from "../shared/draw.js";
import { formatDuration, formatTime } from "../shared/format.js";
import { SALE, SALE_DETAIL, SALE_STATE, absorb } from "../shared/model.js";
import { facts, keyed, picture } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { subscribe } from "../shared/socket.js";
import { emptyState } from "../shared/states.js";
import { buyPanel } from "./buy.js";
import { linePanel } from "./line.js";
import { countdown, shareSold, toSales } from "./parts.js";
import { passNotice, takePass } from "./pass.js";
import { VARIANT_PRICES, prices } from "./price.js";
import { proofCard } from "./proof.js";
import { renewBeforeStart } from "./renew.js";
import { t } from "./words.js";

/** @import { Sale } from "../shared/model.js" */

const POLL_MS = 10_000;

/** @type {import("../shared/shell.js").View} */
export async function saleView({ id, params, signal }) {
  takePass(id, params);
  const options = { cacheable: true, signal };
  /** @type {{sale: Sale | null}} */
  const { sale } = await query(`query Sale($id: ID!) { sale(id: $id) { ${SALE} ${SALE_DETAIL} ${VARIANT_PRICES} closesAtDraw goods { detail } } }`, { id }, options).catch((error) =>
    hasCode(error, "BAD_USER_INPUT") ? { sale: null } : Promise.reject(error),
  );
  if (!sale) return emptyState(t("noSale"), t("noSaleText"), toSales());

  const pass = passNotice(sale, signal);
  const line = sale.admission === "LINE" ? linePanel(sale, pass, signal) : undefined;
  const draw = line ? [proofCard(sale, line.ticketInDraw)] : [];
  const show = (/** @type {Sale} */ next) => {
    absorb(sale, next);
    // A tab in the background may not tick before the beacon's round is due.
    for (const part of draw) part.update();
  };

  subscribe(`subscription SaleStatus($id: ID!) { saleStatus(saleId: $id) { ${SALE_STATE} ${SALE_DETAIL} } }`, { id }, { signal, next: show });
  poll(POLL_MS, signal, async () => show((await query(`query SaleState($id: ID!) { sale(id: $id) { ${SALE_STATE} ${SALE_DETAIL} } }`, { id }, options)).sale));

  renewBeforeStart(sale, signal);

  const panel = line ?? buyPanel(sale, pass, signal);
  const offer = [prices(sale, panel.chosen), countdown(sale), shareSold(sale), pass, ...(line ? [drawProgress(sale)] : []), panel];
  const terms = keyed(h("dl", { class: "facts" }), () => [sale.startsAt, sale.endsAt], () => termsOf(sale));
  everyTick(() => [...offer, terms, ...draw].forEach((part) => part.update()), signal);

  const { name, title, detail, imageUrl } = sale.goods;
  return h(
    "article",
    { class: "sale" },
    picture(imageUrl),
    h(
      "div",
      { class: "sale-offer stack" },
      h("div", { class: "intro" }, h("h1", { dir: "auto" }, name), title && h("p", { class: "muted prose", dir: "auto" }, title)),
      h("div", { class: "card stack" }, offer.map((part) => part.element)),
      h("section", { class: "card stack" }, h("h2", {}, t("terms")), terms.element),
    ),
    h(
      "div",
      { class: "sale-about stack" },
      detail && h("section", { class: "card stack" }, h("h2", {}, t("about")), h("p", { class: "prose", dir: "auto" }, detail)),
      draw.map((part) => part.element),
    ),
  );
}

/** @param {Sale} sale */
function termsOf(sale) {
  return facts(
    [t("starts"), formatTime(sale.startsAt)],
    [t("entries"), sale.closesAtDraw && t("closeAtStart")],
    [t("ends"), formatTime(sale.endsAt)],
    [t("limit"), sale.perBuyerLimit ? t("perBuyer", { count: sale.perBuyerLimit }) : t("noLimit")],
    [t("timeToPay"), formatDuration(sale.payWithinSeconds)],
  );
}
