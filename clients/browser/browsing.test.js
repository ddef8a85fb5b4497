import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, link, won } from "./steps.js";

const shop = useShop();
const HOUR_MS = 3_600_000;
const yuan = (amount) => ({ amount, currency: "CNY" });
const shows = (page, pattern) => page.locator(".prices").filter({ hasText: pattern }).waitFor();

/** The terms of a sale that lists the dearer phone first. */
async function phones(name) {
  const goodsId = await shop.newGoods({ name, variants: [{ name: "128 GB", price: yuan("50") }, { name: "512 GB", price: yuan("200") }] });
  const { variants: [small, large] } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  return { goodsId, stock: 10, perBuyerLimit: 3, variants: [{ variantId: large.id, stock: 5, price: yuan("150.10") }, { variantId: small.id, stock: 5 }] };
}

test("the price, the discount and the total follow the chosen variant, from the list to the order", async (t) => {
  await shop.newSale(await phones("Phone"));
  const page = await shop.open(t, "/", { as: await shop.newBuyer() });
  await shows(page, /^from CN¥9\.90.*50\.0080% off$/);
  await link(page, "Phone").click();
  await button(page, "Buy now").waitFor();
  await shows(page, /^from CN¥9\.90.*50\.0080% off$/);
  assert.deepEqual(await page.locator(".variant").allTextContents(), ["512 GB · CN¥150.10", "128 GB · CN¥9.90"]);
  await page.getByLabel("512 GB").check();
  await shows(page, /^CN¥150\.10.*200\.0024% off$/);
  await page.getByLabel("Quantity").fill("3");
  await page.getByText("CN¥450.30").waitFor();
  await button(page, "Buy now").click();
  await won(page);
  await page.getByText("CN¥150.10 × 3").waitFor();
});

test("ranked choices and the place in a line show each price", async (t) => {
  const { page } = await shop.openSale(t, { ...(await phones("Drawn phone")), admission: "LINE", opensInMs: HOUR_MS });
  await page.getByLabel("Choice 1").selectOption({ label: "512 GB · CN¥150.10" });
  await shows(page, /^CN¥150\.10/);
  await page.getByLabel("Choice 2").selectOption({ label: "128 GB · CN¥9.90" });
  await button(page, "Enter the draw").click();
  await page.getByText("512 GB · CN¥150.10 › 128 GB · CN¥9.90").waitFor();
  await page.getByText("CN¥9.90 – CN¥150.10").waitFor();
});

test("a slot beyond the first page is one press away, whole, and still there after a look at a sale", async (t) => {
  const first = Date.UTC(new Date().getUTCFullYear() + 1, 5, 1, 10);
  for (const start of [first, first + 2 * HOUR_MS]) {
    for (let i = 0; i < 30; i++) await shop.newSale({ goods: { name: `Cup ${i}` }, startsAt: new Date(start), endsAt: new Date(start + HOUR_MS) });
  }
  const page = await shop.open(t, "/", { timezoneId: "UTC" });
  const noon = { name: /^Jun 1, \d+ 12:00\sPM coming$/ };
  const shelf = page.locator("section", { has: page.getByRole("heading", noon) });
  await page.getByRole("heading", { name: /on sale$/ }).first().waitFor();
  assert.equal(await shelf.count(), 0);
  await page.getByRole("button", noon).waitFor();
  await page.getByRole("button", noon).click();
  await link(shelf, "Cup 29").waitFor();
  assert.deepEqual([await shelf.locator(".offer").count(), await page.locator(".offer").count()], [30, 30]);

  await link(shelf, "Cup 29").click();
  await button(page, "Not open yet").waitFor();
  await page.goBack();
  await page.getByRole("button", { ...noon, pressed: true }).waitFor();
  await link(shelf, "Cup 29").waitFor();
});
