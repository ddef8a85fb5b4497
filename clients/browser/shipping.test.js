import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_PHONE, useShop } from "./harness.js";
import { button, hasFocus, inDialog, intercept, link } from "./steps.js";

const shop = useShop();

const short = (id) => `#${id.slice(-8).toUpperCase()}`;
const trackingOf = async (id) => (await shop.readOrder(id, "shipment { carrier trackingNumber }")).shipment;

/** Gives the tests a merchant with nothing else to ship, and returns that many orders that are ready, oldest first. */
async function readyOrders(count) {
  shop.merchant = await shop.promote(await shop.newBuyer());
  const [sale, buyer, orders] = [await shop.newSale({ stock: count, perBuyerLimit: null }), await shop.newBuyer(), []];
  while (orders.length < count) {
    const id = await shop.newOrder(sale, buyer);
    await shop.markPaid(id);
    await shop.setAddress(id, `${orders.push(id)} Sample Road`);
  }
  return orders;
}

async function openShip(t, order, trackingNumber) {
  const page = await shop.openConsole(t, `/orders?search=${order}`);
  await button(page.getByRole("listitem"), "Ship").click();
  await page.getByLabel("Carrier").fill("Post");
  await page.getByLabel("Tracking number").fill(trackingNumber);
  return page;
}

test("an address that changes while Ship is open is shown first", async (t) => {
  const [order] = await readyOrders(1);
  const page = await openShip(t, order, "PN1");
  await shop.setAddress(order, "2 Other Road");
  await inDialog(page, "Ship").click();
  await page.getByText("this order has just changed").waitFor();
  await page.getByRole("dialog").getByText("2 Other Road").waitFor();
  assert.equal(await trackingOf(order), null);
  await inDialog(page, "Ship").click();
  await page.getByRole("listitem").getByText("PN1").waitFor();
});

test("of two tabs that ship one order, the second is told and overwrites nothing", async (t) => {
  const [order] = await readyOrders(1);
  const [first, second] = [await openShip(t, order, "PN1"), await openShip(t, order, "PN2")];
  await inDialog(first, "Ship").click();
  await first.getByRole("listitem").getByText("PN1").waitFor();
  await inDialog(second, "Ship").click();
  await second.getByText("already been shipped, with Post PN1").waitFor();
  await second.keyboard.press("Escape");
  await second.getByRole("listitem").getByText("PN1").waitFor();
  assert.equal((await trackingOf(order)).trackingNumber, "PN1");
});

test("thirty orders are shipped, oldest first, with a scanner alone", async (t) => {
  const orders = await readyOrders(30);
  const page = await shop.openConsole(t, "/");
  await link(page, "To ship").click();
  await page.getByText("Orders waiting, oldest first: 30").waitFor();
  const scan = (text) => page.keyboard.type(`${text}\n`);
  const shows = (i) => page.locator(".parcel").getByText(short(orders[i])).waitFor();
  await hasFocus(page.getByLabel("Carrier"));
  await page.keyboard.type("Post");
  await page.keyboard.press("Tab");
  await scan("PN0");
  await shows(1);
  await scan("PN0");
  await page.getByText("the parcel before this one").waitFor();
  for (let i = 1; i < orders.length; i++) {
    await shows(i);
    await scan(`PN${i}`);
  }
  await page.getByRole("heading", { name: "Nothing to ship" }).waitFor();
  assert.deepEqual(await Promise.all(orders.map(trackingOf)), orders.map((_, i) => ({ carrier: "Post", trackingNumber: `PN${i}` })));
});

test("a scan after a failure replaces the last, and one during a save stops the scanner", async (t) => {
  const orders = await readyOrders(3);
  const page = await shop.openConsole(t, "/shipping");
  const scan = (text) => page.keyboard.type(`${text}\n`);
  await intercept(page, "Ship", async (route, count) => {
    if (count === 1) return route.fulfill({ json: { errors: [{ message: "no", extensions: { code: "UNAVAILABLE", retryAfterMs: 60_000 } }] } });
    await scan("PN1");
    return route.continue();
  });
  await page.getByLabel("Carrier").fill("Post");
  await page.getByLabel("Tracking number").focus();
  await scan("PN0");
  await page.getByText("unavailable for a moment").waitFor();
  await scan("PN0");
  await page.getByText("and was not used").waitFor();
  await scan("PN2");
  assert.equal(await page.getByLabel("Tracking number").inputValue(), "");
  assert.deepEqual((await Promise.all(orders.map(trackingOf))).map((sent) => sent?.trackingNumber), ["PN0", undefined, undefined]);
});

test("a parcel that is skipped comes last, and the carrier is there on the next visit", async (t) => {
  const orders = await readyOrders(2);
  const page = await shop.openConsole(t, "/shipping");
  await button(page, "Skip").click();
  await page.getByLabel("Carrier").fill("Post");
  await page.getByLabel("Tracking number").fill("PN1");
  await page.keyboard.press("Enter");
  await page.locator(".parcel").getByText(short(orders[0])).waitFor();
  assert.equal((await trackingOf(orders[1])).trackingNumber, "PN1");
  await page.reload();
  await hasFocus(page.getByLabel("Tracking number"));
  assert.equal(await page.getByLabel("Carrier").inputValue(), "Post");
});

test("a pasted list is shipped row by row, and what failed stays with its cause", async (t) => {
  const orders = await readyOrders(7);
  await shop.setAddress(orders[4], "2 Other Road");
  const good = [`${short(orders[0])}\tPN0`, `"${orders[1]}","PN1","Air"`, ` ${short(orders[2]).slice(1).toLowerCase()}  PN2 `, `${short(orders[3])}，PN3`];
  const bad = {
    "Order\tTracking": "No order of yours",
    [`${short(orders[4])}\tPN4`]: "has just changed",
    [`${short(orders[5])}\t1.23457E+17`]: "has rounded",
    [short(orders[6])]: "no tracking number",
    [`${short(orders[0])}\tPN9`]: "already been shipped, with Post PN0",
  };
  const page = await shop.openConsole(t, "/shipping");
  await page.getByLabel("Orders and their parcels").fill([...good, "", ...Object.keys(bad), ""].join("\r\n"));
  await page.getByLabel("Sent by").fill("Post");
  await button(page, "Ship the list").click();
  await page.getByText("4 of 9 shipped.").waitFor();
  const reports = await page.locator(".report .notice").allTextContents();
  Object.values(bad).forEach((cause, i) => assert(reports[i].includes(cause), reports[i]));
  assert.equal(await page.getByLabel("Orders and their parcels").inputValue(), Object.keys(bad).join("\n"));
  assert.deepEqual((await Promise.all(orders.map(trackingOf))).map((sent) => sent && `${sent.carrier} ${sent.trackingNumber}`), ["Post PN0", "Air PN1", "Post PN2", "Post PN3", null, null, null]);
  await page.getByText("Orders waiting, oldest first: 3").waitFor();
  await page.reload();
  assert.equal(await page.getByLabel("Carrier", { exact: true }).inputValue(), "", "the list's carrier is not the scanner's");
});

test("the number that a buyer copies finds the order in the console", async (t) => {
  const { page } = await shop.openSale(t, { goods: { name: "Numbered teapot" } }, { permissions: ["clipboard-read"] });
  await button(page, "Buy now").click();
  await button(page, "Copy").click();
  await page.getByText("Copied.").waitFor();
  const number = await page.evaluate("navigator.clipboard.readText()");
  assert.match(number, /^#[0-9A-F]{8}$/);
  await shop.newOrder(await shop.newSale());

  const merchant = await shop.openConsole(t, "/orders");
  await merchant.getByLabel("Find an order").fill(number);
  await merchant.keyboard.press("Enter");
  await link(merchant, "Teapot").first().waitFor({ state: "detached" });
  await link(merchant, "Numbered teapot").waitFor();
  assert.equal(await merchant.getByRole("listitem").count(), 1);
});

test("the header's controls have a finger's size, and fit a small phone in both languages", async (t) => {
  for (const [path, locale] of [["/", "en-US"], ["/console", "en-US"], ["/console", "zh-CN"]]) {
    const page = await shop.open(t, path, { as: shop.operator, viewport: SMALL_PHONE, locale, hasTouch: true, isMobile: true });
    await page.getByRole("heading", { level: 1 }).waitFor();
    const boxes = await page.locator("header :is(a, button)").evaluateAll((all) => all.map((each) => ({ text: each.textContent, ...each.getBoundingClientRect().toJSON() })));
    assert(boxes.length >= 5);
    assert((await page.getByRole("banner").boundingBox()).height < 3 * 44, "two rows");
    assert.deepEqual(boxes.filter(({ width, height, right }) => width < 44 || height < 44 || right > SMALL_PHONE.width), []);
  }
});

test("support enters an address for a caller, finds the order by it, and corrects it in Chinese", async (t) => {
  shop.merchant = await shop.promote(await shop.newBuyer());
  const sale = await shop.newSale();
  const [order, other] = [await shop.newOrder(sale), await shop.newOrder(sale)];
  await shop.setAddress(other);
  const page = await shop.openConsole(t, "/orders");
  await button(page, "Enter address").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Recipient").fill("欧阳娜");
  await dialog.getByLabel("Phone").fill("12");
  await dialog.getByLabel("Address", { exact: true }).fill("1 Tea Street");
  await inDialog(page, "Save address").click();
  await dialog.locator("[name=phone][aria-invalid]").waitFor();
  await dialog.getByLabel("Phone").fill("139 1234 5678");
  await inDialog(page, "Save address").click();
  await page.getByRole("listitem").getByText("1 Tea Street").waitFor();

  await page.getByLabel("Find an order").fill("１３９-１２３４-５６７８");
  await page.keyboard.press("Enter");
  await page.getByText(short(other).slice(1)).waitFor({ state: "hidden" });
  await page.getByText(short(order).slice(1)).waitFor();

  const chinese = await shop.openConsole(t, "/orders?search=欧阳", { locale: "zh-CN" });
  await button(chinese, "修改地址").click();
  await chinese.getByLabel("详细地址").fill("茶街 2 号");
  await inDialog(chinese, "保存地址").click();
  await chinese.getByRole("listitem").getByText("茶街 2 号").waitFor();
  assert.deepEqual((await shop.readOrder(order, "address { phone address }")).address, { phone: "+8613912345678", address: "茶街 2 号" });
});
