// A form saves what its user changed, once, and never over what they did not see.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, hasFocus, inDialog, intercept, isGone, link, signIn } from "./steps.js";

const shop = useShop();

const readGoods = (id, fields) => shop.call(shop.merchant, `query ($id: ID!) { goodsDetail(id: $id) { ${fields} } }`, { id });
const kindsOf = async (id) => (await shop.readSale(id, "history { kind }")).history.map(({ kind }) => kind);
const restored = (page) => page.getByText("What you typed earlier has been restored").waitFor();
const refusal = (page, change) => page.getByRole("alert").filter({ hasText: "Not saved, as the sale was changed" }).getByText(change).waitFor();

async function saveGoods(page) {
  await button(page, "Save").click();
  await page.waitForURL(/#\/goods$/);
}

test("a restock keeps its starting value, and is added once if its reply is lost", async (t) => {
  const goodsId = await shop.newGoods({ stock: 400 });
  const page = await shop.openConsole(t, `/goods/${goodsId}`);
  await page.getByLabel("Stock").fill("450");
  await link(page, "Sales").click();
  await isGone(page.getByLabel("Regular price"));
  await shop.act("updateGoods", goodsId, "input: {stockChange: 100}");
  await page.goBack();
  await restored(page);
  await page.getByText("This was 400 when you began, and is now 500.").waitFor();

  await intercept(page, "UpdateGoods", async (route, count) => {
    if (count > 2) return route.fallback();
    await route.fetch();
    // A long wait ends the page's own retries.
    await route.fulfill({ json: { errors: [{ message: "The reply was lost.", extensions: { code: "UNAVAILABLE", retryAfterMs: 60_000 } }] } });
  });
  for (let press = 0; press < 2; press++) {
    await button(page, "Save").click();
    await page.locator(".problem:not(:empty)").waitFor();
  }
  await page.reload();
  await saveGoods(page);
  assert.equal((await readGoods(goodsId, "stock")).stock, 550);
});

test("drafted variants come back beside a colleague's, and past an emptied row", async (t) => {
  const id = await shop.newGoods({ variants: [{ name: "S", stock: 1 }, { name: "M", stock: 2 }] });
  const page = await shop.openConsole(t, `/goods/${id}`);
  await page.getByLabel("Units 2").fill("5");
  for (let row = 3; row <= 9; row++) await page.getByLabel(`Variant ${row}`, { exact: true }).fill(`No. ${row}`);
  await page.getByLabel("Variant 4", { exact: true }).fill("");
  await shop.act("updateGoods", id, `input: {variants: [{name: "XS", stock: 7, position: 1}]}`);
  await page.reload();
  await restored(page);
  await saveGoods(page);
  const variants = (await readGoods(id, "variants { name stock }")).variants.map(({ name, stock }) => `${name}=${stock}`);
  assert.deepEqual(variants, ["XS=7", "S=1", "M=5", ...[3, 5, 6, 7, 8, 9].map((row) => `No. ${row}=0`)]);
});

test("stock and times are not saved over a colleague's change until it has been shown", async (t) => {
  const goodsId = await shop.newGoods({ variants: ["Red", "Green", "Blue"].map((name) => ({ name, stock: 20 })) });
  const ids = (await readGoods(goodsId, "variants { id }")).variants.map(({ id }) => id);
  const id = await shop.newSale({ goodsId, opensInMs: 3_600_000, stock: 6, variants: ids.map((variantId) => ({ variantId, stock: 2 })) });
  const page = await shop.openConsole(t, `/sales/${id}`, { timezoneId: "UTC" });
  const dialog = page.getByRole("dialog");
  await button(page, "Change stock").click();
  await dialog.getByLabel("Red", { exact: true }).fill("5");
  await dialog.getByLabel("Green").fill("1");
  await shop.act("setSaleStock", id, `stock: 9, variantId: "${ids[2]}"`);
  await inDialog(page, "Save").click();
  await refusal(page, "Units of Blue: from 2 to 9");
  await inDialog(page, "Save").click();
  await isGone(dialog);
  assert.deepEqual((await shop.readSale(id, "variants { stock }")).variants.map(({ stock }) => stock), [5, 1, 9]);

  await button(page, "Reschedule").click();
  await dialog.getByLabel("Ends").fill("2090-01-03T00:00");
  await shop.act("rescheduleSale", id, `startsAt: "2090-01-01T00:00:00Z", endsAt: "2090-01-02T00:00:00Z"`);
  await inDialog(page, "Save").click();
  await refusal(page, "Rescheduled");
  await inDialog(page, "Save").click();
  await isGone(dialog);
  assert.deepEqual(await shop.readSale(id, "startsAt endsAt"), { startsAt: "2090-01-01T00:00:00.000Z", endsAt: "2090-01-03T00:00:00.000Z" });
});

test("a change of stock that stops halfway says what is saved, and the next save does the rest", async (t) => {
  const goodsId = await shop.newGoods({ variants: ["Red", "Green", "Blue"].map((name) => ({ name, stock: 20 })) });
  const variants = (await readGoods(goodsId, "variants { id }")).variants.map(({ id }) => ({ variantId: id, stock: 2 }));
  const id = await shop.newSale({ goodsId, stock: 6, variants });
  const stocks = async () => (await shop.readSale(id, "variants { stock }")).variants.map(({ stock }) => stock);
  const page = await shop.openConsole(t, `/sales/${id}`);
  const dialog = page.getByRole("dialog");
  const units = (name) => dialog.getByLabel(name, { exact: true });
  await button(page, "Change stock").click();
  for (const [name, stock] of Object.entries({ Red: "21", Green: "1", Blue: "5" })) await units(name).fill(stock);
  await inDialog(page, "Save").click();
  await units("Red").and(page.locator("[aria-invalid]")).waitFor();
  assert.equal(await dialog.getByText("Saved so far").textContent(), "Saved so far: Green, Blue.");
  assert.deepEqual(await stocks(), [2, 1, 5]);

  await units("Red").fill("20");
  await inDialog(page, "Save").click();
  await isGone(dialog);
  assert.deepEqual(await stocks(), [20, 1, 5]);
});

test("a rejection is resubmitted only after it has been shown", async (t) => {
  const id = await shop.newApplication();
  const reject = (reason) => shop.act("rejectSale", id, `reason: "${reason}"`, shop.operator);
  const page = await shop.openConsole(t, `/sales/${id}/edit`);
  await button(page, "Save").waitFor();
  await reject("Too few");
  await button(page, "Save").click();
  await refusal(page, "Too few");

  await page.getByLabel("Units on offer").fill("8");
  await shop.act("resubmitSale", id);
  await reject("Too dear");
  await page.reload();
  await button(page, "Save and resubmit").click();
  await refusal(page, "Too dear");
  assert.deepEqual(await shop.readSale(id, "review stock"), { review: "REJECTED", stock: 5 });
  await button(page, "Save and resubmit").click();
  await page.getByText("waiting for an operator").waitFor();
  assert.deepEqual(await shop.readSale(id, "review stock"), { review: "PENDING", stock: 8 });
});

test("Enter twice, or a double tap, is one action", async (t) => {
  const id = await shop.newApplication();
  const page = await shop.openConsole(t, `/sales/${id}`, { as: shop.operator, hasTouch: true });
  // Each stroke states its own time, so that a slow machine does not pull a pair apart.
  const device = await page.context().newCDPSession(page);
  const began = Date.now() / 1000;
  async function enter(seconds) {
    for (const type of ["keyDown", "keyUp"]) await device.send("Input.dispatchKeyEvent", { type, key: "Enter", text: "\r", windowsVirtualKeyCode: 13, timestamp: began + seconds });
  }
  async function tap(point, seconds) {
    await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [point], timestamp: began + seconds });
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], timestamp: began + seconds });
  }

  await button(page, "Approve").focus();
  for (const [seconds, next] of [[0, "Pause"], [1, "Resume"]]) {
    await enter(seconds);
    await hasFocus(button(page, next));
    await enter(seconds + 0.2);
  }
  const { x, y } = await button(page, "Resume").boundingBox();
  const point = { x: x + 30, y: y + 15 };
  await tap(point, 2);
  await button(page, "Pause").waitFor();
  await tap(point, 2.5);
  await page.reload();
  await button(page, "Pause").waitFor();
  assert.deepEqual(await kindsOf(id), ["SUBMITTED", "APPROVED", "PAUSED", "RESUMED"]);
});

test("Buy pressed twice while signed out opens one dialog and makes one order", async (t) => {
  const buyer = await shop.newBuyer();
  const page = await shop.open(t, `/#/sales/${await shop.newSale({ perBuyerLimit: 5 })}`);
  let answer;
  const pressed = new Promise((resolve) => (answer = resolve));
  await intercept(page, "SignInMethods", (route) => pressed.then(() => route.fallback()));
  await button(page, "Buy now").dblclick();
  answer();
  await page.getByLabel("Mobile number").waitFor();
  assert.equal(await page.locator("dialog").count(), 1);
  await signIn(page, buyer.user.phone);
  await page.waitForURL(/#\/orders\//);
  assert.equal((await shop.ordersOf(buyer)).length, 1);
});
