// Partial refunds, disputes and the exports, on both pages.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { finishRefund, paidAtStripe, startHosted, until } from "./hosted.js";
import { button, inDialog, intercept, isGone, link, markup, shownId, showsAsText } from "./steps.js";

const shop = useShop(startHosted);

/** Has Stripe open a dispute or close it. */
const dispute = async (session, outcome) => assert((await fetch([session, "dispute", outcome].filter(Boolean).join("/"), { method: "POST" })).ok);

async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await file.path(), "utf8");
}

test("a part is refunded and then the rest, and the buyer reads the reason but not the note", async (t) => {
  const { page, session } = await paidAtStripe(shop, t);
  const { intent } = (await shop.readOrder(shownId(page), "payments { intent }")).payments[0];
  const merchant = await shop.openConsole(t, `/orders?search=${intent}`);
  await merchant.getByRole("listitem").getByText(intent).waitFor();
  await merchant.getByText("Pretend money", { exact: true }).waitFor();
  await button(merchant, "Refund").click();
  for (const [typed, refusal] of [["a little", "Enter an amount in CNY"], ["10", "no more than the CN¥9.90 that is left"]]) {
    await merchant.getByLabel("Amount").fill(typed);
    await inDialog(merchant, "Refund").click();
    await merchant.getByText(refusal).waitFor();
  }
  await merchant.getByLabel("Amount").fill("2,5元");
  await merchant.getByLabel("Reason").fill(markup("reason"));
  await merchant.getByLabel("Note for staff").fill(markup("note"));
  await inDialog(merchant, "Refund").click();
  await merchant.getByRole("listitem").getByText("CN¥2.50 of CN¥9.90 refunded").waitFor();
  await showsAsText(merchant, "reason", "note");

  await page.getByText("This is on its way back to you.").waitFor();
  await merchant.getByText("The money is on its way back.").waitFor();
  await finishRefund(session, "succeed");
  await page.getByText("This has gone back the way you paid.").waitFor();
  await merchant.getByText("The money has gone back.").waitFor();
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  await showsAsText(page, "reason");
  assert.equal(await page.getByText(markup("note")).count(), 0);

  await button(merchant, "Refund").click();
  await merchant.getByText("all that is left, CN¥7.40").waitFor();
  await inDialog(merchant, "Refund").click();
  await page.getByRole("heading", { name: "Order refunded" }).waitFor();
  await page.getByText("CN¥7.40").waitFor();
});

test("a refund whose reply is lost is made once, whether it is sent again as it was or changed", async (t) => {
  for (const [again, outcome] of [["1", "This refund is recorded once"], ["2", "Nothing more was refunded"]]) {
    const id = await shop.newOrder(await shop.newSale());
    await shop.markPaid(id);
    const page = await shop.openConsole(t, `/orders?search=${id}`);
    let made = false;
    await intercept(page, "Refund", (route, count) => (count === 1 ? route.fetch().then(() => (made = true)) : route.continue()));
    await button(page, "Refund").click();
    await page.getByLabel("Amount").fill("1");
    await inDialog(page, "Refund").click();
    await until(() => made);

    await page.reload();
    await button(page, "Refund").click();
    assert.equal(await page.getByLabel("Amount").inputValue(), "1");
    await page.getByLabel("Amount").fill(again);
    await inDialog(page, "Refund").click();
    await page.getByText(outcome).waitFor();
    assert.equal((await shop.readOrder(id, "refunded { amount }")).refunded.amount, "1.00");

    await button(page, "Refund").click();
    await page.getByLabel("Amount").fill("1");
    await inDialog(page, "Refund").click();
    await page.getByRole("listitem").getByText("CN¥2.00 of CN¥9.90 refunded").waitFor();
  }
});

test("a dispute holds an order on both pages and at the shipping desk, until it is won", async (t) => {
  const { page, session } = await paidAtStripe(shop, t);
  const id = shownId(page);
  await shop.setAddress(id);
  const merchant = await shop.openConsole(t, "/shipping");
  await merchant.getByLabel("Carrier", { exact: true }).fill("Post");
  await merchant.getByLabel("Tracking number").fill("1");

  await dispute(session);
  await page.getByRole("heading", { name: "Your order is on hold" }).waitFor();
  await button(page, "Change address").waitFor();
  await button(merchant, "Ship").click();
  await merchant.getByText("Not shipped: this order is on hold").waitFor();

  await link(merchant, "Orders").click();
  await merchant.getByLabel("Status").selectOption("On hold");
  await merchant.getByText("answer the dispute at the payment service").waitFor();
  await merchant.getByText("Dispute over CN¥9.90").waitFor();
  for (const name of ["Ship", "Refund"]) assert.equal(await button(merchant, name).count(), 0);
  await merchant.goto(`/console#/sales/${(await shop.readOrder(id, "sale { id }")).sale.id}`);
  await merchant.locator(".totals div").filter({ hasText: /^On hold1$/ }).waitFor();

  await dispute(session, "won");
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  await isGone(merchant.getByText("On hold"));
  const chinese = await shop.openConsole(t, `/orders?search=${id}`, { locale: "zh-CN", timezoneId: "Asia/Shanghai" });
  await chinese.locator("summary").click();
  await chinese.getByText("争议已结束").waitFor();
  assert.doesNotMatch((await chinese.locator(".history").innerText()).replace(/Demo \w+/g, ""), /[a-z]{3}/);
});

test("dates are those of the merchant's zone, and the exports hold what the filters show", async (t) => {
  const sale = await shop.newSale();
  const [ready, unaddressed] = [await shop.newOrder(sale), await shop.newOrder(sale)];
  for (const id of [ready, unaddressed]) await shop.markPaid(id);
  await shop.setAddress(ready);
  await shop.act("refundOrder", ready, `amount: {amount: "1.25", currency: "CNY"}, idempotencyKey: "box"`);
  // In this zone the date is not that of UTC, and midnight is an hour away or more.
  const [timezoneId, hours] = new Date().getUTCHours() < 11 ? ["Etc/GMT+12", -12] : ["Etc/GMT-14", 14];
  const day = (later) => new Date(Date.now() + (hours + 24 * later) * 3_600_000).toISOString().slice(0, 10);
  const page = await shop.openConsole(t, `/orders?sale=${sale}&status=ready&from=${day(0)}&to=${day(0)}`, { timezoneId });
  await page.getByText("Front desk").waitFor();
  const orders = await download(page, "Export orders");
  assert(orders.includes(ready) && !orders.includes(unaddressed), orders);
  assert.deepEqual((await download(page, "Export money")).match(/-?(9\.90|1\.25)\b/g).sort(), ["-1.25", "9.90", "9.90"]);

  await page.getByLabel("Through").fill(day(-1));
  await page.getByText("the first no later than the last").waitFor();
  await page.getByLabel("From").fill(day(-1));
  await page.getByText("Nothing matches").waitFor();
  for (const name of ["Export orders", "Export money"]) assert.equal((await download(page, name)).trim().split("\n").length, 1);
});
