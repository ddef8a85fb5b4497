import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { useShop } from "./harness.js";
import { button, hasFocus, inDialog, intercept, link, markup, pressEnter, showsAsText } from "./steps.js";

const shop = useShop();

const units = (page, text) => page.getByRole("img", { name: `Now ${text}` }).waitFor();

test("the live view follows the units, and pauses, restocks and ends a sale from the keyboard", async (t) => {
  const id = await shop.newSale({ stock: 4, goods: { stock: 20 } });
  const page = await shop.openConsole(t, `/sales/${id}`);
  await units(page, "0 paid, 0 unpaid and 4 free");
  const [first] = [await shop.newOrder(id), await shop.newOrder(id)];
  await units(page, "0 paid, 2 unpaid and 2 free");
  await shop.markPaid(first);
  await units(page, "1 paid, 1 unpaid and 2 free");
  const heights = await page.locator(".plot path").evaluateAll((areas) => areas.map((area) => [area.getAttribute("class"), area.getBBox().height]));
  assert.deepEqual(Object.fromEntries(heights), { paid: 250, unpaid: 500, free: 1000 });

  await pressEnter(button(page, "Pause"));
  await hasFocus(button(page, "Resume"));
  assert.equal((await shop.readSale(id, "status")).status, "PAUSED");
  await pressEnter(button(page, "Resume"));
  await hasFocus(button(page, "Pause"));
  assert.equal((await shop.readSale(id, "status")).status, "OPEN");

  await pressEnter(button(page, "Change stock"));
  await page.getByLabel("Units in all").fill("1");
  await page.keyboard.press("Enter");
  await page.getByText("This must be at least 2, the units that orders hold.").waitFor();
  await page.getByLabel("Units in all").fill("10");
  await page.keyboard.press("Enter");
  await units(page, "1 paid, 1 unpaid and 8 free");
  await page.getByText("Units on offer: from 4 to 10").waitFor();
  await hasFocus(button(page, "Change stock"));

  await pressEnter(button(page, "End sale"));
  await pressEnter(inDialog(page, "Go back"));
  assert.equal((await shop.readSale(id, "status")).status, "OPEN");
  await pressEnter(button(page, "End sale"));
  await pressEnter(inDialog(page, "End sale"));
  await page.locator(".totals div", { hasText: "Back in stock8" }).waitFor();
  await units(page, "1 paid, 1 unpaid and 0 free");
  assert.equal(await button(page, "Pause").count(), 0);
});

test("a unit refunded after shipping is not shown as paid", async (t) => {
  const id = await shop.newSale();
  const order = await shop.newOrder(id);
  await shop.markPaid(order);
  await shop.setAddress(order);
  await shop.act("shipOrder", order, `carrier: "Post", trackingNumber: "1"`);
  const page = await shop.openConsole(t, `/sales/${id}`);
  await units(page, "1 paid, 0 unpaid and 4 free");
  await shop.act("refundOrder", order);
  await units(page, "0 paid, 0 unpaid and 4 free");
});

test("a sale that has not started can be paused, resumed and moved", async (t) => {
  const id = await shop.newSale({ opensInMs: 3_600_000 });
  const page = await shop.openConsole(t, `/sales/${id}`, { timezoneId: "UTC" });
  await button(page, "Pause").click();
  await button(page, "Resume").click();
  await button(page, "Pause").waitFor();
  await button(page, "Reschedule").click();
  await page.getByLabel("Starts").fill("2090-01-01T10:00");
  await page.getByLabel("Ends").fill("2090-01-01T11:00");
  await inDialog(page, "Save").click();
  await page.getByText("Rescheduled").waitFor();
  assert.equal((await shop.readSale(id, "startsAt")).startsAt, "2090-01-01T10:00:00.000Z");
});

test("a line applied for in the console is joined in the storefront, and the console counts who waits", async (t) => {
  const page = await shop.openConsole(t, `/goods/${await shop.newGoods({ name: "Lined teapot" })}/apply`, { timezoneId: "UTC" });
  await page.getByLabel("Sale price").fill("9.90");
  await page.getByLabel("Units on offer").fill("1");
  await page.getByLabel("Starts").fill(new Date(Date.now() + 600_000).toISOString().slice(0, 16));
  await page.getByLabel("Draw and line").check();
  await button(page, "Submit for review").click();
  await page.getByText("waiting for an operator").waitFor();
  const id = page.url().split("/sales/")[1];
  await shop.approve(id);

  const buyer = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });
  await button(buyer, "Enter the draw").click();
  await page.locator(".waiting dd", { hasText: "1" }).waitFor();
  await link(page, "Sales").click();
  await page.getByRole("listitem").filter({ hasText: "Line: 1 waiting" }).getByRole("link", { name: "Lined teapot" }).click();
  await shop.startIn(id, 3_000);
  await buyer.getByRole("heading", { name: "You got it" }).waitFor();
  await units(page, "0 paid, 1 unpaid and 0 free");
  assert.equal(await page.locator(".waiting dd").textContent(), "0");
});

test("times are read in the zone that is shown, and one that its clocks skip or repeat is refused", async (t) => {
  const page = await shop.openConsole(t, `/goods/${await shop.newGoods()}/apply`, { timezoneId: "America/New_York" });
  assert.equal(await page.getByLabel("Time zone").inputValue(), "America/New_York");
  const submit = async (label, value) => page.getByLabel(label).fill(value).then(() => button(page, "Submit for review").click());
  await page.getByLabel("Sale price").fill("1,5,0");
  await page.getByLabel("Units on offer").fill("7");
  await page.getByLabel("Limit per buyer").fill("");
  await page.getByLabel("Minutes to pay").fill("1.5");
  await page.getByLabel("Proof of work").check();
  await page.getByLabel("Ends").fill("2037-12-01T00:00");
  await submit("Starts", "2037-03-08T02:30");
  await page.getByText("skip that time").waitFor();
  await submit("Starts", "2037-11-01T01:30");
  await page.getByText("show that time twice").waitFor();
  await page.getByLabel("Time zone").selectOption("Asia/Shanghai");
  await page.getByText(/From Nov 1, 2037, 1:30.AM GMT\+8/).waitFor();
  await button(page, "Submit for review").click();
  await page.getByText("Enter an amount in CNY").waitFor();
  await submit("Sale price", "101");
  await page.getByText("must be at most the regular price, CN¥100.00").waitFor();
  await hasFocus(page.getByLabel("Sale price"));
  await submit("Sale price", " １．５ ");
  await page.getByText("waiting for an operator").waitFor();

  assert.deepEqual(await shop.readSale(page.url().split("/sales/")[1], "startsAt endsAt price { amount } stock perBuyerLimit payWithinSeconds captchaKinds admission"), {
    startsAt: "2037-10-31T17:30:00.000Z",
    endsAt: "2037-11-30T16:00:00.000Z",
    price: { amount: "1.50" },
    stock: 7,
    perBuyerLimit: null,
    payWithinSeconds: 90,
    captchaKinds: ["PROOF_OF_WORK"],
    admission: "FIRST_COME",
  });
});

test("an application is withdrawn, rejected, edited and resubmitted, and terms that changed unseen are not approved", async (t) => {
  const id = await shop.newApplication({ payWithinSeconds: 100, goods: { name: "Disputed teapot" } });
  const untouched = () => shop.readSale(id, "startsAt endsAt payWithinSeconds");
  const before = await untouched();
  const page = await shop.openConsole(t, `/sales/${id}`);
  await button(page, "Withdraw").click();
  await button(page, "Resubmit").click();
  await button(page, "Withdraw").waitFor();

  const operator = await shop.openConsole(t, "/review", { as: shop.operator });
  const entry = operator.getByRole("listitem").filter({ hasText: "Disputed teapot" });
  await button(entry, "Reject").click();
  await operator.getByLabel("Reason").fill("Too few units");
  await inDialog(operator, "Reject").click();
  await page.getByText("The operator's reason: Too few units").waitFor();
  await link(page, "Edit").click();
  await page.getByLabel("Units on offer").fill("50");
  await button(page, "Save and resubmit").click();
  await page.getByText("waiting for an operator").waitFor();
  assert.deepEqual(await untouched(), before);

  await operator.reload();
  await entry.getByText("50", { exact: true }).waitFor();
  await shop.act("updateSale", id, "input: {stock: 77}");
  await button(entry, "Approve").click();
  await entry.getByText("77", { exact: true }).waitFor();
  assert.equal((await shop.readSale(id, "review")).review, "PENDING");
  await button(entry, "Approve").click();
  await entry.getByText("Approved").waitFor();
  assert.deepEqual(await shop.readSale(id, "review stock"), { review: "APPROVED", stock: 77 });
});

test("editing goods keeps the stock that a sale took while the form was open", async (t) => {
  const id = await shop.newApplication({ goods: { name: "Plain teapot", sku: "OLD", stock: 20 } });
  const page = await shop.openConsole(t, "/goods");
  await page.getByLabel("Search").fill("plain tea");
  await page.keyboard.press("Enter");
  await page.getByText("Desk lamp").waitFor({ state: "detached" });
  await link(page, "Edit").click();
  await page.getByLabel("Name", { exact: true }).fill("Glazed teapot");
  await page.getByLabel("SKU", { exact: true }).fill("");
  await shop.approve(id);
  await button(page, "Save").click();
  await page.getByText("only an operator can change it").waitFor();
  await page.getByLabel("Name", { exact: true }).fill("Plain teapot");
  await button(page, "Save").click();
  await page.getByRole("listitem").filter({ hasText: "Plain teapot" }).getByText("15 in stock").waitFor();
  assert.equal((await shop.readSale(id, "goods { sku }")).goods.sku, null);
});

test("an application whose reply is lost is made once", async (t) => {
  const goodsId = await shop.newGoods();
  const page = await shop.openConsole(t, `/goods/${goodsId}/apply`, { expected: /ERR_CONNECTION_RESET/ });
  await intercept(page, "SubmitSale", (route, count) => (count > 1 ? route.continue() : route.fetch().then(() => route.abort("connectionreset"))));
  await page.getByLabel("Sale price").fill("5");
  await page.getByLabel("Units on offer").fill("3");
  await button(page, "Submit for review").click();
  await page.getByText("waiting for an operator").waitFor();
  assert.equal((await shop.call(shop.merchant, "query ($goodsId: ID) { mySales(goodsId: $goodsId) { nodes { id } } }", { goodsId })).nodes.length, 1);
});

test("orders are filtered, looked up, marked paid, refunded and exported", async (t) => {
  const id = await shop.newSale();
  const orders = [await shop.newOrder(id, await shop.newBuyer("Ready")), await shop.newOrder(id, await shop.newBuyer("Owing"))];
  await shop.markPaid(orders[0]);
  await shop.setAddress(orders[0]);
  const page = await shop.openConsole(t, "/orders");
  await page.getByLabel("Sale", { exact: true }).selectOption(id);
  const owing = page.getByRole("listitem").filter({ hasText: "Owing" });
  await button(owing, "Mark paid").click();
  await page.getByLabel("Reference", { exact: true }).fill("Transfer 7");
  await inDialog(page, "Mark paid").click();
  await button(owing, "Refund").waitFor();
  assert.equal(await button(owing, "Ship").count(), 0);

  const search = (text) => page.getByLabel("Find an order").fill(text).then(() => page.keyboard.press("Enter"));
  await search("nonsense");
  await page.getByText("Nothing matches").waitFor();
  await search(` ${orders[1].toUpperCase()} `);
  await owing.waitFor();
  assert.equal(await page.getByRole("listitem").count(), 1);
  await search("");

  await page.getByLabel("Status").selectOption("Ready to ship");
  await page.reload();
  await button(page, "Refund").click();
  assert.equal(await owing.count(), 0);
  await inDialog(page, "Refund").click();
  await page.getByRole("listitem").getByText("Refunded").waitFor();

  await page.getByLabel("Status").selectOption("All");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export orders").click()]);
  const csv = readFileSync(await download.path(), "utf8");
  assert.match(csv, new RegExp(`^\uFEFForder_id.*\r\n.*${orders[0]}.*REFUNDED.*Front desk.*\r\n.*${orders[1]}.*PAID.*\r\n$`));
});

test("a refund that has failed for good shows why as text, and has a filter", async (t) => {
  const id = await shop.newSale();
  const order = await shop.newOrder(id);
  await shop.markPaid(order);
  await shop.act("refundOrder", order);
  // The sandbox's refunds never fail, so the list is given the answer of a provider whose do.
  const prepare = (page) =>
    intercept(page, "ShopOrders", async (route) => {
      const json = await (await route.fetch()).json();
      for (const { payments } of json.data.merchantOrders.nodes) Object.assign(payments[0].refunds[0], { status: "FAILED", problem: markup("problem") });
      return route.fulfill({ json });
    });
  const page = await shop.openConsole(t, `/orders?sale=${id}`, { prepare });
  await showsAsText(page, "problem");
  await button(page, "Retry refund").click();
  await page.getByText("The refund is being tried again.").waitFor();
  assert.equal(await button(page, "Retry refund").count(), 0);
  await page.getByLabel("Status").selectOption("Refund failed");
  await page.getByText("Nothing matches").waitFor();
});

test("an export refreshes a token that has run out", async (t) => {
  const page = await shop.openConsole(t, `/orders?sale=${await shop.newSale()}`, { as: await shop.login("+8613800138001"), expected: /401/ });
  await page.getByRole("heading", { name: "No orders yet" }).waitFor();
  await page.evaluate(() => (localStorage["seckill.session"] = JSON.stringify({ ...JSON.parse(localStorage["seckill.session"]), accessToken: "stale" })));
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export orders").click()]);
  assert.match(readFileSync(await download.path(), "utf8"), /order_id/);
});

test("a buyer is turned away until made a merchant, and then finds an empty shop and no other's", async (t) => {
  const user = await shop.newBuyer();
  const turnedAway = await shop.openConsole(t, "/", { as: user, locale: "zh-CN" });
  await turnedAway.getByRole("heading", { name: "当前是买家账号" }).waitFor();
  const page = await shop.openConsole(t, "/", { as: await shop.promote(user), locale: "zh-CN" });
  await page.getByRole("heading", { name: "还没有活动" }).waitFor();
  assert.deepEqual(await page.getByRole("navigation").getByRole("link").allTextContents(), ["活动", "商品", "订单", "待发货", "员工", "API 密钥", "事件推送"]);
  await link(page, "商品").click();
  await page.getByRole("heading", { name: "还没有商品" }).waitFor();
  await page.goto(`/console#/sales/${await shop.newSale()}`);
  await page.getByRole("heading", { name: "没有找到相关内容" }).waitFor();
  await page.goto("/console#/review");
  await page.getByText("当前账号无权进行此操作").waitFor();
});

test("markup in every text field stays text, and fits a phone", async (t) => {
  const user = await shop.promote(await shop.newBuyer(markup("merchant")));
  const page = await shop.open(t, "/console#/goods/new", { as: user });
  const typed = { Name: `${markup("name")}${"W".repeat(100)}`, Subtitle: `">${markup("title")}`, Description: `</textarea>${markup("detail")}`, SKU: `${markup("sku")}${"W".repeat(50)}` };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(text);
  await page.getByLabel("Picture URL").fill(`https://pictures.example/a.svg?"><u/id=x>`);
  await page.getByLabel("Regular price").fill("100");
  await button(page, "Save").click();
  await showsAsText(page, "merchant", "name", "sku");
  await link(page, "Edit").click();
  for (const [label, text] of Object.entries(typed)) assert.equal(await page.getByLabel(label, { exact: true }).inputValue(), text);
  await page.goBack();
  await link(page, "Apply for a sale").click();
  await page.getByLabel("Sale price").fill("9.90");
  await page.getByLabel("Units on offer").fill("1");
  await page.getByLabel("Starts").fill("2020-01-01T00:00");
  await showsAsText(page, "name");
  await button(page, "Submit for review").click();
  await page.getByText("waiting for an operator").waitFor();
  const id = page.url().split("/sales/")[1];

  const operator = await shop.open(t, "/console#/review", { as: shop.operator });
  const entry = operator.getByRole("listitem").filter({ hasText: markup("name") });
  await entry.getByText("Description").click();
  await showsAsText(operator, "merchant", "name", "title", "detail");
  await button(entry, "Reject").click();
  await operator.getByLabel("Reason").fill(`${markup("reason")}${"W".repeat(100)}`);
  await inDialog(operator, "Reject").click();
  await showsAsText(page, "reason", "name");
  await button(page, "Resubmit").click();
  await button(page, "Withdraw").waitFor();
  await shop.approve(id);
  await link(operator, "Sales").click();
  await operator.getByRole("heading", { name: "Sales" }).waitFor();
  await showsAsText(operator, "name", "merchant");

  const order = await shop.newOrder(id, await shop.newBuyer(markup("buyer")));
  await shop.act("setOrderAddress", order, `input: {recipient: "${markup("recipient")}", phone: "13800138000", address: "${markup("address")}"}`, shop.operator);
  await link(page, "Orders").click();
  await button(page, "Mark paid").click();
  await page.getByRole("dialog").getByText(markup("buyer")).waitFor();
  await page.getByLabel("Reference", { exact: true }).fill(markup("reference"));
  await inDialog(page, "Mark paid").click();
  await button(page.getByRole("listitem"), "Ship").click();
  await page.getByLabel("Carrier").fill(markup("carrier"));
  await page.getByLabel("Tracking number").fill(markup("number"));
  await inDialog(page, "Ship").click();
  await showsAsText(page, "name", "buyer", "recipient", "address", "carrier", "number");
});
