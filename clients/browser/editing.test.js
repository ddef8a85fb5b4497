// The console's forms and buttons do what they show, and offer nothing that cannot work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, inDialog, isGone, link, shownId } from "./steps.js";

const shop = useShop();

const kindsOf = async (id) => (await shop.readSale(id, "history { kind }")).history.map(({ kind }) => kind);

async function submitApplication(page) {
  await button(page, "Submit for review").click();
  await page.getByText("waiting for an operator").waitFor();
  return shownId(page);
}

/** A double click so slow that its second half lands on the button that has taken the first one's place. */
async function doubleClick(page, name, next) {
  const { x, y, height } = await button(page, name).boundingBox();
  await page.mouse.click(x + 10, y + height / 2);
  await button(page, next).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

test("a double click on Withdraw, Approve, Pause or Resume is one action", async (t) => {
  const id = await shop.newApplication();
  const page = await shop.openConsole(t, `/sales/${id}`, { as: shop.operator });
  await doubleClick(page, "Withdraw", "Resubmit");
  await button(page, "Resubmit").click();
  await doubleClick(page, "Approve", "Pause");
  await doubleClick(page, "Pause", "Resume");
  await doubleClick(page, "Resume", "Pause");
  await page.reload();
  await button(page, "Pause").waitFor();
  assert.deepEqual(await kindsOf(id), ["SUBMITTED", "WITHDRAWN", "RESUBMITTED", "APPROVED", "PAUSED", "RESUMED"]);
});

test("a sale keeps the zone in which it was made, in its form and in its export", async (t) => {
  const page = await shop.openConsole(t, `/goods/${await shop.newGoods()}/apply`, { timezoneId: "America/New_York" });
  await page.getByLabel("Sale price").fill("9.90");
  await page.getByLabel("Units on offer").fill("2");
  await page.getByLabel("Time zone").selectOption("Asia/Shanghai");
  await page.getByLabel("Starts").fill("2020-01-01T20:00");
  await page.getByLabel("Ends").fill("2090-01-01T21:00");
  const id = await submitApplication(page);
  await page.reload();
  await link(page, "Edit").click();
  assert.equal(await page.getByLabel("Time zone").inputValue(), "Asia/Shanghai");
  assert.equal(await page.getByLabel("Starts").inputValue(), "2020-01-01T20:00");
  await page.getByLabel("Ends").fill("2090-01-01T22:00");
  await button(page, "Save").click();
  await page.getByText("waiting for an operator").waitFor();
  assert.deepEqual(await shop.readSale(id, "startsAt endsAt"), { startsAt: "2020-01-01T12:00:00.000Z", endsAt: "2090-01-01T14:00:00.000Z" });

  await shop.approve(id);
  const [paid, unpaid] = [await shop.newOrder(id), await shop.newOrder(id)];
  await shop.markPaid(paid);
  await link(page, "See the orders").click();
  await page.getByLabel("Status").selectOption("Paid");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export orders").click()]);
  const csv = readFileSync(await download.path(), "utf8");
  const inShanghai = new Date(Date.parse((await shop.readOrder(paid, "createdAt")).createdAt) + 8 * 3_600_000).toISOString();
  assert.match(csv, new RegExp(`${paid}.*${inShanghai.slice(0, 10)}.${inShanghai.slice(11, 19)}`));
  assert(!csv.includes(unpaid));
});

test("terms that change while the operator has the sale's page open are not approved unseen", async (t) => {
  const id = await shop.newApplication();
  const page = await shop.openConsole(t, `/sales/${id}`, { as: shop.operator });
  await button(page, "Approve").waitFor();
  await shop.act("updateSale", id, "input: {stock: 77}");
  await button(page, "Approve").click();
  await page.getByText("the merchant has changed the terms").waitFor();
  await page.getByText("77", { exact: true }).waitFor();
  assert.equal((await shop.readSale(id, "review")).review, "PENDING");
  await button(page, "Approve").click();
  await button(page, "Pause").waitFor();
});

test("after the goods change their currency, the sale's price must be typed again", async (t) => {
  const id = await shop.newApplication();
  await shop.act("updateGoods", (await shop.readSale(id, "goods { id }")).goods.id, `input: {price: {amount: "100", currency: "USD"}}`);
  const page = await shop.openConsole(t, `/sales/${id}/edit`);
  await page.getByText("now priced in USD, so type the price again").waitFor();
  assert.equal(await page.getByLabel("Sale price").inputValue(), "");
  await page.getByLabel("Sale price").fill("$2");
  await button(page, "Save").click();
  await page.getByText("$2.00 instead of $100.00").waitFor();
});

test("an amount is read as it was meant, or asked about", async (t) => {
  const id = await shop.newGoods();
  const page = await shop.openConsole(t, "/");
  async function save(typed, currency) {
    await page.goto(`/console#/goods/${id}`);
    await page.getByLabel("Currency").selectOption(currency);
    await page.getByLabel("Regular price").fill(typed);
    await button(page, "Save").click();
  }

  for (const [typed, currency, problem] of [
    ["25.000", "VND", "Does 25.000 mean 25000 or 25?"],
    ["1.500", "EUR", "Does 1.500 mean 1500 or 1.5?"],
    ["1,299", "CNY", "If 1,299 means 1299, type it that way. CNY has 2 decimals."],
    ["€12", "CNY", "Enter an amount in CNY"],
    ["-5", "USD", "Enter an amount in USD"],
    ["1.5", "JPY", "JPY has 0 decimals."],
  ]) {
    await save(typed, currency);
    await page.getByText(problem).waitFor();
  }
  for (const [typed, currency, amount] of [
    ["¥1299", "CNY", "1299.00"],
    ["1298元", "CNY", "1298.00"],
    ["￥１，２９７．５", "CNY", "1297.50"],
    ["1.296,50 €", "EUR", "1296.50"],
    ["1,50", "EUR", "1.50"],
    ["1.250.000đ", "VND", "1250000"],
    ["1.250", "KWD", "1.250"],
  ]) {
    await save(typed, currency);
    await page.waitForURL(/#\/goods$/);
    assert.deepEqual((await shop.call(shop.merchant, "query ($id: ID!) { goodsDetail(id: $id) { price { amount currency } } }", { id })).price, { amount, currency }, typed);
  }
});

test("terms that cannot work are warned of while they are typed, and in the review", async (t) => {
  const { goods } = await shop.readSale(await shop.newSale({ goods: { name: "Busy teapot", stock: 105 } }), "goods { id }");
  const page = await shop.openConsole(t, `/goods/${goods.id}/apply`, { timezoneId: "UTC" });
  await page.getByLabel("Sale price").fill("5");
  await page.getByLabel("Units on offer").fill("500");
  await page.getByLabel("Starts").fill("2020-01-01T00:00");
  await page.getByLabel("Draw and line").check();
  const [short, noDraw] = ["offers 500 of Busy teapot, and only 100 are in stock", "there will be no draw"];
  for (const warning of [short, noDraw, "cannot be approved while they overlap"]) await page.getByText(warning).waitFor();
  await page.getByLabel("Units on offer").fill("100");
  await isGone(page.getByText(short));
  await page.getByLabel("Units on offer").fill("500");
  await submitApplication(page);

  const entry = (await shop.openConsole(t, "/review", { as: shop.operator })).getByRole("listitem").filter({ hasText: "Busy teapot" });
  for (const warning of [short, noDraw]) await entry.getByText(warning).waitFor();
});

test("another merchant's goods and sale have no form", async (t) => {
  const id = await shop.newSale();
  const { goods } = await shop.readSale(id, "goods { id }");
  const other = await shop.promote(await shop.newBuyer());
  for (const path of [`/goods/${goods.id}`, `/goods/${goods.id}/apply`, `/sales/${id}/edit`, `/sales/${id}/entrants`]) {
    await (await shop.openConsole(t, path, { as: other })).getByRole("heading", { name: "We could not find this" }).waitFor();
  }
});

test("goods are restocked by the difference, and the end of a running sale is moved", async (t) => {
  const id = await shop.newApplication({ goods: { stock: 20 } });
  const page = await shop.openConsole(t, `/goods/${(await shop.readSale(id, "goods { id }")).goods.id}`, { timezoneId: "UTC" });
  await page.getByLabel("Stock").fill("30");
  await shop.approve(id);
  await button(page, "Save").click();
  await page.getByText("Saved.").waitFor();
  await page.goto(`/console#/sales/${id}`);
  await button(page, "Move the end").click();
  await page.getByLabel("Ends").fill("2090-01-01T11:00");
  await inDialog(page, "Save").click();
  await page.getByText("Rescheduled").waitFor();
  assert.deepEqual(await shop.readSale(id, "endsAt goods { stock }"), { endsAt: "2090-01-01T11:00:00.000Z", goods: { stock: 25 } });
});
