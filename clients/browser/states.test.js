// A page shows how things stand now, and what the reader can do about it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_PHONE, useShop } from "./harness.js";
import { button, inDialog, intercept, isGone, link, shownId, won } from "./steps.js";

const shop = useShop();

const join = (as, saleId, quantity = 1) => shop.call(as, "mutation ($input: JoinLineInput!) { joinLine(input: $input) { userErrors { message } } }", { input: { saleId, quantity } });

test("an order's status is read again after a refusal and on a repeated search", async (t) => {
  const id = await shop.newSale();
  const [first, second] = [await shop.newOrder(id), await shop.newOrder(id)];
  const page = await shop.openConsole(t, `/orders?search=${first}`);
  await button(page, "Mark paid").click();
  await shop.markPaid(first);
  await page.getByLabel("Reference", { exact: true }).fill("Transfer 7");
  await inDialog(page, "Mark paid").click();
  await page.getByText("The order had been paid already").waitFor();
  await page.locator(".badge", { hasText: /^Paid$/ }).waitFor();
  await page.keyboard.press("Escape");

  await page.getByLabel("Find an order").fill(second);
  await page.keyboard.press("Enter");
  await page.locator(".badge", { hasText: "Unpaid" }).waitFor();
  await shop.act("cancelOrder", second);
  await page.keyboard.press("Enter");
  await page.locator(".badge", { hasText: "Cancelled" }).waitFor();
});

test("the review queue takes in new applications, and marks those that were withdrawn", async (t) => {
  const first = await shop.newApplication({ goods: { name: "First teapot" } });
  const page = await shop.openConsole(t, "/review", { as: shop.operator });
  const entry = (name) => page.getByRole("listitem").filter({ hasText: name });
  await button(entry("First teapot"), "Approve").waitFor();
  await shop.act("withdrawSale", first);
  await shop.newApplication({ goods: { name: "Second teapot" } });
  await button(entry("Second teapot"), "Approve").waitFor();
  await entry("First teapot").getByText("Withdrawn").waitFor();
});

test("the tab's title follows the order", async (t) => {
  const { page } = await shop.openSale(t);
  await button(page, "Buy now").click();
  await won(page);
  assert.equal(await page.title(), "You got it · seckill");
  await shop.markPaid(shownId(page));
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  assert.equal(await page.title(), "Paid, thank you · seckill");
});

test("a refusal is in view on a small phone, and goes with its cause", async (t) => {
  const { page, id } = await shop.openSale(t, { stock: 1 }, { viewport: SMALL_PHONE });
  let taken;
  await intercept(page, "RequestPath", async (route) => (taken = await shop.newOrder(id)) && route.continue());
  await button(page, "Buy now").click();
  const refusal = page.getByText("Every unit is taken.");
  const { y, height } = await refusal.boundingBox();
  assert(y >= 0 && y + height <= SMALL_PHONE.height + 1, `it is at ${y}`);
  await button(page, "Sold out").waitFor();
  await shop.act("cancelOrder", taken);
  await isGone(refusal);
});

test("a winner whose order has lapsed is told so, and joins again", async (t) => {
  const { page, id, buyer } = await shop.openSale(t, { admission: "LINE" });
  await button(page, "Join the line").click();
  await won(page);
  await page.goto(`/#/sales/${id}`);
  await page.getByText("Your turn came").waitFor();
  await shop.act("cancelOrder", (await shop.ordersOf(buyer))[0]);
  await page.getByText("You can join again at the back.").waitFor();
  await button(page, "Join the line").click();
  await won(page);
  assert.equal((await shop.ordersOf(buyer)).length, 2);
});

test("the first in line is told when too few units are free for them", async (t) => {
  const { page, id } = await shop.openSale(t, { admission: "LINE", stock: 2, perBuyerLimit: 2 });
  await join(await shop.newBuyer(), id);
  await page.getByText("1 left").waitFor();
  await page.getByLabel("Quantity").fill("2");
  await button(page, "Join the line").click();
  await page.getByText("fewer than the 2 units that you want are free").waitFor();
});

test("a refund of money that the merchant took says who must send it, and why it was made", async (t) => {
  const buyer = await shop.newBuyer();
  const id = await shop.newOrder(await shop.newSale(), buyer);
  await shop.markPaid(id);
  const merchant = await shop.openConsole(t, `/orders?search=${id}`);
  await button(merchant, "Refund").click();
  await merchant.getByText("you must send it back").waitFor();
  await merchant.getByText("all that is left, CN¥9.90").waitFor();
  await merchant.getByLabel("Reason").fill("Out of boxes");
  await inDialog(merchant, "Refund").click();
  await merchant.getByText("You send the money back yourself.").waitFor();
  const page = await shop.open(t, `/#/orders/${id}`, { as: buyer });
  await page.getByText("the shop itself sends the whole amount back").waitFor();
  await page.getByText("The shop's reason: Out of boxes").waitFor();
});

test("late money revives an expired order or, if its unit is gone, is to be given back", async (t) => {
  const [id, buyer] = [await shop.newSale({ stock: 2, perBuyerLimit: null, payWithinSeconds: 1 }), await shop.newBuyer()];
  const orders = [await shop.newOrder(id, buyer), await shop.newOrder(id, buyer)];
  await (await shop.open(t, `/#/orders/${orders[1]}`, { as: buyer })).getByRole("heading", { name: "The time to pay ran out" }).waitFor();
  await shop.act("setSaleStock", id, "stock: 1");
  for (const [i, outcome] of ["Order status: Paid.", /its units are no longer free.*Give the money back to the buyer/].entries()) {
    const page = await shop.openConsole(t, `/orders?search=${orders[i]}`);
    await button(page, "Mark paid").click();
    await page.getByText("Otherwise you must give the money back.").waitFor();
    await page.getByLabel("Reference", { exact: true }).fill(`Transfer ${i}`);
    await inDialog(page, "Mark paid").click();
    await page.getByText(outcome).waitFor();
  }
});

test("sales that are sold out never push a live one off the list, and a coming one shows its pause", async (t) => {
  const buyer = await shop.newBuyer();
  for (let i = 0; i < 25; i++) await shop.newOrder(await shop.newSale({ stock: 1, opensInMs: -600_000, goods: { name: "Gone teapot" } }), buyer);
  await shop.newSale({ goods: { name: "Live teapot" } });
  await shop.act("pauseSale", await shop.newSale({ opensInMs: 600_000, goods: { name: "Coming teapot" } }));
  const page = await shop.open(t, "/");
  await page.getByRole("listitem").filter({ hasText: "Coming teapot" }).getByText("Paused").waitFor();
  const names = await page.getByRole("heading", { level: 3 }).allTextContents();
  assert(names.includes("Live teapot") && names.indexOf("Live teapot") < names.indexOf("Gone teapot"), String(names));
  await (await shop.openConsole(t, "/?show=coming")).getByRole("listitem").filter({ hasText: "Coming teapot" }).getByText("Paused").waitFor();
});

test("the Chinese pages have no English in errors, histories, nicknames or the pay page", async (t) => {
  const chinese = { locale: "zh-CN", timezoneId: "Asia/Shanghai" };
  const { page, id } = await shop.openSale(t, { opensInMs: 600_000, goods: { name: "茶壶", stock: 6 } }, chinese);
  // Only codes may have Latin letters, and the staff's own nicknames.
  const isChinese = async (shown) => assert.deepEqual((await shown.innerText()).replace(/Demo \w+|English|seckill|GMT\+8|CNY|ID|CSV/g, "").match(/[a-z]{3,}|UTC|-\d\dT\d/g), null);
  await shop.startIn(id, -1_000);
  await button(page, "立即抢购").click();
  await button(page, "立即付款").waitFor();
  const order = shownId(page);
  await isChinese(page.locator("body"));
  await button(page, "立即付款").click();
  await page.getByText(/剩余支付时间：\s*\d/).waitFor();
  await isChinese(page.locator("body"));

  await shop.act("extendOrderDeadline", order, `payBy: "${new Date(Date.now() + 900_000).toISOString()}"`);
  await shop.act("setSaleStock", id, "stock: 6");
  const merchant = await shop.openConsole(t, `/sales/${id}`, chinese);
  await button(merchant, "调整库存").click();
  await merchant.getByLabel("活动总数量").fill("9");
  await inDialog(merchant, "保存").click();
  await merchant.getByText("活动还需要 3 件“茶壶”，但库存只有 0 件。").waitFor();
  await merchant.getByText("活动数量：由 5 改为 6").waitFor();
  await isChinese(merchant.locator("body"));
  await merchant.keyboard.press("Escape");
  await link(merchant, "查看订单").click();
  await merchant.getByText("操作记录").and(merchant.locator("summary")).click();
  await merchant.getByText(/延长至 .*GMT\+8/).waitFor();
  await isChinese(merchant.locator(".history"));
});
