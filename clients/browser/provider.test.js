// The pages of a shop that has its own sign-in, checkout, name and logo.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_PHONE, useShop } from "./harness.js";
import { startWithProvider } from "./provider.js";
import { button, markup, showsAsText, shownId, signIn, signPass, won } from "./steps.js";

const NAME = markup("Tea");
const CONTINUE = `Continue with your ${NAME} account`;
const shop = useShop(() => startWithProvider(NAME));

const sessionOf = (page) => page.evaluate(() => JSON.parse(localStorage.getItem("seckill.session")));
const refused = (page, why) => page.getByRole("dialog", { name: "You were not signed in" }).getByText(why).waitFor();

async function leaveForProvider(page) {
  await button(page.getByRole("banner"), "Sign in").click();
  await button(page, CONTINUE).click();
  await page.getByLabel("Member").waitFor();
}

async function allow(page, member) {
  await page.getByLabel("Member").fill(member);
  await button(page, "Allow").click();
}

/** Signs in at the provider, and returns its answer before seckill has seen it. */
async function unusedCallback(page, member) {
  await leaveForProvider(page);
  await page.route("/sign-in/finish", (route) => route.fulfill({ json: { error: { code: "UNAVAILABLE" } } }), { times: 1 });
  const callback = page.waitForRequest(/\/sign-in\/callback/);
  await allow(page, member);
  await refused(page, "unavailable");
  return new URL((await callback).url());
}

test("a member follows a pass link, signs in at the shop, keeps their size, and pays at the shop's checkout", async (t) => {
  const { secret } = await shop.call(shop.merchant, "mutation { rotatePassSecret { secret } }");
  const goodsId = await shop.newGoods({ variants: [{ name: "41" }, { name: "42" }] });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  const id = await shop.newSale({ goodsId, stock: 2, variants: variants.map(({ id }) => ({ variantId: id, stock: 1 })), passUntil: new Date(Date.now() + 600_000) });
  const pass = signPass({ sub: "m-1", sale: id, exp: Math.floor(Date.now() / 1000) + 600 }, secret);
  const requested = [];
  const page = await shop.open(t, `/#/sales/${id}?pass=${pass}`, { prepare: async (page) => page.on("request", (request) => requested.push(request.url().split("#")[0])) });

  await page.getByRole("radio", { name: "42" }).check();
  await button(page, "Buy now").click();
  await button(page, CONTINUE).waitFor();
  assert.equal(await page.getByLabel("Password").count(), 0);
  await button(page, CONTINUE).click();
  await allow(page, "m-1");
  await page.getByText("Member m-1").waitFor();
  assert.equal(page.url(), `${shop.url}/#/sales/${id}`);
  assert.deepEqual((await page.context().cookies(shop.url)).map(({ name }) => name), []);
  await button(page, "Buy now").click();
  await won(page);
  const order = shownId(page);
  assert.deepEqual(await shop.readOrder(order, "variantName buyer { externalId }"), { variantName: "42", buyer: { externalId: "m-1" } });
  const { accessToken, refreshToken } = await sessionOf(page);
  assert.deepEqual(requested.filter((url) => [accessToken, refreshToken, pass, "eyJ"].some((token) => url.includes(token))), []);

  await button(page, "Pay now").click();
  await page.waitForURL(`${shop.payUrl}/pay/${order}`);
  await page.goBack();
  await button(page, "Pay by phone").click();
  await page.getByText("Scan with a phone").waitFor();
  await shop.markPaid(order);
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
});

test("a denied consent leads back to the sale, and says so in the reader's language", async (t) => {
  const id = await shop.newSale();
  const page = await shop.open(t, `/#/sales/${id}`, { locale: "zh-CN" });
  await button(page, "登录").click();
  await button(page, `使用${NAME}账号登录`).click();
  await button(page, "Deny").click();
  await page.getByRole("dialog", { name: "登录未完成" }).getByText("登录授权已被拒绝").waitFor();
  assert.equal(shownId(page), id);
  assert.equal(await sessionOf(page), null);
});

test("a callback signs in only the browser that began it, and its code works once", async (t) => {
  const [page, other] = [await shop.open(t, "/"), await shop.open(t, "/")];
  const callback = await unusedCallback(page, "m-2");
  await other.goto(callback.href);
  await refused(other, "was not begun in this browser");
  assert.equal(await sessionOf(other), null);

  const cookies = await page.context().cookies(shop.url);
  await page.goto(callback.href);
  await page.getByText("Member m-2").waitFor();
  await button(page, "Sign out").click();
  await page.goto(callback.href);
  await refused(page, "This sign-in is over");
  await page.context().addCookies(cookies);
  await page.goto(callback.href);
  await refused(page, "has been used");
  assert.equal(await sessionOf(page), null);
});

test("the console keeps the password form, and brings an invited colleague back to their invitation", async (t) => {
  const merchant = await shop.openConsole(t, "/", { as: undefined });
  await button(merchant.getByRole("banner"), "Sign in").click();
  await signIn(merchant, "+8613800138001");
  await button(merchant, "Sign out").waitFor();

  const { secret } = await shop.call(shop.merchant, "mutation { inviteStaff(input: {scopes: [ORDERS]}) { secret userErrors { message } } }");
  const page = await shop.openConsole(t, `/invitation/${secret}`, { as: undefined });
  await leaveForProvider(page);
  const callback = page.waitForResponse("/sign-in/finish");
  await allow(page, "m-3");
  await callback;
  await page.getByRole("banner").getByText("Member m-3").waitFor();
  assert.equal(page.url(), `${shop.url}/console#/invitation/${secret}`);
  await button(page, "Accept the invitation").click();
  await page.waitForURL(/#\/rights/);
});

test("both pages carry the shop's name as text, and its logo", async (t) => {
  for (const path of ["/", "/console"]) {
    const page = await shop.open(t, path, { viewport: SMALL_PHONE });
    await showsAsText(page, "Tea");
    await page.waitForFunction(() => document.querySelector(".brand img").naturalWidth > 0);
    await showsAsText(page, "Tea");
    assert((await page.title()).includes(NAME));
    assert.doesNotMatch(`${await page.title()} ${await page.locator("body").innerText()}`, /seckill/);
    assert.equal(await page.locator("link[rel=icon]").getAttribute("href"), `${shop.payUrl}/logo.svg`);
  }
});
