// Variants, passes and barring buyers, from the console's form to the buyer's order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, inDialog, intercept, isGone, link, markup, showsAsText, shownId, signPass, won } from "./steps.js";

const shop = useShop();

/** The terms that offer one unit of each size of new shoes. */
async function sizesOf(sizes) {
  const goodsId = await shop.newGoods({ name: "Shoes", variants: sizes.map((name) => ({ name })) });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  return { goodsId, stock: sizes.length, variants: variants.map(({ id }) => ({ variantId: id, stock: 1 })) };
}

const newShoes = async (sizes, terms) => shop.newSale({ ...(await sizesOf(sizes)), ...terms });

const asNewBuyer = async (t, id) => shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });

test("a merchant sells shoes in sizes, a buyer picks one, and the size goes all the way to the parcel", async (t) => {
  const merchant = await shop.openConsole(t, "/goods/new");
  await merchant.getByLabel("Name", { exact: true }).fill("Trail shoes");
  await merchant.getByLabel("Regular price").fill("100");
  for (const [i, size] of ["41", "42", "42"].entries()) {
    await merchant.getByLabel(`Variant ${i + 1}`).fill(size);
    await merchant.getByLabel(`Units ${i + 1}`).fill("3");
  }
  await button(merchant, "Save").click();
  await merchant.getByText("This is in the list twice.").waitFor();
  assert.equal(await merchant.getByLabel("Variant 3").getAttribute("aria-invalid"), "true");
  await merchant.getByLabel("Variant 3").fill("43");
  await button(merchant, "Save").click();
  await link(merchant.getByRole("listitem").filter({ hasText: /Trail shoes.*9 in stock/ }), "Apply for a sale").click();
  await merchant.getByLabel("Sale price").fill("9.90");
  await merchant.getByLabel("41", { exact: true }).fill("2");
  await merchant.getByLabel("42", { exact: true }).fill("1");
  await merchant.getByLabel("Starts").fill("2020-01-01T00:00");
  await button(merchant, "Submit for review").click();
  await merchant.getByText("41 × 2, 42 × 1").waitFor();
  const id = shownId(merchant);
  await shop.approve(id);

  const [page, other] = [await asNewBuyer(t, id), await asNewBuyer(t, id)];
  await other.getByText("42", { exact: true }).click();
  await page.getByText("42", { exact: true }).click();
  await button(page, "Buy now").click();
  await link(page, "Trail shoes · 42").waitFor();
  await other.getByText("42 (gone)").waitFor();
  assert(await button(other, "Sold out").isDisabled());

  await button(merchant, "Change stock").click();
  await merchant.getByRole("dialog").getByLabel("42").fill("2");
  await inDialog(merchant, "Save").click();
  await merchant.getByText("Units of 42: from 1 to 2").waitFor();
  await button(other, "Buy now").click();
  await won(other);

  await shop.markPaid(shownId(page));
  await shop.setAddress(shownId(page));
  await link(merchant, "To ship").click();
  await merchant.getByText("Trail shoes · 42 × 1").waitFor();
});

test("a buyer whose size goes at the last moment is asked to choose again, and a size's name stays text", async (t) => {
  const id = await newShoes(["41", markup("size")]);
  const [page, quicker] = [await asNewBuyer(t, id), await asNewBuyer(t, id)];
  for (const each of [page, quicker]) await each.getByText("41", { exact: true }).click();
  await intercept(page, "Purchase", async (route, count) => {
    if (count === 1) await button(quicker, "Buy now").click().then(() => won(quicker));
    await route.continue();
  });
  await button(page, "Buy now").click();
  await page.getByText("That one is gone. Others are left").waitFor();
  await page.getByText("41 (gone)").waitFor();
  await shop.act("cancelOrder", shownId(quicker), "", shop.operator);
  await isGone(page.getByText("That one is gone. Others are left"));
  await page.getByText(markup("size")).click();
  await button(page, "Buy now").click();
  await won(page);
  await showsAsText(page, "size");
});

test("in a line, a buyer gets the first of their ranked sizes that is left", async (t) => {
  const id = await newShoes(["41", "42", "43"], { admission: "LINE" });
  for (const size of ["42", "43"]) {
    const page = await asNewBuyer(t, id);
    await page.getByLabel("Choice 1").selectOption({ index: 2 });
    await page.getByLabel("Choice 2").selectOption("43");
    await button(page, "Join the line").click();
    await link(page, `Shoes · ${size}`).waitFor();
  }
});

test("a sale for members takes the pass from a link, says what is wrong with one, and counts who was refused", async (t) => {
  const merchant = await shop.openConsole(t, `/goods/${await shop.newGoods()}/apply`);
  await merchant.getByLabel("Sale price").fill("9.90");
  await merchant.getByLabel("Units on offer").fill("2");
  await merchant.getByLabel("Starts").fill("2020-01-01T00:00");
  await merchant.getByLabel("Passes only").check();
  await button(merchant, "Submit for review").click();
  await merchant.getByText("waiting for an operator").waitFor();
  const [sale, buyer] = [shownId(merchant), await shop.newBuyer()];
  await button(merchant, "Pass secret").click();
  await inDialog(merchant, "Make a new secret").click();
  const secret = await merchant.getByRole("dialog").locator("code").textContent();
  await merchant.keyboard.press("Escape");
  await shop.approve(sale);

  const page = await shop.open(t, `/#/sales/${sale}`, { as: buyer });
  assert(await button(page, "You need a pass").isDisabled());
  async function openWith(claims) {
    await page.goto(`/#/sales/${sale}?pass=${signPass({ sub: buyer.user.id, sale, exp: Date.now() / 1000 + 600, ...claims }, secret)}`);
    await page.waitForURL((url) => !url.hash.includes("pass"));
  }
  await openWith({ exp: 1 });
  await page.getByText("Your pass has expired.").waitFor();
  await openWith({ sub: shop.operator.user.id });
  await page.getByText("This pass is for another account.").waitFor();
  assert(await button(page, "You need a pass").isDisabled());
  await openWith({});
  await page.getByText("You have a pass").waitFor();
  await openWith({ exp: 2 });
  await page.getByText("You have a pass").waitFor();
  await intercept(page, "RequestPath", (route, count) => route.continue(count === 1 ? { postData: route.request().postData().replace('"pass":"', '"pass":"cut') } : {}));
  await button(page, "Buy now").click();
  await page.getByText("Your pass does not work").waitFor();
  await button(page, "Buy now").click();
  await won(page);
  await merchant.getByRole("listitem").filter({ hasText: /^A wrong pass1$/ }).waitFor();
});

test("early access must end within its sale", async (t) => {
  const page = await shop.openConsole(t, `/goods/${await shop.newGoods()}/apply`, { timezoneId: "UTC" });
  await page.getByLabel("Sale price").fill("9.90");
  await page.getByLabel("Units on offer").fill("2");
  await page.getByLabel("Starts").fill("2090-01-01T10:00");
  await page.getByLabel("Ends").fill("2090-01-01T12:00");
  await page.getByLabel("Passes first").check();
  const until = page.getByLabel("A pass is needed until");
  assert.equal(await until.inputValue(), "");
  const submit = (time) => until.fill(`2090-01-01T${time}`).then(() => button(page, "Submit for review").click());
  for (const time of ["10:00", "12:00"]) {
    await submit(time);
    await page.getByText("after buyers can first take part").waitFor();
  }
  await submit("10:30");
  await page.getByText(/Passes only until Jan 1, 2090, 10:30/).waitFor();
});

test("early access says when everyone may buy, and opens by the clock", async (t) => {
  await shop.call(shop.merchant, "mutation { rotatePassSecret { userErrors { message } } }");
  const { page } = await shop.openSale(t, { passUntil: new Date(Date.now() + 6_000) });
  await page.getByText("Without one, you can take part from").waitFor();
  await button(page, "Buy now").click();
  await won(page);
});

test("a merchant bars entrants from the list and from pasted ids, and the draw says how many", async (t) => {
  const { page, id } = await shop.openSale(t, { admission: "LINE", opensInMs: 600_000 });
  await button(page, "Enter the draw").click();
  await page.getByText("You are in the draw.").waitFor();
  const ring = await shop.newBuyer("Ring");
  await shop.call(ring, "mutation ($saleId: ID!) { joinLine(input: {saleId: $saleId}) { userErrors { message } } }", { saleId: id });

  const merchant = await shop.openConsole(t, `/sales/${id}`);
  await link(merchant, "Entrants").click();
  await merchant.getByLabel("Reason").fill("One card");
  await merchant.getByLabel("Buyers to disqualify").fill("buyer_id");
  await button(merchant, "Disqualify").click();
  await merchant.getByText("Nobody was barred, as buyer_id is no buyer's id.").waitFor();
  await merchant.getByLabel("Buyers to disqualify").fill(`"${ring.user.id.toUpperCase()}",`);
  await button(merchant, "Add to the list").first().click();
  await button(merchant, "Disqualify").click();
  await inDialog(merchant, "Disqualify").click();
  await merchant.getByText("Buyers barred: 2.").waitFor();
  await page.getByText("The shop has barred you from this sale.").waitFor();
  await page.getByText(/has barred\s*2.*has disqualified\s*2, of which 0 after the draw/).waitFor();
  await merchant.goBack();
  await merchant.getByText("2 barred: One card").waitFor();
});

test("a raffle closes at its draw, keeps the loser's place, and shows a winner who is barred after paying", async (t) => {
  const id = await shop.newApplication({ ...(await sizesOf(["41"])), admission: "LINE", opensInMs: 600_000 });
  const merchant = await shop.openConsole(t, `/sales/${id}/edit`);
  await merchant.getByLabel("Entries close").check();
  await button(merchant, "Save").click();
  await merchant.getByText("After the start: from Latecomers may join to Entries close").waitFor();
  await shop.approve(id);

  const pages = new Map();
  for (const nickname of ["Early bird", "Night owl"]) {
    const page = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer(nickname) });
    await page.getByLabel("Choice 1").selectOption({ index: 1 });
    await button(page, "Enter the draw").click();
    await page.getByText("You are in the draw.").waitFor();
    pages.set(nickname, page);
  }
  await shop.startIn(id, 1_000);
  const name = await Promise.any([...pages].map(([nickname, page]) => won(page).then(() => nickname)));
  const [winner, loser] = [pages.get(name), [...pages].find(([nickname]) => nickname !== name)[1]];
  assert(await button(await asNewBuyer(t, id), "Entries are closed").isDisabled());
  await shop.markPaid(shownId(winner));
  await loser.getByText("What you chose is sold out and paid for.").waitFor();

  await link(merchant, "Entrants").click();
  await merchant.getByLabel("Search").fill(name.slice(0, 5));
  await merchant.keyboard.press("Enter");
  await merchant.getByText(new RegExp(`^#${shownId(winner).slice(-8)}41Paid$`, "i")).waitFor();
  await button(merchant, "Add to the list").click();
  await merchant.getByLabel("Reason").fill("Resold");
  await button(merchant, "Disqualify").click();
  await inDialog(merchant, "Disqualify").click();
  await loser.getByText("1, of which 1 after the draw").waitFor();
  await winner.goto(`/#/sales/${id}`);
  await winner.getByText("The order that you paid for stands").waitFor();
});

test("a buyer at the limit is shown their order in place of the button", async (t) => {
  const [id, buyer] = [await shop.newSale(), await shop.newBuyer()];
  const order = await shop.newOrder(id, buyer);
  const page = await shop.open(t, `/#/sales/${id}`, { as: buyer });
  assert(await button(page, "You have reached the limit").isDisabled());
  await link(page, "Pay now").click();
  await won(page);
  assert.equal(shownId(page), order);
});
