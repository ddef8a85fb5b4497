// The pages on two instances with Postgres, Redis and Stripe. Only such a shop answers QUEUED, and has refunds that take time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { TRIES, finishRefund, paidAtStripe, startHosted, until } from "./hosted.js";
import { button, inDialog, intercept, isGone, link, shownId, won } from "./steps.js";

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
