import assert from "node:assert/strict";
import { test } from "node:test";
import { SMALL_PHONE, useShop } from "./harness.js";
import { button, hasFocus, inDialog, isGone } from "./steps.js";

const shop = useShop();
const phone = { viewport: SMALL_PHONE, hasTouch: true, isMobile: true };

async function withSizes(name) {
  const goodsId = await shop.newGoods({ name, title: "A subtitle that is long enough to take a second line on a phone", variants: Array.from({ length: 14 }, (_, i) => ({ name: `EU ${35 + i}` })) });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  return { goodsId, stock: 42, perBuyerLimit: 3, variants: variants.map(({ id }) => ({ variantId: id, stock: 3 })) };
}

/** All of it is on the screen, with nothing over it. */
async function inView(locator) {
  const seen = await locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [top + 1, bottom - 1].map((y) => element.contains(document.elementFromPoint((left + right) / 2, y)));
  });
  assert.deepEqual(seen, [true, true], `${locator} is out of view`);
}

test("on a small phone the button stays in view and hides nothing, and the list marks a sale that needs a pass", async (t) => {
  await shop.call(shop.merchant, "mutation { rotatePassSecret { secret } }");
  const page = await shop.open(t, "/", { ...phone, as: await shop.newBuyer() });
  for (const [name, label, terms] of [
    ["Sized", "Buy now", { captchaKinds: ["PICTURE"] }],
    ["Lined", "Enter the draw", { admission: "LINE", opensInMs: 600_000 }],
    ["Members", "You need a pass", { passUntil: new Date(Date.now() + 600_000) }],
  ]) {
    await page.goto(`/#/sales/${await shop.newSale({ ...(await withSizes(name)), ...terms })}`);
    await inView(button(page, label));
    await inView(page.locator(".sale .prices"));
    await page.evaluate("scrollTo(0, document.documentElement.scrollHeight)");
    await inView(button(page, label));
    await inView(page.locator(".sale dd").last());
    if (!terms.captchaKinds) continue;
    await page.getByLabel("EU 48").check();
    await button(page, label).click();
    await inView(inDialog(page, "Continue"));
  }

  await page.goto("/#/");
  const card = (name) => page.getByRole("listitem").filter({ hasText: name });
  await card("Members").getByText("Pass needed").waitFor();
  assert(await card("Sized").getByText("Pass needed").isHidden());
});

test("what a form lacks is asked for in the page's language, and not the browser's", async (t) => {
  const prepare = (page) => page.addInitScript(`localStorage.setItem("seckill.language", '"zh"'); addEventListener("invalid", (event) => setTimeout(() => (window.bubbled ||= !event.defaultPrevented)), true)`);
  const { page } = await shop.openSale(t, await withSizes("Boots"), { ...phone, prepare });
  const buy = page.locator(".buy-bar button");
  const prompt = (text) => page.getByRole("alert").filter({ hasText: text });
  await page.getByRole("spinbutton").fill("4");
  await page.evaluate("scrollTo(0, 0)");
  await buy.click();
  await inView(prompt("请选择一项。"));
  await hasFocus(page.getByLabel("EU 35"));
  await page.getByLabel("EU 41").check();
  await isGone(prompt("请选择一项。"));
  for (const [typed, text] of [["4", "不能大于 3。"], ["0", "不能小于 1。"], ["1.5", "请输入整数。"], ["", "请填写此项。"]]) {
    await page.getByRole("spinbutton").evaluate((input, value) => (input.value = value), typed);
    await buy.click();
    await inView(prompt(text));
    assert.equal(await page.locator(".error:not(:empty)").count(), 1);
  }
  assert.equal(await page.evaluate("bubbled"), false);

  const desk = await shop.openConsole(t, "/orders", { prepare });
  await desk.locator("[name=from]").fill("1900-01-01");
  await desk.locator("[name=from]").press("Enter");
  await desk.getByText(/不能早于 19\d\d年/).waitFor();
});

test("the wait for another code counts down, and ends early for another number", async (t) => {
  const page = await shop.open(t, "/", phone);
  await button(page, "Sign in").click();
  await inDialog(page, "Forgot your password?").click();
  await inDialog(page, "Send a code").click();
  await page.getByText("Please fill this in.").waitFor();
  const [number, waiting] = [shop.newPhone(), page.getByRole("button", { name: /^Send again in 00:\d\d$/ })];
  await page.getByLabel("Mobile number").fill(number);
  await inDialog(page, "Send a code").click();
  assert(await waiting.isDisabled());
  await page.getByLabel("Mobile number").fill(shop.newPhone());
  assert(await inDialog(page, "Send a code").isEnabled());
  await page.getByLabel("Mobile number").fill(number);
  await waiting.waitFor();
  await page.clock.setFixedTime(Date.now() + 60_000);
  assert(await inDialog(page, "Send a code").isEnabled());
});

test("the sandbox's time to pay counts down to zero without a script", { timeout: 90_000 }, async (t) => {
  const { page } = await shop.openSale(t, { payWithinSeconds: 3_900 }, phone);
  await button(page, "Buy now").click();
  await button(page, "Pay now").click();
  const clock = page.locator(".clock");
  const [hours, minutes, seconds] = (await page.locator(".detail .unseen").textContent()).split(":").map(Number);
  const given = hours * 3600 + minutes * 60 + seconds;
  assert(given > 3_800 && given <= 3_900, `${given} seconds are left`);
  const shownAfter = (elapsed) =>
    clock.evaluate((element, elapsed) => {
      element.getAnimations({ subtree: true })[0].currentTime = elapsed * 1000 + 100;
      return getComputedStyle(element, "::after").counterReset;
    }, elapsed);
  assert.equal(await shownAfter(0), `h ${hours} m ${minutes} s ${seconds}`);
  assert.equal(await shownAfter(given - 3_599), "h 0 m 59 s 59");
  assert.equal(await shownAfter(given), "h 0 m 0 s 0");
  const running = await page.reload().then(() => clock.screenshot());
  while (running.equals(await clock.screenshot())) t.signal.throwIfAborted();
  assert.equal(await page.locator("script").count(), 0);
});
