import assert from "node:assert/strict";
import { pbkdf2Sync } from "node:crypto";
import { test } from "node:test";
import { PASSWORD, PLAIN_HOST, useShop } from "./harness.js";
import { button, intercept, markup, showsAsText, won } from "./steps.js";

const shop = useShop();

const shownOrder = (page) => page.url().split("/orders/")[1];

test("a newcomer finds a sale, registers, buys, pays, gives an address and confirms receipt", async (t) => {
  const page = await shop.open(t, "/");
  await page.getByRole("link", { name: "Pour-over kettle" }).waitFor();
  assert(await page.locator(".offer img").first().evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
  await page.getByRole("link", { name: "Noise-cancelling headphones" }).click();
  await button(page, "Buy now").click();
  await page.getByRole("button", { name: "Create an account" }).click();
  await page.getByLabel("Mobile number").fill(shop.newPhone());
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await won(page);
  const id = shownOrder(page);
  await button(page, "Pay by phone").click();
  assert(await page.getByAltText("QR code").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));

  await button(page, "Pay now").click();
  await page.getByRole("button", { name: /^Pay CNY/ }).click();
  await page.getByRole("link", { name: "Back to the shop" }).click();
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  assert.equal(shownOrder(page), id);

  await page.getByLabel("Recipient").fill("Front desk");
  await page.getByLabel("Phone").fill("12");
  await page.getByLabel("Address").fill("1 Sample Road\nShanghai");
  await button(page, "Save address").click();
  await page.getByText("This is not a phone number.").waitFor();
  await page.getByLabel("Phone").fill("138 0013 8000");
  await button(page, "Save address").click();
  await page.getByText("Front desk · +8613800138000").waitFor();

  await shop.act("shipOrder", id, `carrier: "Post", trackingNumber: "PN123"`);
  await page.getByText("PN123").waitFor();
  await button(page, "Confirm receipt").click();
  await button(page.getByRole("dialog"), "Confirm receipt").click();
  await page.getByRole("heading", { name: "Order complete" }).waitFor();
  await page.getByRole("link", { name: "My orders" }).click();
  await page.locator(".orders").getByText("Received").waitFor();
});

test("an order turns to paid when another device pays, and keeps a half-typed address", async (t) => {
  const { page } = await shop.openSale(t);
  await button(page, "Buy now").click();
  await page.getByLabel("Recipient").fill("Front d");
  const started = page.waitForResponse((response) => response.request().postData()?.includes("startPayment"));
  await button(page, "Pay by phone").click();
  await fetch((await (await started).json()).data.startPayment.payment.url, { method: "POST" });
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  assert.equal(await page.getByLabel("Recipient").inputValue(), "Front d");
});

test("a payment is opened only on a press, and a busy provider is waited for in view", async (t) => {
  const { page } = await shop.openSale(t);
  let calls = 0;
  const busy = { errors: [{ message: "No room.", extensions: { code: "BUSY", retryAfterMs: 1500 } }] };
  await intercept(page, "StartPayment", (route, count) => ((calls = count) === 1 ? route.fulfill({ json: busy }) : route.fallback()));
  await button(page, "Buy now").click();
  await button(page, "Pay now").waitFor();
  assert.equal(calls, 0);
  await button(page, "Pay now").click();
  await page.getByText("We will try again in about 2 s").waitFor();
  await page.waitForURL(/\/payments\/sandbox\//);
  assert.equal(calls, 2);
});

test("the countdown is right on a device that is ten minutes fast, and after its clock jumps", async (t) => {
  const prepare = (page) => page.addInitScript("{ const real = Date.now; window.skew = 600_000; Date.now = () => real() + window.skew; }");
  const { page } = await shop.openSale(t, { opensInMs: 300_000 }, { prepare });
  const underFiveMinutes = page.getByRole("timer").filter({ hasText: /^04:\d\d$/ });
  await underFiveMinutes.waitFor();
  assert(await button(page, "Not open yet").isDisabled());

  const measured = page.waitForResponse((response) => response.request().postData()?.includes("serverTime"));
  const before = await page.getByRole("timer").textContent();
  await page.evaluate("window.skew = -600_000");
  await measured;
  await underFiveMinutes.filter({ hasNotText: before }).waitFor();
});

test("the button comes alive at the start by the clock alone, on a device that is ten minutes slow", async (t) => {
  const prepare = async (page) => {
    await page.addInitScript("{ const real = Date.now; Date.now = () => real() - 600_000; }");
    await page.routeWebSocket("/graphql", () => {});
    await page.route(/SaleState/, () => {});
  };
  // The page is up before the sale is made, so that loading it does not eat the wait.
  const buyer = await shop.newBuyer();
  const page = await shop.open(t, "/#/orders", { as: buyer, prepare });
  await page.getByRole("heading", { name: "No orders yet" }).waitFor();
  await page.goto(`/#/sales/${await shop.newSale({ opensInMs: 8_000 })}`);
  assert(await button(page, "Not open yet").isDisabled());
  await button(page, "Buy now").dblclick();
  await won(page);
  assert.deepEqual(await shop.ordersOf(buyer), [shownOrder(page)]);
});

test("of two buyers racing for one unit one wins, and the other gets it when it comes back", async (t) => {
  const { id, page: first } = await shop.openSale(t, { stock: 1 });
  const pages = [first, await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() })];
  // Both hold a path before either spends it.
  const held = [];
  for (const page of pages) {
    await intercept(page, "Purchase", (route, count) => (count > 1 ? route.continue() : held.push(route) === 2 && held.forEach((each) => each.continue())));
  }
  for (const page of pages) await button(page, "Buy now").click();
  await Promise.all(pages.map((page) => page.getByText(/You got it|Every unit is taken/).waitFor()));
  assert.equal(pages.filter(shownOrder).length, 1);

  const [winner, loser] = shownOrder(first) ? pages : pages.reverse();
  assert(await button(loser, "Sold out").isDisabled());
  await loser.getByText("Not yet paid for: 1.").waitFor();
  await button(winner, "Cancel order").click();
  await button(winner.getByRole("dialog"), "Cancel order").click();
  await winner.getByRole("heading", { name: "Order cancelled" }).waitFor();
  await button(loser, "Buy now").click();
  await won(loser);
});

test("the page follows a pause and the end across a broken socket", async (t) => {
  const sockets = [];
  const prepare = async (page) => {
    await page.route(/SaleState/, () => {});
    await page.routeWebSocket("/graphql", (socket) => sockets.push(socket) && socket.connectToServer());
  };
  const { page, id } = await shop.openSale(t, {}, { prepare });
  await button(page, "Buy now").waitFor();
  await shop.act("pauseSale", id);
  assert(await button(page, "Paused").isDisabled());
  await sockets[0].close({ code: 1001 });
  await shop.act("endSale", id);
  assert(await button(page, "Ended").isDisabled());
  assert.equal(sockets.length, 2);
});

test("a reload in mid-purchase ends at the same order", async (t) => {
  const { page, buyer } = await shop.openSale(t, { perBuyerLimit: 5 });
  const ordered = new Promise((resolve) => intercept(page, "Purchase", (route, count) => (count === 1 ? resolve(route.fetch()) : route.continue())));
  await button(page, "Buy now").click();
  const { data } = await (await ordered).json();
  assert(await button(page, "Buying…").isDisabled());
  await page.reload();
  await won(page);
  assert.equal(shownOrder(page), data.purchase.purchase.order.id);
  assert.deepEqual(await shop.ordersOf(buyer), [shownOrder(page)]);
});

test("BUSY, RATE_LIMITED and a lost reply are retried with the same path, and no sooner than asked", async (t) => {
  const { page, buyer } = await shop.openSale(t, { perBuyerLimit: 5 }, { expected: /ERR_CONNECTION_RESET/ });
  const calls = [];
  await intercept(page, "Purchase", async (route, count) => {
    calls.push({ at: performance.now(), body: route.request().postData() });
    const code = ["BUSY", "RATE_LIMITED"][count - 1];
    if (code) return route.fulfill({ json: { errors: [{ message: code, extensions: { code, retryAfterMs: 600 } }] } });
    return count === 3 ? route.fetch().then(() => route.abort("connectionreset")) : route.continue();
  });
  await button(page, "Buy now").click();
  await won(page);
  assert.deepEqual(calls.map(({ body }) => body), Array(4).fill(calls[0].body));
  assert(calls[1].at - calls[0].at >= 600 && calls[2].at - calls[1].at >= 600);
  assert.deepEqual(await shop.ordersOf(buyer), [shownOrder(page)]);
});

test("a refused access token is refreshed, and an ended session asks to sign in", async (t) => {
  const buyer = await shop.newBuyer();
  const page = await shop.open(t, "/#/orders", { as: { ...buyer, accessToken: "stale" } });
  await page.getByRole("heading", { name: "No orders yet" }).waitFor();
  await shop.call(buyer, "mutation { logout { endedSessions } }");
  await page.reload();
  await page.getByText("Your session has ended.").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("heading", { name: "Sign in to see your orders" }).waitFor();
});

test("a proof of work is solved in a worker", async (t) => {
  const { page } = await shop.openSale(t, { captchaKinds: ["PROOF_OF_WORK"] });
  await Promise.all([page.waitForEvent("worker"), button(page, "Buy now").click()]);
  await won(page);
});

test("on plain HTTP a proof of work asks for HTTPS, and a picture is used if the sale has one", async (t) => {
  const baseURL = shop.url.replace("127.0.0.1", PLAIN_HOST);
  const { page } = await shop.openSale(t, { captchaKinds: ["PROOF_OF_WORK"] }, { baseURL });
  assert.equal(await page.evaluate("isSecureContext"), false);
  await button(page, "Buy now").click();
  await page.getByText("Open the shop with https://").waitFor();

  await page.goto(`/#/sales/${await shop.newSale({ captchaKinds: ["PICTURE", "PROOF_OF_WORK"], goods: { name: "Guarded teapot" } })}`);
  await page.getByRole("heading", { name: "Guarded teapot" }).waitFor();
  await button(page, "Buy now").click();
  await page.getByAltText("A picture of a sum").waitFor();
  assert.equal(await page.getByText("Let your device do the check").count(), 0);

  await page.goto(`/#/sales/${await shop.newSale({ goods: { name: "Open teapot" } })}`);
  await page.getByRole("heading", { name: "Open teapot" }).waitFor();
  await button(page, "Buy now").click();
  await won(page);
});

test("a picture captcha explains a slip, replaces a spent sum and takes the right answer", async (t) => {
  const { page, id, buyer } = await shop.openSale(t, { captchaKinds: ["PICTURE", "PROOF_OF_WORK"] });
  // A test cannot read a picture, so the second one gets the id of a puzzle whose answer it can work out.
  const { captcha } = await shop.call(
    buyer,
    "mutation ($id: ID!) { requestCaptcha(input: {saleId: $id, kind: PROOF_OF_WORK}) { captcha { id proofOfWork { nonce salt cost keyLength keyPrefix } } } }",
    { id },
  );
  const { nonce, salt, cost, keyLength, keyPrefix } = captcha.proofOfWork;
  const key = (counter) => pbkdf2Sync(Buffer.from(nonce + counter.toString(16).padStart(8, "0"), "hex"), Buffer.from(salt, "hex"), cost, keyLength, "sha256");
  let answer = 0;
  while (!key(answer).toString("hex").startsWith(keyPrefix)) answer++;
  await intercept(page, "Captcha", async (route, count) => {
    const json = await (await route.fetch()).json();
    if (count === 2) json.data.requestCaptcha.captcha.id = captcha.id;
    await route.fulfill({ json });
  });

  await button(page, "Buy now").click();
  const picture = () => page.getByAltText("A picture of a sum").getAttribute("src");
  const enter = (text) => page.getByLabel("Result of the sum").fill(text).then(() => button(page, "Continue").click());
  const first = await picture();
  await enter("seven");
  await page.getByText("Enter a number.").waitFor();
  assert.equal(await picture(), first);
  await enter("9999");
  await page.getByText("That was not the answer.").waitFor();
  assert.notEqual(await picture(), first);
  await enter(` ${answer} `);
  await won(page);
});

test("a dismissed picture frees the button, and the device can do the check instead", async (t) => {
  const { page } = await shop.openSale(t, { captchaKinds: ["PICTURE", "PROOF_OF_WORK"] });
  await button(page, "Buy now").click();
  await page.getByLabel("Result of the sum").press("Escape");
  await button(page, "Buy now").click();
  await page.getByRole("button", { name: "Let your device do the check" }).click();
  await won(page);
});

test("a buyer enters a draw, leaves, enters again and wins; the next in line gets the unit back; the last is told", async (t) => {
  const { page, id, buyer } = await shop.openSale(t, { admission: "LINE", stock: 1, opensInMs: 600_000 });
  await button(page, "Enter the draw").click();
  await button(page, "Leave the line").click();
  await button(page.getByRole("dialog"), "Leave the line").click();
  await page.getByText("You have left the line.").waitFor();
  await button(page, "Enter the draw").click();
  await page.getByText("You are in the draw.").waitFor();
  await page.reload();
  await page.getByText("You are in the draw.").waitFor();
  for (const text of ["Secret until the draw", "must trust those who run the server"]) await page.getByText(text).waitFor();
  await shop.startIn(id, 3_000);
  await won(page);

  const later = [];
  for (const position of [1, 2]) {
    const next = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });
    await button(next, "Join the line").click();
    await next.getByText(`No. ${position}`).waitFor();
    later.push(next);
  }
  const { draw } = await shop.call(null, "query ($id: ID!) { sale(id: $id) { draw { seed seedHash } } }", { id });
  for (const hex of [draw.seed, draw.seedHash]) await later[0].getByText(hex, { exact: true }).waitFor();

  await shop.call(buyer, "mutation ($id: ID!) { cancelOrder(id: $id) { userErrors { message } } }", { id: shownOrder(page) });
  await won(later[0]);
  await later[1].getByText("No. 1").waitFor();
  await shop.act("endSale", id);
  await later[1].getByText("Not this time").waitFor();
});

test("markup in every text field stays text, and fits a phone", async (t) => {
  const imageUrl = `https://pictures.example/a.svg?"><u/id=x>`;
  const name = `${markup("name")}${"W".repeat(100)}`;
  const id = await shop.newSale({ goods: { name, title: markup("title"), detail: markup("detail"), imageUrl } });
  const page = await shop.open(t, "/", { as: await shop.newBuyer(markup("nickname")) });
  const shows = (...fields) => showsAsText(page, ...fields);

  await shows("nickname", "name", "title");
  await page.goto(`/#/sales/${id}`);
  await shows("detail", "name", "title");
  await button(page, "Buy now").click();
  await page.getByLabel("Recipient").fill(markup("recipient"));
  await page.getByLabel("Address").fill(markup("address"));
  await button(page, "Save address").click();
  await button(page, "Change address").waitFor();
  await shop.act("markOrderPaid", shownOrder(page), `reference: "cash", amount: {amount: "9.90", currency: "CNY"}`);
  await shop.act("shipOrder", shownOrder(page), `carrier: "${markup("carrier")}", trackingNumber: "${markup("number")}"`);
  await shows("name", "recipient", "address", "carrier", "number");
  await page.getByRole("link", { name: "My orders" }).click();
  await page.locator(".orders").waitFor();
  await shows("name");
});

test("a Chinese device gets Chinese, a failed page can be tried again, and a wrong link says so", async (t) => {
  const prepare = (page) => page.route(/Sales/, (route) => route.fulfill({ json: { errors: [{ message: "no", extensions: { code: "UNAVAILABLE", retryAfterMs: 60_000 } }] } }), { times: 1 });
  const page = await shop.open(t, "/", { locale: "zh-CN", prepare });
  await page.getByText("服务暂时不可用").waitFor();
  await button(page, "重试").click();
  await page.getByRole("heading", { name: "限时秒杀" }).waitFor();
  assert.equal(await page.locator("html").getAttribute("lang"), "zh-Hans");
  await page.goto("/#/sales/nonsense");
  await page.getByRole("heading", { name: "活动不存在" }).waitFor();
  await button(page, "English").click();
  await page.getByRole("heading", { name: "There is no such sale" }).waitFor();
});

test("a session is renewed once before the start, and not at the press", async (t) => {
  const renewals = [];
  const prepare = (page) => page.on("request", (request) => /mutation Refresh/.test(request.postData() ?? "") && renewals.push(Date.now()));
  const page = await shop.open(t, "/#/orders", { as: await shop.newBuyer(), prepare });
  await page.getByRole("heading", { name: "No orders yet" }).waitFor();
  await page.goto(`/#/sales/${await shop.newSale({ opensInMs: 3_600_000 })}`);
  await button(page, "Not open yet").waitFor();
  const id = await shop.newSale({ opensInMs: 7_000 });
  assert.deepEqual(renewals, [], "an hour is too early");

  await page.goto(`/#/sales/${id}`);
  await button(page, "Buy now").click();
  await won(page);

  assert.equal(renewals.length, 1);
  assert(renewals[0] < Date.parse((await shop.readSale(id, "startsAt")).startsAt));
});
