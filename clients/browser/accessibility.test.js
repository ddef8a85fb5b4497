import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { SMALL_PHONE, useShop } from "./harness.js";
import { button, inDialog, isGone } from "./steps.js";

const shop = useShop();

test("axe-core finds nothing on the pages and dialogs of the storefront, the console and the sandbox", async (t) => {
  const found = [];
  async function check(page, where) {
    await page.locator("main :is(h1, h2)").first().waitFor();
    await page.waitForFunction(() => !document.querySelector(".loading"));
    if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
    // Preloading would fetch the styles, which the sandbox's policy forbids.
    const { violations } = await page.evaluate(() => axe.run(document.querySelector("dialog") ?? document, { preload: false, resultTypes: ["violations"] }));
    found.push(...violations.map(({ id, nodes }) => `${where}: ${id}: ${nodes[0].html.slice(0, 120)}`));
  }
  async function checkDialog(page, opener) {
    await opener.first().click();
    await page.getByRole("dialog").waitFor();
    await check(page, String(opener));
  }
  /** Checks a page, and the dialog behind each of the named buttons. */
  async function visit(page, path, ...buttons) {
    const before = await page.locator("main > *").first().elementHandle();
    await page.evaluate((hash) => (location.hash = hash), path);
    await before.waitForElementState("hidden");
    await check(page, path);
    for (const name of buttons) {
      await checkDialog(page, button(page.getByRole("main"), name));
      await page.keyboard.press("Escape");
      await isGone(page.getByRole("dialog"));
    }
  }

  await shop.call(shop.merchant, "mutation { rotatePassSecret { secret } }");
  const goodsId = await shop.newGoods({ name: "Shoes", variants: [{ name: "41" }, { name: "43" }] });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  const sized = { goodsId, stock: 4, perBuyerLimit: 2, variants: variants.map(({ id }) => ({ variantId: id, stock: 2 })) };
  const members = await shop.newSale({ ...sized, passUntil: new Date(Date.now() + 600_000) });
  const [plain, guarded] = [await shop.newSale({ perBuyerLimit: 3 }), await shop.newSale({ captchaKinds: ["PICTURE", "PROOF_OF_WORK"] })];
  const line = await shop.newSale({ admission: "LINE", opensInMs: 600_000 });
  const pending = await shop.newApplication({ opensInMs: 600_000 });
  const buyer = await shop.newBuyer();
  const [unpaid, paid] = [await shop.newOrder(plain, buyer), await shop.newOrder(plain)];
  await shop.markPaid(paid);
  await shop.setAddress(paid);
  const { secret } = await shop.call(shop.merchant, "mutation { inviteStaff(input: {scopes: [ORDERS]}) { secret } }");
  await shop.call(shop.operator, `mutation { createWebhook(input: {merchantId: "${shop.merchant.user.id}", url: "${shop.url}/no-such-endpoint"}) { userErrors { message } } }`);

  const visitor = await shop.open(t, "/", { viewport: SMALL_PHONE });
  await check(visitor, "the list");
  for (const path of [`/sales/${members}`, "/orders", "/nowhere"]) await visit(visitor, path);
  await checkDialog(visitor, button(visitor, "Sign in"));
  for (const name of ["New here? Create an account", "Back to signing in", "Forgot your password?"]) await checkDialog(visitor, inDialog(visitor, name));
  await visitor.close();

  const page = await shop.open(t, "/", { as: buyer, viewport: SMALL_PHONE });
  await visit(page, `/sales/${guarded}`, "Buy now");
  await visit(page, `/sales/${line}`);
  await button(page, "Enter the draw").click();
  await button(page, "Leave the line").waitFor();
  await visit(page, `/sales/${line}/`, "Leave the line");
  await visit(page, "/orders");
  await visit(page, `/orders/${unpaid}`, "Cancel order");
  const merchant = await shop.openConsole(t, "/");
  await check(merchant, "the console");
  await visit(merchant, "/orders", "Find a sale", "Mark paid", "Refund", "Ship", "Change address");

  // Only the sandbox's page has a dark scheme.
  async function checkSandbox(state) {
    for (const colorScheme of ["dark", "light"]) await page.emulateMedia({ colorScheme }).then(() => check(page, `the sandbox, ${state} and ${colorScheme}`));
  }
  await button(page, "Pay by phone").click();
  await page.locator(".pay img").waitFor();
  await check(page, "the code to pay by phone");
  await button(page, "Pay now").click();
  await page.getByRole("heading", { name: "Confirm payment" }).waitFor();
  await checkSandbox("open");
  await page.getByRole("button", { name: /^Pay CNY/ }).click();
  await page.getByRole("heading", { name: "Paid" }).waitFor();
  await checkSandbox("paid");
  await page.getByRole("link", { name: "Back to the shop" }).click();
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  await check(page, "a paid order");

  await visit(merchant, `/sales/${members}`, "Change stock", "Move the end", "Pass secret", "End sale");
  for (const path of [`/sales/${line}`, `/sales/${line}/entrants`, `/sales/${pending}/edit`, "/goods", "/goods/new", `/goods/${goodsId}`, `/goods/${goodsId}/apply`, "/shipping"]) await visit(merchant, path);
  await visit(merchant, "/spreadsheet", "Template");
  await visit(merchant, "/staff", "Invite someone");
  await visit(merchant, "/keys", "Make a key");
  await visit(merchant, `/sales/${members}`);
  await button(merchant, "Pass secret").click();
  await merchant.getByRole("dialog").locator(".primary").click();
  await merchant.getByText("shown only once").waitFor();
  await check(merchant, "a secret");
  await visit(merchant, "/webhooks", "Replay");
  await merchant.close();

  const operator = await shop.openConsole(t, "/", { as: shop.operator });
  await visit(operator, "/review", "Reject");
  await visit(operator, "/review/slots");
  await visit(operator, "/users", "Add a user", "Change role", "Reset password", "Suspend");
  await visit(operator, "/webhooks", "Add a webhook", "New secret");
  await operator.close();

  await page.goto("/console");
  await check(page, "the console, for a buyer");
  await visit(page, `/invitation/${secret}`);
  await button(page, "Accept the invitation").click();
  await page.getByRole("link", { name: "To ship" }).waitFor();
  await check(page, "a colleague's rights");

  assert.deepEqual(found, []);
});
