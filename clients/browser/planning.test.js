import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { useShop } from "./harness.js";
import { button, inDialog, isGone, link, shownId } from "./steps.js";

const shop = useShop();

const cny = (amount) => ({ amount, currency: "CNY" });
const row = (page, text) => page.getByRole("row").filter({ hasText: text });
const cells = (...rows) => rows.map((line) => line.join("\t")).join("\n");
const HEADER = ["sku", "name", "variant", "regular_price", "sale_price", "variant_sale_price", "units", "start", "end"];

/** Applies for many sales in one call, which keeps clear of the account's rate limit. */
async function applyForMany(count, name, start, end, as = shop.merchant) {
  const table = cells(HEADER, ...Array.from({ length: count }, (_, i) => [`${name}-${i}`, name, "", "100", "90", "", "5", start, end]));
  const document = "mutation ($input: ImportSalesInput!) { importSales(input: $input) { rows { saleId } userErrors { message } } }";
  const { rows } = await shop.call(as, document, { input: { table, timeZone: "UTC", currency: "CNY" } });
  return rows.map(({ saleId }) => saleId);
}

test("a day is pasted, corrected and saved, approved by the slot, and shown to buyers", async (t) => {
  const day = (start) =>
    cells(
      HEADER,
      ["DAY-1", "Day phone", "128 GB", "900", "500", "", "3", "2090-03-04 10:00", "2090-03-04 12:00"],
      ["DAY-1", "Day phone", "512 GB", "900", "500", "700", "2", "2090-03-04 10:00", "2090-03-04 12:00"],
      ["DAY-2", "Day kettle", "", "100", "10", "", "5", "2090-03-04 10:00", "2090-03-04 12:00"],
      ["DAY-3", "Day lamp", "", "100", "80", "", "5", start, "2090-03-04 14:00"],
    );
  const page = await shop.openConsole(t, "/spreadsheet");
  const table = page.getByLabel("Rows with their header");
  await table.fill(day("03/04/2090 12:00"));
  await page.getByLabel("Time zone").selectOption("Asia/Shanghai");
  await button(page, "Check the rows").click();
  await row(page, /^5.*start: 03\/04\/2090 12:00 could be more than one day/).waitFor();
  assert.equal(await button(page, "Save these rows").count(), 0);
  await page.reload();
  assert.equal(await table.inputValue(), day("03/04/2090 12:00"));

  const buffer = Buffer.from(`\ufeff${day("2090-03-04 12:00")}`, "utf16le");
  await page.getByLabel("Or choose a CSV file").setInputFiles({ name: "day.txt", mimeType: "text/plain", buffer });
  await page.waitForFunction(() => document.querySelector("textarea").value.includes("5\t2090-03-04 12:00"));
  await button(page, "Check the rows").click();
  await page.getByText("Rows: 4 new, 0 changed, 0 unchanged.").waitFor();
  await button(page, "Save these rows").click();
  await link(page, "Day phone").click();
  await page.getByText(/512 GB × 2: \D*700\.00 instead of \D*900\.00/).waitFor();
  const id = shownId(page);
  assert.equal(Date.parse((await shop.readSale(id, "startsAt")).startsAt), Date.parse("2090-03-04T10:00+08:00"));

  await page.goto("/console#/spreadsheet");
  assert.equal(await table.inputValue(), "");
  await page.getByLabel("From", { exact: true }).fill("2090-03-04");
  await button(page, "Show the table").click();
  const copied = await page.getByRole("dialog").getByRole("textbox").inputValue();
  await page.keyboard.press("Escape");
  await table.fill(copied);
  await button(page, "Check the rows").click();
  await page.getByText("Every row is saved already.").waitFor();

  const operator = await shop.openConsole(t, "/review/slots", { as: shop.operator });
  const slot = operator.locator("section").filter({ hasText: "Day phone" });
  await slot.getByLabel("Choose all").check();
  await button(slot, "Approve the chosen").click();
  await slot.getByText("2 of 2 approved").waitFor();
  await row(operator, "Day lamp").getByText("In review").waitFor();
  await (await shop.open(t, `/#/sales/${id}`)).getByRole("heading", { name: "Day phone" }).waitFor();
});

test("thousands of rows are drawn a hundred at a time, with the faulty ones first and in the reader's language", async (t) => {
  const rows = Array.from({ length: 5000 }, (_, i) => [`MANY-${i}`, "Cup", "", "100", i === 4999 ? "#N/A" : "10", "", "5", "2091-03-04 10:00", "2091-03-04 12:00"]);
  const page = await shop.openConsole(t, "/spreadsheet", { locale: "zh-CN" });
  await page.getByLabel("表头和数据行").evaluate((area, text) => (area.value = text), cells(HEADER, ...rows));
  await button(page, "检查数据").click();
  await page.getByText("5,000 行中有 1 行存在问题").waitFor();
  assert.match(await page.locator("tbody tr").first().textContent(), /^5001.*sale_price: #N\/A 是表格软件的错误值/);
  assert.equal(await page.locator("tbody tr").count(), 100);
});

test("a row that asks for more units than the goods have is told how to get them", async (t) => {
  const window = ["2092-03-04 10:00", "2092-03-04 12:00"];
  await shop.newGoods({ sku: "SHORT", name: "Jug", stock: 20 });
  const page = await shop.openConsole(t, "/spreadsheet");
  const check = (...rows) => page.getByLabel("Rows with their header").fill(cells(...rows)).then(() => button(page, "Check the rows").click());
  await check(["sku", "sale_price", "units", "start", "end"], ["SHORT", "10", "25", ...window]);
  await row(page, "The sale needs 25 units of Jug, which has 20. Raise its stock under Goods, or in the column “stock”.").waitFor();
  await check(["sku", "sale_price", "units", "start", "end", "stock"], ["SHORT", "10", "25", ...window, "25"]);
  await button(page, "Save these rows").waitFor();
});

test("more sales than a table holds are refused with the limit", async (t) => {
  const as = await shop.promote(await shop.newBuyer());
  await applyForMany(5000, "Full", "2099-03-04 10:00", "2099-03-04 12:00", as);
  await applyForMany(1, "Over", "2099-03-04 10:00", "2099-03-04 12:00", as);
  const page = await shop.openConsole(t, "/spreadsheet", { as });
  await button(page, "Show the table").click();
  await page.getByText("A table can have 5000 rows.").waitFor();
});

test("a slot marks its deepest discount, and approves only the versions that it showed", async (t) => {
  const times = { startsAt: "2080-01-01T10:00:00Z", endsAt: "2080-01-01T12:00:00Z" };
  const apply = (name, amount) => shop.newApplication({ ...times, goods: { name }, price: cny(amount) });
  const [deep, edited] = [await apply("Slot bargain", "1"), await apply("Slot edited", "90")];
  // The slot is longer than a page of the queue, and than one call's approvals.
  await applyForMany(50, "Filler", times.startsAt, times.endsAt);
  const page = await shop.openConsole(t, "/review/slots", { as: shop.operator });
  const slot = page.locator("section").filter({ hasText: "Slot bargain" });
  await row(slot, /Slot bargain.*99% Deepest/).waitFor();
  assert.equal(await slot.getByText("Deepest").count(), 1);

  await shop.act("updateSale", edited, ", input: {stock: 77}");
  await slot.getByLabel("Choose all").check();
  await button(slot, "Approve the chosen").click();
  await slot.getByText("0 chosen, 51 of 52 approved").waitFor();
  await row(slot, /Slot edited.*77.*the merchant has changed the terms/).waitFor();
  assert.deepEqual([await shop.readSale(deep, "review"), await shop.readSale(edited, "review")], [{ review: "APPROVED" }, { review: "PENDING" }]);
  await slot.getByLabel("Choose Slot edited").check();
  await button(slot, "Approve the chosen").click();
  await slot.getByText("52 of 52 approved").waitFor();
});

test("variants are priced, moved and removed, and a sale gives one its own price", async (t) => {
  const goodsId = await shop.newGoods({ name: "Sized boots", variants: ["41", "42", "Typo"].map((name) => ({ name, stock: 3 })) });
  const page = await shop.openConsole(t, `/goods/${goodsId}`);
  await page.getByLabel("Price 2").fill("150");
  await page.getByLabel("Remove with its units").nth(2).check();
  await page.getByLabel("Variant 4").fill("41.5");
  await page.getByLabel("Units 4").fill("1");
  for (let step = 0; step < 2; step++) await button(page, "Move row 4 up").click();
  await page.reload();
  await button(page, "Save").click();
  await link(page.getByRole("listitem").filter({ hasText: /Sized boots.*7 in stock/ }), "Apply for a sale").click();
  await page.getByLabel("Sale price").fill("50");
  assert.deepEqual(await page.locator(".variant-units label").allTextContents(), ["41", "41.5", "42"].flatMap((name) => [name, `Price of ${name}`]));
  for (const name of ["41.5", "42"]) await page.getByLabel(name, { exact: true }).fill("1");
  await page.getByLabel("Price of 42").fill("151");
  await button(page, "Submit for review").click();
  await page.getByLabel("Price of 42").and(page.locator("[aria-invalid]")).waitFor();
  await page.getByLabel("Price of 42").fill("120");
  await button(page, "Submit for review").click();
  await page.getByText(/42 × 1: \D*120\.00 instead of \D*150\.00/).waitFor();
  await link(page, "Edit").click();
  await page.getByLabel("Price of 42").fill("110");
  await button(page, "Save").click();
  await page.getByText(/Own price of 42: from \D*120\.00 to \D*110\.00/).waitFor();
});

test("goods with a limited stock do not become unlimited by getting a variant without units", async (t) => {
  const page = await shop.openConsole(t, `/goods/${await shop.newGoods({ stock: 500 })}`);
  await page.getByLabel("Variant 1").fill("Red");
  await button(page, "Save").click();
  await page.getByText("replace the 500 that the goods have").waitFor();
});

test("a unit that comes back from before there were variants is given to one", { timeout: 60_000 }, async (t) => {
  const goodsId = await shop.newGoods({ name: "Recoloured mug", stock: 5 });
  const sale = await shop.newSale({ goodsId });
  const order = await shop.newOrder(sale);
  await shop.markPaid(order);
  await shop.act("endSale", sale);
  const read = () => shop.call(shop.merchant, "query ($id: ID!) { goodsDetail(id: $id) { stock unassignedStock } }", { id: goodsId });
  while ((await read()).stock !== 4) await setTimeout(100, null, { signal: t.signal });
  await shop.act("updateGoods", goodsId, ', input: {variants: [{name: "Red", stock: 2}]}');
  await shop.act("refundOrder", order);
  while (!(await read()).unassignedStock) await setTimeout(100, null, { signal: t.signal });
  const page = await shop.openConsole(t, `/goods/${goodsId}`);
  await page.getByLabel("Give to row 1").fill("1");
  await button(page, "Save").click();
  await page.getByRole("heading", { name: "Recoloured mug" }).waitFor();
  assert.deepEqual(await read(), { stock: 3, unassignedStock: 0 });
});

test("the orders of a sale are found behind a hundred later sales", async (t) => {
  const id = await shop.newSale({ goods: { name: "Forgotten vase" } });
  await shop.newOrder(id, await shop.newBuyer("Collector"));
  const later = await applyForMany(100, "Later", "2070-01-01 10:00", "2070-01-01 12:00");
  const { version } = await shop.readSale(later[0], "version");
  const approve = "mutation ($sales: [ReviewedSaleInput!]!) { approveSales(sales: $sales) { userErrors { message } } }";
  await shop.call(shop.operator, approve, { sales: later.map((id) => ({ id, version })) });
  const page = await shop.openConsole(t, "/orders");
  await button(page, "Find a sale").click();
  assert.equal(await page.locator(`option[value="${id}"]`).count(), 0);
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Goods").fill("Forgotten");
  await page.keyboard.press("Enter");
  await inDialog(page, "Forgotten vase").click();
  await dialog.getByRole("button", { name: /\d:\d\d/ }).click();
  await isGone(dialog);
  await page.getByText("Collector").waitFor();
  assert.equal(new URLSearchParams(page.url().split("?")[1]).get("sale"), id);
});
