// The pages show what the server knows, say what they do not know, and drop a notice with its cause.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, inDialog, intercept, isGone, link, shownId, signIn, won } from "./steps.js";

const shop = useShop();

/** The terms that offer two units of each of the sizes 41 and 43. */
async function shoes() {
  const goodsId = await shop.newGoods({ name: "Shoes", variants: [{ name: "41" }, { name: "43" }] });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  return { goodsId, stock: 4, variants: variants.map(({ id }) => ({ variantId: id, stock: 2 })) };
}

const join = async (as, input) => (await shop.call(as, "mutation ($input: JoinLineInput!) { joinLine(input: $input) { place { ticket } userErrors { code } } }", { input })).place;

test("a line's page asks until it knows the place, and follows a turn, as does the list of entrants", async (t) => {
  const id = await shop.newSale({ admission: "LINE", stock: 1 });
  const [first, second] = [await shop.newBuyer("First"), await shop.newBuyer("Second")];
  const ahead = await shop.open(t, `/#/sales/${id}`, { as: first });
  await button(ahead, "Join the line").click();
  await won(ahead);
  await join(second, { saleId: id });

  let busy = true;
  const answer = (route) => (busy ? route.fulfill({ json: { errors: [{ message: "Busy.", extensions: { code: "BUSY", retryAfterMs: 50 } }] } }) : route.continue());
  const page = await shop.open(t, `/#/sales/${id}`, { as: second, prepare: (page) => intercept(page, "MyPlace", answer) });
  const merchant = await shop.openConsole(t, `/sales/${id}/entrants`);
  const row = merchant.getByRole("listitem").filter({ hasText: "Second" });
  await row.getByText("Waiting").waitFor();
  await shop.act("cancelOrder", shownId(ahead), "", first);
  await row.getByText("Had a turn").waitFor();
  assert(await button(page, "Looking for your place…").isDisabled());
  busy = false;
  await link(page, "Pay now").waitFor();
  assert.deepEqual((await shop.readSale(id, "entrantTotals { ordered standing }")).entrantTotals, { ordered: 2, standing: 1 });
});

test("a buyer who signs in to join is told that their earlier choice stands, and a pause's refusal goes with it", async (t) => {
  const terms = await shoes();
  const [id, buyer] = [await shop.newSale({ ...terms, admission: "LINE", opensInMs: 3_600_000 }), await shop.newBuyer()];
  await join(buyer, { saleId: id, choices: [terms.variants[0].variantId] });
  const page = await shop.open(t, `/#/sales/${id}`);
  await page.getByLabel("Choice 1").selectOption("43");
  await button(page, "Enter the draw").click();
  await page.getByText("Country code +86.").waitFor();
  await signIn(page, buyer.user.phone);
  await page.getByText("your earlier choice stands").waitFor();
  await page.getByRole("definition").filter({ hasText: /^41$/ }).waitFor();

  await button(page, "Leave the line").click();
  await inDialog(page, "Leave the line").click();
  await shop.act("pauseSale", id);
  await button(page, "Enter the draw").click();
  await page.getByText("The sale is paused.").waitFor();
  await shop.act("resumeSale", id);
  await isGone(page.getByText("The sale is paused."));
});

test("a size stays still while it is bought, paying saves the address, a refund lifts the limit, and the end shows what sold", async (t) => {
  const terms = await shoes();
  const { id, page } = await shop.openSale(t, { ...terms, perBuyerLimit: 1 });
  let letThrough;
  const held = new Promise((resolve) => (letThrough = resolve));
  await intercept(page, "Purchase", (route) => held.then(() => route.continue()));
  await page.getByText("41", { exact: true }).click();
  await button(page, "Buy now").click();
  await button(page, "Buying…").waitFor();
  await page.getByText("43", { exact: true }).click({ force: true });
  assert(await page.getByLabel("41").isChecked());
  letThrough();
  await won(page);

  const order = shownId(page);
  await shop.setAddress(order);
  await button(page, "Change address").click();
  await page.getByText("Country code +86.").waitFor();
  await page.getByLabel("Address", { exact: true }).fill("2 New Road");
  await page.getByText("This is not saved yet.").waitFor();
  await page.getByLabel("Phone", { exact: true }).fill("0176 12345678");
  await button(page, "Pay by phone").click();
  await page.getByText("The address is not saved. This looks like a foreign number.").waitFor();
  await page.getByLabel("Phone", { exact: true }).fill("+49 176 12345678");
  await button(page, "Pay by phone").click();
  await page.getByAltText("QR code").waitFor();
  assert.deepEqual((await shop.readOrder(order, "address { phone address }")).address, { phone: "+4917612345678", address: "2 New Road" });

  const merchant = await shop.openConsole(t, `/orders?sale=${id}`);
  await button(merchant, "Mark paid").click();
  await shop.markPaid(order);
  await merchant.getByRole("dialog").getByRole("textbox").fill("a transfer");
  await inDialog(merchant, "Mark paid").click();
  await merchant.getByText(/had been paid already.*Give the money back/).waitFor();
  await merchant.keyboard.press("Escape");

  await page.goto(`/#/sales/${id}`);
  await button(page, "You have reached the limit").waitFor();
  await shop.act("refundOrder", order);
  await page.getByText("43", { exact: true }).click();
  await button(page, "Buy now").click();
  await won(page);
  await shop.markPaid(shownId(page));
  await shop.act("endSale", id);
  await merchant.goto(`/console#/sales/${id}`);
  await merchant.getByText("Unsold", { exact: true }).first().waitFor();
  for (const cells of ["41202", "43211"]) await merchant.getByRole("row").filter({ hasText: cells }).waitFor();

  await merchant.goto(`/console#/goods/${terms.goodsId}/apply`);
  await merchant.getByLabel("Sale price").fill("9.90");
  await button(merchant, "Submit for review").click();
  await merchant.getByText("Enter the units of at least one variant.").waitFor();
});

test("a buyer without a pass is not promised the button, and a loser is not told that a running sale is over", async (t) => {
  await shop.call(shop.merchant, "mutation { rotatePassSecret { userErrors { message } } }");
  const { page } = await shop.openSale(t, { opensInMs: 600_000, passUntil: new Date(Date.now() + 1_200_000) });
  await page.getByText("The button stays off while a pass is needed").waitFor();
  assert.equal(await page.getByText("The button turns on").count(), 0);

  const myPlace = { ticket: "lost", status: "MISSED", quantity: 1, choices: [], joinedAt: new Date(), soldOut: false, position: null, unitsAhead: null, order: null };
  await intercept(page, "MyPlace", (route) => route.fulfill({ json: { data: { myPlace } } }));
  await page.goto(`/#/sales/${await shop.newSale({ admission: "LINE" })}`);
  await page.getByText("Not this time: your turn did not come.").waitFor();
});

// This comes last, as it suspends the merchant.
test("resuming a suspended merchant's sale says why it stays paused", async (t) => {
  const id = await shop.newSale();
  await shop.act("suspendUser", shop.merchant.user.id, "", shop.operator);
  const page = await shop.openConsole(t, `/sales/${id}`, { as: shop.operator });
  await button(page, "Resume").click();
  await page.getByText("its merchant is suspended").waitFor();
});
