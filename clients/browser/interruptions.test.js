// Leaving a page, losing the network, changing the language and a session's end cost no text and buy nothing unasked.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, inDialog, intercept, isGone, link, replyTo, shownId, signIn, won } from "./steps.js";

const shop = useShop();

const endSession = (buyer) => shop.call(buyer, "mutation { logout { endedSessions } }");

async function openFromList(t, name, terms, options) {
  await shop.newSale({ goods: { name }, ...terms });
  const page = await shop.open(t, "/", options);
  await link(page, name).click();
  return page;
}

async function typeAddress(page) {
  await page.getByLabel("Recipient").fill("Front desk");
  await page.getByLabel("Address").fill("7 Typed Lane");
}

test("the sign-in and the captcha close with their page, and nothing is ordered", async (t) => {
  const buyer = await shop.newBuyer();
  const guest = await openFromList(t, "Left teapot");
  const guarded = await openFromList(t, "Guarded teapot", { captchaKinds: ["PICTURE", "PROOF_OF_WORK"] }, { as: buyer });
  for (const page of [guest, guarded]) {
    await button(page, "Buy now").click();
    await page.getByRole("dialog").waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: "Flash sales" }).waitFor();
    assert.equal(await page.getByRole("dialog").count(), 0);
  }
  await button(guest, "Sign in").click();
  await signIn(guest, buyer.user.phone);
  await link(guest, "My orders").click();
  await guest.getByRole("heading", { name: "No orders yet" }).waitFor();
});

test("a purchase that was given up when the network dropped is not made by opening the sale again", async (t) => {
  const { page, buyer, id } = await shop.openSale(t, {}, { expected: /ERR_INTERNET_DISCONNECTED/ });
  await intercept(page, "Purchase", (route) => route.abort("internetdisconnected"));
  await button(page, "Buy now").click();
  await page.getByText("No answer yet.").waitFor();
  const later = await page.context().newPage();
  await page.close();
  await later.goto(`/#/sales/${id}`);
  await later.getByText("Your last try was cut off").waitFor();
  assert.deepEqual(await shop.ordersOf(buyer), []);
  await button(later, "Buy now").click();
  await won(later);
  assert.deepEqual(await shop.ordersOf(buyer), [shownId(later)]);
});

test("signing out works offline, and reaches the server when the network is back", async (t) => {
  const buyer = await shop.newBuyer();
  const page = await shop.open(t, "/#/orders", { as: buyer, expected: /ERR_INTERNET_DISCONNECTED/ });
  await page.getByRole("heading", { name: "No orders yet" }).waitFor();
  await page.context().setOffline(true);
  await button(page, "Sign out").click();
  await page.getByRole("heading", { name: "Sign in to see your orders" }).waitFor();
  const stored = await page.evaluate("JSON.stringify([localStorage, sessionStorage])");
  assert(!stored.includes(buyer.accessToken) && !stored.includes(buyer.refreshToken));
  await Promise.all([replyTo(page, "SignOut"), page.context().setOffline(false)]);
  await assert.rejects(shop.ordersOf(buyer), /UNAUTHENTICATED/);
});

test("a half-typed address outlives Pay now, and is offered for the next order once it is saved", async (t) => {
  const { page } = await shop.openSale(t);
  await button(page, "Buy now").click();
  await typeAddress(page);
  await page.getByLabel("Recipient").clear();
  await button(page, "Pay now").click();
  await page.getByText(/Time left to pay:\s+\d/).waitFor();
  await page.getByRole("button", { name: /^Pay CNY/ }).click();
  await link(page, "Back to the shop").click();
  await page.getByLabel("Recipient").fill("Front desk");
  await button(page, "Save address").click();
  await button(page, "Change address").waitFor();

  await page.goto(`/#/sales/${await shop.newSale()}`);
  await button(page, "Buy now").click();
  await button(page, "Send it here again").click();
  await button(page, "Change address").waitFor();
  assert.equal((await shop.readOrder(shownId(page), "address { address }")).address.address, "7 Typed Lane");
});

test("an address that is being changed when the order ships stays on the page, and is said to be too late", async (t) => {
  const buyer = await shop.newBuyer();
  const id = await shop.newOrder(await shop.newSale(), buyer);
  await shop.markPaid(id);
  await shop.setAddress(id);
  const page = await shop.open(t, `/#/orders/${id}`, { as: buyer });
  await button(page, "Change address").click();
  await typeAddress(page);
  await shop.act("shipOrder", id, `carrier: "Post", trackingNumber: "1"`);
  await page.getByRole("alert").filter({ hasText: "shipped before you saved" }).getByText("7 Typed Lane").waitFor();
});

test("a form keeps its text through a change of language and the end of the session, and forgets it on Cancel", async (t) => {
  const merchant = await shop.login("+8613800138001");
  const page = await shop.openConsole(t, "/goods/new", { as: merchant });
  await page.getByLabel("Name", { exact: true }).fill("Kept teapot");
  await page.getByLabel("Regular price").fill("12");
  await page.getByLabel("Variant 1").fill("Red");
  await page.getByLabel("Variant 2").fill("Blue");
  await button(page, "中文").click();
  assert.equal(await page.getByLabel("规格 2").inputValue(), "Blue");
  await button(page, "English").click();
  await button(page, "Save").waitFor();
  await endSession(merchant);
  await button(page, "Save").click();
  await page.getByText("Your session has ended.").waitFor();
  await signIn(page, merchant.user.phone);
  await page.getByRole("heading", { name: "Kept teapot" }).waitFor();

  for (let visit = 0; visit < 2; visit++) {
    await link(page, "Add goods").click();
    assert.equal(await page.getByLabel("Name", { exact: true }).inputValue(), "");
    await page.getByLabel("Name", { exact: true }).fill("Given up");
    await link(page, "Cancel").click();
  }
});

test("a purchase carries on with its quantity after the buyer has signed in again", async (t) => {
  const { page, buyer } = await shop.openSale(t, { perBuyerLimit: 3 }, { prepare: (page) => page.routeWebSocket("/graphql", () => {}) });
  await page.getByLabel("Quantity").fill("3");
  await endSession(buyer);
  await button(page, "Buy now").click();
  await page.getByText("Your session has ended.").waitFor();
  await signIn(page, buyer.user.phone);
  await won(page);
  assert.equal((await shop.readOrder(shownId(page), "quantity")).quantity, 3);
});

test("a buyer in a line is told that their session has ended, and keeps their place", async (t) => {
  const { page, buyer, id } = await shop.openSale(t, { admission: "LINE", opensInMs: 600_000 });
  await button(page, "Enter the draw").click();
  await page.getByText("You are in the draw.").waitFor();
  await endSession(buyer);
  await page.getByText("Your session has ended.").waitFor();
  assert(await page.getByText("You are in the draw.").isVisible());
  await signIn(page, buyer.user.phone);
  await shop.startIn(id, 1_000);
  await won(page);
});

test("a console's dialog closes with its page", async (t) => {
  const id = await shop.newSale();
  const page = await shop.openConsole(t, "/goods");
  await page.goto(`/console#/sales/${id}`);
  await button(page, "End sale").click();
  await inDialog(page, "End sale").waitFor();
  await page.goBack();
  await isGone(page.getByRole("dialog"));
  assert.equal((await shop.readSale(id, "status")).status, "OPEN");
});
