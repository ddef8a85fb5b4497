// The pages on two instances with Postgres, Redis and Stripe. Only such a shop answers QUEUED, and has refunds that take time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { TRIES, finishRefund, paidAtStripe, startHosted, until } from "./hosted.js";
import { button, hasFocus, inDialog, intercept, isGone, link, shownId, won } from "./steps.js";

const shop = useShop(startHosted);

/** A purchase goes straight to the database until the sale's gate is built. */
async function warmSale() {
  const id = await shop.newSale({ stock: 1000, perBuyerLimit: null });
  for (let i = 0; i < TRIES; i++) {
    if ((await shop.buy(await shop.newBuyer(), id)).status === "QUEUED") return id;
  }
  assert.fail("no purchase was queued");
}

/** Has the server answer a purchase as it does when the outcome is late. */
function withoutWaiting(page) {
  return page.route("/graphql", (route) => route.fallback({ postData: route.request().postData()?.replace(/"waitMs":\d+/, '"waitMs":0') }));
}

test("a winner hears so in the reply to the purchase", async (t) => {
  const page = await shop.open(t, `/#/sales/${await warmSale()}`, { as: await shop.newBuyer() });
  const answer = page.waitForResponse((response) => response.request().postData()?.includes("mutation Purchase"));
  await page.getByRole("button", { name: "Buy now" }).click();
  assert.match(await (await answer).text(), /ORDERED/);
  await won(page);
});

test("a queued purchase is not shown as a win, and is decided even where no socket gets through", async (t) => {
  const prepare = (page) => page.routeWebSocket("/graphql", () => {});
  const page = await shop.open(t, `/#/sales/${await warmSale()}`, { as: await shop.newBuyer(), prepare });
  await withoutWaiting(page);
  await page.getByRole("button", { name: "Buy now" }).click();
  await page.getByText("You are in the queue.").waitFor();
  await won(page);
});

test("a queued purchase is decided over the socket that follows the sale", async (t) => {
  let sockets = 0;
  const prepare = (page) => intercept(page.on("websocket", () => sockets++), "Result", () => {});
  const page = await shop.open(t, `/#/sales/${await warmSale()}`, { as: await shop.newBuyer(), prepare });
  await withoutWaiting(page);
  const answer = page.waitForResponse((response) => response.request().postData()?.includes("mutation Purchase"));
  await page.getByRole("button", { name: "Buy now" }).click();
  assert.match(await (await answer).text(), /QUEUED/);
  await won(page);
  assert.equal(sockets, 1);
});

test("a buyer pays at Stripe, and both sides follow a refund that fails, is tried again and ends", async (t) => {
  const { page, session } = await paidAtStripe(shop, t);
  const merchant = await shop.openConsole(t, `/orders?search=${shownId(page)}`);
  await button(merchant, "Refund").click();
  await merchant.getByText(/sends the money back .* so you send nothing/).waitFor();
  await merchant.getByText("all that is left, CN¥9.90").waitFor();
  await merchant.getByLabel("Reason").fill("The last one was cracked");
  await inDialog(merchant, "Refund").click();
  await page.getByText("on its way back to you").waitFor();
  await page.getByText("The shop's reason: The last one was cracked").waitFor();

  await finishRefund(session, "fail");
  await until(async () => (await shop.readOrder(shownId(page), "payments { problem }")).payments[0].problem);
  await merchant.getByLabel("Find an order").press("Enter");
  await merchant.getByText(/^The refund failed/).waitFor();
  await button(merchant, "Retry refund").click();
  await finishRefund(session, "succeed");
  await page.getByText("The refund is complete.").waitFor();
  await merchant.getByLabel("Find an order").press("Enter");
  await merchant.getByText("The money has gone back.").waitFor();
  await isGone(button(merchant, "Retry refund"));
});

test("while Stripe has no room a buyer waits in view, gets that time back, and then pays", async (t) => {
  const id = await shop.newSale({ stock: 10, perBuyerLimit: null });
  const other = await shop.newBuyer();
  const orders = await Promise.all(Array.from({ length: 6 }, () => shop.newOrder(id, other)));
  const page = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });
  await button(page, "Buy now").click();
  await won(page);
  const order = shownId(page);
  const deadline = async () => Date.parse((await shop.readOrder(order, "payBy")).payBy);
  const before = await deadline();

  // The page's first call goes out when one of the others has been told that there is no room.
  const start = (orderId) => shop.call(other, "mutation ($orderId: ID!) { startPayment(orderId: $orderId) { userErrors { code } } }", { orderId });
  const isBusy = (orderId) => assert.rejects(start(orderId), /BUSY/);
  await intercept(page, "StartPayment", async (route, count) => {
    if (count === 1) await Promise.any(orders.map(isBusy));
    await route.continue();
  });
  await button(page, "Pay now").click();
  await page.getByText("Many people are paying.").waitFor();
  await button(page, "Pay at Stripe").click();
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  assert((await deadline()) > before);
  await link(page, "My orders").click();
  await page.locator(".orders").getByText("Paid", { exact: true }).waitFor();
});

test("a line with sizes goes from the console's form through its draw to parcels, whose scanner ends with Tab", async (t) => {
  const merchant = await shop.promote(await shop.newBuyer());
  const usual = shop.merchant;
  shop.merchant = merchant;
  t.after(() => (shop.merchant = usual));
  const goods = await shop.newGoods({ name: "Boots", variants: [{ name: "41" }, { name: "42" }] });
  const desk = await shop.openConsole(t, `/goods/${goods}/apply`, { timezoneId: "UTC" });
  await desk.getByLabel("Sale price").fill("9.90");
  await desk.getByLabel("41", { exact: true }).fill("1");
  await desk.getByLabel("42", { exact: true }).fill("2");
  await desk.getByLabel("Starts").fill(new Date(Date.now() + 600_000).toISOString().slice(0, 16));
  await desk.getByLabel("Draw and line").check();
  await button(desk, "Submit for review").click();
  await desk.getByText("waiting for an operator").waitFor();
  const id = shownId(desk);
  await shop.approve(id);

  const pages = [];
  for (const size of ["41", "42", "42"]) {
    const page = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });
    await page.getByLabel("Choice 1").selectOption(size);
    await button(page, "Enter the draw").click();
    await page.getByText("You are in the draw.").waitFor();
    pages.push([page, size]);
  }
  await desk.reload();
  await desk.locator(".waiting dd", { hasText: "3" }).waitFor();
  await shop.startIn(id, 2_000);
  for (const [page, size] of pages) await link(page, `Boots · ${size}`).waitFor();
  await desk.locator(".waiting dd", { hasText: "0" }).waitFor();

  const sizes = new Map(pages.map(([page, size]) => [shownId(page), size]));
  for (const order of sizes.keys()) await shop.markPaid(order).then(() => shop.setAddress(order));
  const orders = (await shop.call(merchant, "{ merchantOrders(oldestFirst: true) { nodes { id } } }")).nodes.map((order) => order.id);
  await shop.setAddress(orders[2], "2 Other Road");
  await link(desk, "To ship").click();
  await hasFocus(desk.getByLabel("Carrier"));
  const scan = (text) => desk.keyboard.type(text).then(() => desk.keyboard.press("Tab"));
  await scan("Post");
  for (const [i, order] of orders.entries()) {
    await desk.locator(".parcel", { hasText: order.slice(-8) }).getByText(`Boots · ${sizes.get(order)} × 1`).waitFor();
    await scan(`PN${i}`);
  }
  await desk.getByText("the label may have the old address").waitFor();
  for (const blind of ["X1", "X2", "X3", "X4"]) await scan(blind);
  await desk.getByLabel("Tracking number").click();
  await scan("PN2");
  await desk.getByRole("heading", { name: "Nothing to ship" }).waitFor();
  for (const [i, order] of orders.entries()) {
    assert.deepEqual(await shop.readOrder(order, "variantName shipment { carrier trackingNumber }"), { variantName: sizes.get(order), shipment: { carrier: "Post", trackingNumber: `PN${i}` } });
  }
});

test("a size that is bought is gone for the next buyer, and its order names it in the console", async (t) => {
  const goodsId = await shop.newGoods({ name: "Clogs", variants: [{ name: "38" }, { name: "39" }] });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  const { page, id } = await shop.openSale(t, { goodsId, stock: 2, variants: variants.map((each) => ({ variantId: each.id, stock: 1 })) });
  const other = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });
  await page.getByText("39", { exact: true }).click();
  await button(page, "Buy now").click();
  await link(page, "Clogs · 39").waitFor();
  await other.getByText("39 (gone)").waitFor();
  const merchant = await shop.openConsole(t, `/orders?search=${shownId(page)}`);
  await merchant.getByRole("listitem").filter({ hasText: /Clogs.*39/ }).waitFor();
});
