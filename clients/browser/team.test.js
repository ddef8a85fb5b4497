import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { startDemo } from "../demo.js";
import { PASSWORD, useShop } from "./harness.js";
import { button, inDialog, isGone, link, markup, showsAsText, signIn } from "./steps.js";

const shop = useShop(() => startDemo("--no-register"));

const tabs = (page) => page.getByRole("navigation").getByRole("link").allTextContents();
const buttons = (page) => page.getByRole("main").getByRole("button").allTextContents();
const titled = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
const row = (page, text) => page.getByRole("listitem").filter({ hasText: text });
const choose = (page, name) => page.getByRole("dialog").locator(`[name=${name}]`).check();

shop.newBuyer = async (nickname) => {
  const phone = shop.newPhone();
  await shop.call(shop.operator, `mutation ($phone: String!, $nickname: String) { createUser(phone: $phone, password: "${PASSWORD}", nickname: $nickname) { userErrors { code } } }`, { phone, nickname });
  return shop.login(phone);
};

async function newStaff(input, nickname) {
  const user = await shop.newBuyer(nickname);
  const { secret } = await shop.call(shop.merchant, "mutation ($input: InviteStaffInput!) { inviteStaff(input: $input) { secret } }", { input });
  await shop.call(user, `mutation { acceptInvitation(secret: "${secret}") { userErrors { code } } }`);
  return user;
}

async function readyOrder() {
  const sale = await shop.newSale();
  const order = await shop.newOrder(sale);
  await shop.markPaid(order);
  await shop.setAddress(order);
  return { sale, order };
}

async function takeSecret(page) {
  const secret = await page.getByRole("dialog").locator("code").textContent();
  await page.keyboard.press("Escape");
  await page.getByText(secret).waitFor({ state: "detached" });
  return secret;
}

/** Opens each tab, and returns their names. None may fail to load. */
async function visitTabs(page) {
  await page.getByRole("heading", { level: 1 }).waitFor();
  const names = await tabs(page);
  for (const name of names) {
    await link(page.getByRole("navigation"), name).click();
    await titled(page, name);
    await isGone(page.locator(".loading"));
    assert.equal(await page.getByText("This did not load").count(), 0, name);
  }
  return names;
}

test("an operator opens a shop, whose merchant invites a colleague, who ships an order and is removed", async (t) => {
  const [owner, packer] = [shop.newPhone(), shop.newPhone()];
  const operator = await shop.openConsole(t, "/users", { as: shop.operator });
  for (const [phone, nickname, role] of [[owner, "Tea House", "Merchant"], [packer, "Packer", "Buyer"]]) {
    await button(operator, "Add a user").click();
    await operator.getByLabel("Mobile number").fill(phone);
    await operator.getByLabel("Nickname").fill(nickname);
    await operator.getByLabel("Password").fill(PASSWORD);
    await operator.getByLabel("Role").selectOption(role);
    await inDialog(operator, "Save").click();
    await row(operator, phone).getByText(role, { exact: true }).waitFor();
  }

  shop.merchant = await shop.login(owner);
  const { order } = await readyOrder();
  const merchant = await shop.openConsole(t, "/staff");
  await button(merchant, "Invite someone").click();
  await inDialog(merchant, "Make the link").click();
  await merchant.getByText("Choose at least one").waitFor();
  await choose(merchant, "ORDERS");
  await inDialog(merchant, "Make the link").click();
  const invitation = await takeSecret(merchant);
  await row(merchant, "Open invitation").waitFor();

  const colleague = await shop.openConsole(t, invitation.split("#")[1], { as: undefined });
  await button(colleague.getByRole("main"), "Sign in").click();
  await signIn(colleague, packer);
  await button(colleague, "Accept the invitation").click();
  await colleague.getByText("You work for Tea House.").waitFor();
  await link(colleague, "To ship").click();
  await colleague.getByLabel("Carrier").fill("Post");
  await colleague.getByLabel("Tracking number").fill("PN1");
  await colleague.keyboard.press("Enter");
  await titled(colleague, "Nothing to ship");
  assert.equal((await shop.readOrder(order, "status")).status, "SHIPPED");

  await merchant.goto(invitation);
  await button(merchant, "Accept the invitation").click();
  await merchant.getByText("unknown, used, revoked or expired").waitFor();
  await link(merchant, "Orders").click();
  await merchant.getByText("History").click();
  await merchant.locator(".history li", { hasText: "Shipped" }).getByText("Packer").waitFor();
  await link(merchant, "Staff").click();
  await button(row(merchant, packer), "Remove from staff").click();
  await inDialog(merchant, "Remove from staff").click();
  await titled(merchant, "No staff yet");
  await titled(colleague, "Your rights have ended");
  assert.deepEqual(await tabs(colleague), []);
});

test("staff with one scope, or who may only read, get pages that work and no button that would be refused", async (t) => {
  const { sale } = await readyOrder();
  const line = await shop.newSale({ admission: "LINE", opensInMs: 600_000, goods: { name: "Drawn teapot" } });
  await shop.call(await shop.newBuyer("Hopeful"), `mutation { joinLine(input: {saleId: "${line}"}) { userErrors { code } } }`);
  const open = async (input) => shop.openConsole(t, "/", { as: await newStaff(input) });

  const catalog = await open({ scopes: ["CATALOG"] });
  assert.deepEqual(await visitTabs(catalog), ["Sales", "Goods", "My rights", "API keys"]);
  await catalog.goto(`/console#/sales/${line}`);
  await button(catalog, "Pause").click();
  await button(catalog, "Resume").waitFor();
  assert.deepEqual(await catalog.getByRole("main").getByRole("link", { name: /orders|Entrants/ }).count(), 0);
  await catalog.goto("/console#/orders");
  await titled(catalog, "This page is not for you");

  const orders = await open({ scopes: ["ORDERS"] });
  assert.deepEqual(await visitTabs(orders), ["Orders", "To ship", "My rights", "API keys", "Webhooks"]);
  await orders.goto(`/console#/orders?sale=${sale}`);
  await button(orders, "Ship").waitFor();
  assert.equal(await button(orders, "Refund").count(), 0);

  assert.deepEqual(await visitTabs(await open({ scopes: ["PAYMENTS"] })), ["My rights", "API keys"]);

  const entrants = await open({ scopes: ["ENTRANTS"] });
  assert.deepEqual(await visitTabs(entrants), ["Entrants", "My rights", "API keys"]);
  await link(entrants, "Entrants").click();
  await link(entrants, "Drawn teapot").click();
  await button(row(entrants, "Hopeful"), "Add to the list").waitFor();

  const reader = await open({ readOnly: true });
  assert.deepEqual(await visitTabs(reader), ["Sales", "Goods", "Orders", "My rights", "API keys", "Webhooks"]);
  for (const [path, text] of [["/goods", "Drawn teapot"], [`/sales/${line}`, "Live view"], [`/sales/${line}/entrants`, "Hopeful"], [`/orders?sale=${sale}`, "1 Sample Road"]]) {
    await reader.goto(`/console#${path}`);
    await reader.getByText(text).waitFor();
    assert.deepEqual((await buttons(reader)).filter((label) => !/^(Copy|Export|Find a sale$)/.test(label)), [], path);
    assert.equal(await reader.locator("main a.button").count(), 0, path);
  }
});

test("a key is shown once, says whose it is, and can be revoked by the merchant", async (t) => {
  const staff = await shop.openConsole(t, "/keys", { as: await newStaff({ scopes: ["ORDERS"], readOnly: true }, markup("maker")) });
  await button(staff, "Make a key").click();
  assert.deepEqual(await staff.getByRole("dialog").locator(".choice b").allTextContents(), ["Orders", "Read only"]);
  await staff.getByLabel("Name").fill(markup("key"));
  await choose(staff, "ORDERS");
  await inDialog(staff, "Make a key").click();
  const key = { accessToken: await takeSecret(staff) };
  assert.equal(typeof (await shop.call(key, "{ ordersToShip }")), "number");
  assert.equal(await staff.getByText("Pass secret").count(), 0);

  const merchant = await shop.openConsole(t, "/keys");
  await showsAsText(merchant, "key", "maker");
  await button(merchant, "Revoke").click();
  await inDialog(merchant, "Revoke").click();
  await titled(merchant, "No API keys");
  await assert.rejects(shop.call(key, "{ ordersToShip }"), /UNAUTHENTICATED/);
  await button(merchant, "Make a new secret").click();
  await inDialog(merchant, "Make a new secret").click();
  assert(await takeSecret(merchant));
});

test("an operator adds a webhook, and its merchant sees it fail and retries it", async (t) => {
  let status = 410;
  const endpoint = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  await once(endpoint, "listening");
  t.after(() => endpoint.close());

  const operator = await shop.openConsole(t, "/webhooks", { as: shop.operator });
  await button(operator, "Add a webhook").click();
  await operator.getByLabel("Merchant").selectOption(shop.merchant.user.id);
  await operator.getByLabel("Endpoint").fill(`http://127.0.0.1:${endpoint.address().port}/events`);
  await choose(operator, "saleEvents");
  await inDialog(operator, "Add a webhook").click();
  const secret = await takeSecret(operator);
  await shop.newSale();

  const merchant = await shop.openConsole(t, "/webhooks");
  await row(merchant, `Made by ${shop.operator.user.nickname}`).getByText("Stopped until it is retried").waitFor();
  await merchant.getByText("Events waiting: 1").waitFor();
  assert.deepEqual(await buttons(merchant), ["Retry now", "Replay"]);
  status = 200;
  await button(merchant, "Retry now").click();
  await merchant.getByText("Up to date").waitFor();

  await button(operator, "New secret").click();
  await inDialog(operator, "Make a new secret").click();
  assert.notEqual(await takeSecret(operator), secret);
  await button(operator, "Delete").click();
  await inDialog(operator, "Delete").click();
  await titled(operator, "No webhooks");
});

test("staff are told that their merchant is suspended, and can leave", async (t) => {
  const staff = await shop.openConsole(t, "/", { as: await newStaff({}), locale: "zh-CN" });
  await titled(staff, "活动");
  const { phone } = shop.merchant.user;
  const operator = await shop.openConsole(t, `/users?search=${encodeURIComponent(phone)}`, { as: shop.operator });
  await button(operator, "Suspend").click();
  await inDialog(operator, "Suspend").click();
  await titled(staff, "店铺已关闭");
  await button(staff, "退出店铺").click();
  await inDialog(staff, "退出店铺").click();
  await titled(staff, "你的权限已终止");

  await operator.goto("/console#/users?show=SUSPENDED");
  await button(row(operator, phone), "Lift suspension").click();
  await button(operator, "Suspend").waitFor();
  await button(operator, "Reset password").click();
  await operator.getByLabel("New password").fill("another password");
  await inDialog(operator, "Save").click();
  await isGone(operator.getByRole("dialog"));
  await assert.rejects(shop.login(phone), /INVALID_CREDENTIALS/);
  await button(operator, "Change role").click();
  await operator.getByLabel("Role", { exact: true }).selectOption("Operator");
  await operator.getByLabel("New password").fill(PASSWORD);
  await inDialog(operator, "Save").click();
  await row(operator, phone).getByText("Operator").waitFor();
  assert.equal((await shop.login(phone)).user.role, "OPERATOR");
});
