import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, SMALL_PHONE, useShop } from "./harness.js";
import { eventually, openWebKit } from "./webdriver.js";

const shop = useShop();
const named = (tag, text) => `//${tag}[normalize-space()="${text}"]`;
const skip = process.platform !== "linux" && "WebKitGTK's driver runs on Linux only";

test("in WebKit a buyer goes from the list to a paid order, with a size and a proof of work", { skip }, async (t) => {
  const goodsId = await shop.newGoods({ name: "Trail shoes", variants: [{ name: "41" }, { name: "43" }] });
  const { variants } = await shop.call(shop.merchant, "query ($goodsId: ID!) { goodsDetail(id: $goodsId) { variants { id } } }", { goodsId });
  await shop.newSale({ goodsId, stock: 4, variants: variants.map(({ id }) => ({ variantId: id, stock: 2 })), captchaKinds: ["PROOF_OF_WORK"] });
  const buyer = await shop.newBuyer();
  const { phone } = await shop.call(buyer, "{ me { phone } }");

  const page = await openWebKit(t, SMALL_PHONE);
  await page.goto(shop.url);
  await page.waitFor(named("a", "Trail shoes"));
  await eventually(async () => assert(await page.evaluate(`document.querySelector(".picture img").naturalWidth`), "the first picture is not shown"));
  await page.click(named("a", "Trail shoes"));
  await page.waitFor(named("button", "Buy now"));
  assert(await page.evaluate(`document.querySelector(".buy-bar").getBoundingClientRect().bottom <= innerHeight`));
  await page.click(named("button", "Buy now"));
  await page.waitFor(named("p", "Please choose one."));
  await page.click(named("label", "43"));
  await page.click(named("button", "Buy now"));
  await page.type("//dialog//input[@name='phone']", phone);
  await page.type("//dialog//input[@name='password']", PASSWORD);
  await page.click(named("dialog//button", "Sign in"));
  await page.waitFor(named("h1", "You got it"));
  await page.type("//input[@name='recipient']", "Front desk");
  await page.type("//textarea[@name='address']", "1 Sample Road");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth > innerWidth"), false);
  await page.click(named("button", "Pay now"));

  await page.waitFor(named("h1", "Confirm payment"));
  // A style draws the clock, so only its pixels show that it runs. The first picture may be of the page before.
  // The driver blacks out an element that is low in the window, so the picture is of the whole card.
  const faces = new Set();
  await eventually(async () => assert(faces.add(await page.screenshot("//main")).size > 2, "the time to pay stands still"));
  await page.click("//button[starts-with(., 'Pay CNY')]");
  await page.waitFor(named("h1", "Paid"));
  await page.click(named("a", "Back to the shop"));
  await page.waitFor(named("h1", "Paid, thank you"));
  const [id] = await shop.ordersOf(buyer);
  assert.deepEqual(await shop.readOrder(id, "status variantName address { address }"), { status: "PAID", variantName: "43", address: { address: "1 Sample Road" } });
});
