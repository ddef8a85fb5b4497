import { onForbidden } from "../shared/api.js";
import { actionButton } from "../shared/form.js";
import { formatName } from "../shared/format.js";
import { poll } from "../shared/poll.js";
import { currentUser } from "../shared/session.js";
import { startApp } from "../shared/shell.js";
import { signIn, signOut } from "../shared/signin.js";
import { emptyState } from "../shared/states.js";
import { deviceStorage } from "../shared/storage.js";
import { applyView, editTermsView } from "./apply.js";
import { chooseSaleView, entrantsView } from "./entrants.js";
import { goodsView } from "./goods.js";
import { editGoodsView, newGoodsView } from "./goods-form.js";
import { invitationView } from "./invitation.js";
import { keysView } from "./keys.js";
import { ordersView } from "./orders.js";
import { linkButton } from "./parts.js";
import { reviewView } from "./review.js";
import { employment, hasAllRights, hasRights, isMerchant, isOperator, mayChange, mayRead, readRights } from "./rights.js";
import { saleView } from "./sale.js";
import { salesView } from "./sales.js";
import { shippingView } from "./shipping.js";
import { slotsView } from "./slots.js";
import { spreadsheetView } from "./spreadsheet.js";
import { leaveButton, ownRightsView, staffView } from "./staff.js";
import { usersView } from "./users.js";
import { webhooksView } from "./webhooks.js";
import { t } from "./words.js";

/** @import { View } from "../shared/shell.js" */
/** @typedef {{view: View, allowed: () => boolean, tab?: string}} Page */

const POLL_MS = 5_000;

/** @type {Record<string, Page>} by path, with the tabs in their order */
const pages = {
  "/": { view: salesView, allowed: () => mayRead("CATALOG"), tab: t("sales") },
  "/sales/:id": { view: saleView, allowed: () => mayRead("CATALOG") },
  "/sales/:id/edit": { view: editTermsView, allowed: () => mayChange("CATALOG") },
  "/sales/:id/entrants": { view: entrantsView, allowed: () => mayRead("ENTRANTS") },
  "/spreadsheet": { view: spreadsheetView, allowed: () => mayRead("CATALOG") },
  "/goods": { view: goodsView, allowed: () => mayRead("CATALOG"), tab: t("goods") },
  "/goods/new": { view: newGoodsView, allowed: () => mayChange("CATALOG") },
  "/goods/:id": { view: editGoodsView, allowed: () => mayChange("CATALOG") },
  "/goods/:id/apply": { view: applyView, allowed: () => mayChange("CATALOG") },
  "/orders": { view: ordersView, allowed: () => mayRead("ORDERS"), tab: t("orders") },
  "/shipping": { view: shippingView, allowed: () => mayChange("ORDERS"), tab: t("toShip") },
  "/entrants": { view: chooseSaleView, allowed: () => mayRead("ENTRANTS") && !mayRead("CATALOG"), tab: t("entrants") },
  "/review": { view: reviewView, allowed: isOperator, tab: t("review") },
  "/review/slots": { view: slotsView, allowed: isOperator },
  "/users": { view: usersView, allowed: isOperator, tab: t("users") },
  "/staff": { view: staffView, allowed: isMerchant, tab: t("staff") },
  "/rights": { view: ownRightsView, allowed: () => hasRights() && !hasAllRights(), tab: t("ownRights") },
  "/keys": { view: keysView, allowed: hasRights, tab: t("apiKeys") },
  "/webhooks": { view: webhooksView, allowed: () => mayRead("ORDERS"), tab: t("webhooks") },
};

/** @returns {[path: string, label: string][]} */
const links = () => Object.entries(pages).flatMap(([path, { tab, allowed }]) => (tab && allowed() ? [/** @type {[string, string]} */ ([path, tab])] : []));

const signInAsStaff = () => signIn({ staff: true });

function switchAccount() {
  signOut();
  return signInAsStaff();
}

/**
 * @param {string} path
 * @param {Page} page
 * @returns {View}
 */
const guarded = (path, { view, allowed }) => async (request) => {
  const user = currentUser();
  if (!user) return emptyState(t("signInTitle"), t("signInText"), actionButton(t("signIn"), signInAsStaff, { class: "button primary" }));
  // The session says what a role may do, but nothing of staff.
  if (!hasAllRights()) {
    await readRights();
    app.drawHeader();
    request.signal.throwIfAborted();
    if (employment()) poll(POLL_MS, request.signal, followRights);
  }
  if (!hasRights()) return turnedAway(user.id);
  deviceStorage.set("hadRights", user.id);
  if (allowed()) return view(request);
  const [[home, label]] = links();
  if (path !== "/") return emptyState(t("notAllowed"), t("notAllowedText"), linkButton(label, home));
  location.replace(`#${home}`);
  return null;
};

/** @param {string} userId */
function turnedAway(userId) {
  const staff = employment();
  if (staff) return emptyState(t("shopClosed"), t("shopClosedText", { shop: formatName(staff.merchant) }), leaveButton(followRights));
  const why = deviceStorage.get("hadRights") === userId ? "rightsEnded" : "notStaff";
  return emptyState(t(why), t(`${why}Text`), actionButton(t("otherAccount"), switchAccount));
}

async function followRights() {
  if (await readRights()) app.show();
}

const app = startApp({
  name: t("console"),
  staff: true,
  routes: { ...Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, guarded(path, page)])), "/invitation/:id": invitationView },
  links,
});
// If the read fails, the refusal that the page shows must do.
onForbidden(() => followRights().catch(() => {}));
