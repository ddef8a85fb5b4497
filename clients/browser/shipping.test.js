import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { SMALL_PHONE, useShop } from "./harness.js";
import { button, hasFocus, inDialog, intercept, link, replyTo } from "./steps.js";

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
  await inDialog(second, "Ship").click();
  await hasFocus(second.locator(".parcel"));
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

test("a scan is stopped by a changed address and by another buyer's number, and the next replaces it", async (t) => {
  const orders = await readyOrders(2);
  const other = await shop.newOrder(await shop.newSale());
  await shop.markPaid(other);
  await shop.setAddress(other);
  await shop.act("shipOrder", other, `carrier: "Post", trackingNumber: "TAKEN-1"`);
  await shop.setAddress(orders[0], "2 Other Road");
  const page = await shop.openConsole(t, "/shipping");
  const scan = (text) => page.getByLabel("Tracking number").click().then(() => page.keyboard.type(`${text}\n`));
  await page.getByText("A label from before then is wrong").waitFor();
  await page.getByLabel("Carrier").fill("Post");
  await scan("OLD");
  await page.getByText("the label may have the old address").waitFor();
  await page.keyboard.type("BLIND\n");
  assert.equal(await trackingOf(orders[0]), null);
  await scan("NEW");
  await page.locator(".parcel").getByText(short(orders[1])).waitFor();
  assert.equal((await trackingOf(orders[0])).trackingNumber, "NEW");

  await scan("taken1");
  await page.getByText(`Order ${short(other)}, which is another buyer's`).waitFor();
  assert.equal(await trackingOf(orders[1]), null);
  await button(page, "Use this number for both").click();
  await page.getByRole("heading", { name: "Nothing to ship" }).waitFor();
  assert.equal((await trackingOf(orders[1])).trackingNumber, "taken1");
});

test("two packers who meet at one order overwrite nothing, and then share the rest", async (t) => {
  const orders = await readyOrders(7);
  const pages = [await shop.openConsole(t, "/shipping"), await shop.openConsole(t, "/shipping")];
  const scan = (page, text) => page.getByLabel("Tracking number").click().then(() => page.keyboard.type(`${text}\n`));
  for (const page of pages) await page.getByLabel("Carrier").fill("Post");
  await scan(pages[0], "FIRST");
  await pages[0].locator(".parcel").getByText(short(orders[1])).waitFor();
  for (const number of ["SECOND", "THIRD"]) {
    await scan(pages[1], number);
    await pages[1].getByText("already been shipped, with Post FIRST").waitFor();
  }

  await Promise.all(pages.map(async (page, place) => {
    await page.getByLabel("Packers").selectOption(`Packer ${place + 1} of 2`);
    for (const id of orders.slice(1).filter((each) => parseInt(each.at(-1), 16) % 2 === place)) {
      await page.locator(".parcel").getByText(short(id)).waitFor();
      await scan(page, id);
    }
    await page.getByRole("heading", { name: /Your share is shipped|Nothing to ship/ }).waitFor();
  }));
  assert.deepEqual((await Promise.all(orders.map(trackingOf))).map((sent) => sent.trackingNumber), ["FIRST", ...orders.slice(1)]);
});

const listOf = (page) => page.getByLabel("Orders and their parcels");

async function checkList(page, rows, summary) {
  if (rows) await listOf(page).fill(rows.join("\r\n"));
  await button(page, "Check the list").click();
  await page.getByText(summary).waitFor();
}

test("the export ships once its tracking numbers are filled in, but for a changed address, and can correct them", async (t) => {
  const orders = await readyOrders(4);
  const page = await shop.openConsole(t, "/shipping");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export these orders").click()]);
  const [header, ...rows] = (await readFile(await download.path(), "utf8")).trim().split(/\r?\n/).map((line) => line.split(","));
  const filled = (numbers) => [header, ...rows.map((row) => row.with(header.indexOf("tracking_number"), numbers[orders.indexOf(row[0])]))].map((row) => row.join("\t"));
  const numbers = async () => (await Promise.all(orders.map(trackingOf))).map((sent) => sent?.trackingNumber);
  await shop.setAddress(orders[2], "2 Other Road");
  await page.getByLabel("Sent by").fill("Post");
  await checkList(page, filled(["PN0", "PN1", "PN2", ""]), "2 to ship, 0 to correct, 1 with a problem");
  await page.getByText("its label may have an old address").waitFor();
  assert.deepEqual(await numbers(), [undefined, undefined, undefined, undefined]);
  await button(page, "Ship these rows").click();
  await page.getByText("2 of 4 shipped.").waitFor();
  await page.getByText("Orders waiting, oldest first: 2").waitFor();

  await checkList(page, filled(["PN0", "PN9", "", ""]), "already been shipped, with Post PN1");
  await page.getByLabel("Correct orders").check();
  await checkList(page, null, "0 to ship, 1 to correct, 0 with a problem");
  await button(page, "Ship these rows").click();
  await page.getByText("Rows with a problem: 0.").waitFor();
  assert.deepEqual(await numbers(), ["PN0", "PN9", undefined, undefined]);
  assert.equal(await listOf(page).inputValue(), "");
  assert(!(await page.getByLabel("Correct orders").isChecked()));
});

test("a restored list is called unsaved only until it has shipped", async (t) => {
  const [order] = await readyOrders(1);
  const page = await shop.openConsole(t, "/shipping");
  const notice = page.getByText("It is not saved yet.");
  await listOf(page).fill(`${order}\tPN0\tPost`);
  await page.reload();
  await checkList(page, null, "1 to ship");
  assert.equal(await notice.count(), 1);
  await button(page, "Ship these rows").click();
  await page.getByText("1 of 1 shipped.").waitFor();
  assert.equal(await notice.count(), 0);
});

test("a list gives each bad row its cause, asks before it shares a number, and reports though its page is left", async (t) => {
  const orders = await readyOrders(5);
  const other = await shop.newOrder(await shop.newSale());
  await shop.markPaid(other);
  await shop.setAddress(other);
  await shop.setAddress(orders[2], "2 Other Road");
  const good = [`${short(orders[0])}\tPN0`, `${orders[1]}\tPN1\tAir`, `${short(other).toLowerCase()}\tPN0`];
  const bad = { "#00000000\tPN8": "No order of yours", [`${short(orders[2])}\tPN2`]: "an old address", [`${short(orders[3])}\t1.23457E+17`]: "lost its last digits", [short(orders[4])]: "tracking_number: " };
  const rows = [...good, "", ...Object.keys(bad)];
  const page = await shop.openConsole(t, "/shipping");
  await page.getByLabel("Sent by").fill("Post");
  await checkList(page, rows, `Order ${short(other)}, which is another buyer's`);
  await page.getByLabel("share a number").check();
  await checkList(page, null, "3 to ship, 0 to correct, 4 with a problem");
  const causes = await page.locator(".wide-table .error").allTextContents();
  Object.values(bad).forEach((cause, i) => assert(causes[i].includes(cause), causes[i]));

  let release;
  const held = new Promise((resolve) => (release = resolve));
  await intercept(page, "ShipList", (route) => held.then(() => route.continue()));
  await button(page, "Ship these rows").click();
  for (const name of ["Orders", "To ship"]) await link(page, name).click().then(() => page.getByRole("heading", { name, exact: true }).waitFor());
  await page.getByText("The last list has had no answer").waitFor();
  await Promise.all([replyTo(page, "ShipList"), release()]);
  await page.getByText("3 of 7 shipped.").waitFor();
  assert.deepEqual((await Promise.all([...orders, other].map(trackingOf))).map((sent) => sent && `${sent.carrier} ${sent.trackingNumber}`), ["Post PN0", "Air PN1", null, null, null, "Post PN0"]);
  await page.reload();
  await page.getByText("3 of 7 shipped.").waitFor();
  assert.equal(await listOf(page).inputValue(), rows.join("\n"));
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

test("the tabs that do not fit a small phone's row are one press away, and stay while one of them is open", async (t) => {
  const page = await shop.openConsole(t, "/", { as: shop.operator, viewport: SMALL_PHONE });
  await button(page.getByRole("navigation"), "More").click();
  await page.getByRole("navigation").getByRole("link", { name: "Webhooks" }).click();
  const box = await page.locator("nav [aria-current]", { hasText: "Webhooks" }).boundingBox();
  assert(box.x + box.width <= SMALL_PHONE.width);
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
