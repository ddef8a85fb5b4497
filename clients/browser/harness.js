// Real Chromium against the real program. A test file calls `useShop` once, and gets a demo shop of its own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";
import { startDemo } from "../demo.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @typedef {{accessToken: string, refreshToken: string, user: {id: string, phone: string}}} Session */

export const PASSWORD = "seckill-demo";
export const PHONE = { width: 390, height: 844 };
export const SMALL_PHONE = { width: 360, height: 640 };
export const DESKTOP = { width: 1280, height: 800 };
/** A name under which the browser finds the shop too, and which is no secure context. */
export const PLAIN_HOST = "shop.test";

const PATIENCE_MS = 30_000;
const LONGEST_WAIT_MS = 5_000;
const SESSION = "session { accessToken refreshToken user { id nickname phone role } } userErrors { code message }";

function findChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? [...onPath, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"].find(existsSync);
  assert(found, "There is no Chromium. Run `make browser`, or set CHROMIUM to its path.");
  return found;
}

export class Shop {
  /** The origin, such as http://127.0.0.1:4321. */
  url = "";
  /** The origin of the pay page, which a page may go to. */
  payUrl = "";
  merchant = /** @type {Session} */ ({});
  operator = /** @type {Session} */ ({});
  /** @type {import("playwright-core").Browser | undefined} */
  #browser;
  /** @type {(() => Promise<unknown>) | undefined} */
  #stopDemo;
  #buyers = 0;

  /** @param {() => Promise<{url: string, payUrl?: string, stop: () => Promise<unknown>}>} [launch] starts a server that has the demo's staff */
  async start(launch = startDemo) {
    const demo = await launch();
    this.#stopDemo = demo.stop;
    this.url = new URL(demo.url).origin;
    this.payUrl = demo.payUrl ?? this.url;
    this.#browser = await chromium.launch({ executablePath: findChromium(), args: [`--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`] });
    this.merchant = await this.login("+8613800138001");
    this.operator = await this.login("+8613800138002");
  }

  async stop() {
    await this.#browser?.close();
    await this.#stopDemo?.();
  }

  /**
   * Runs an operation of one field and returns its value. Any error or refusal fails the test.
   * @param {Session | null} as
   * @param {string} query
   * @param {object} [variables]
   * @returns {Promise<any>}
   */
  async call(as, query, variables) {
    const response = await fetch(`${this.url}/graphql`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${as?.accessToken ?? ""}` },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = /** @type {any} */ (await response.json());
    // A test that sets up many things outruns the account's rate.
    const { code, retryAfterMs } = errors?.[0].extensions ?? {};
    if (code === "RATE_LIMITED") return pause(retryAfterMs).then(() => this.call(as, query, variables));
    assert.equal(errors, undefined, JSON.stringify(errors));
    const [value] = Object.values(data);
    assert.deepEqual(value?.userErrors ?? [], []);
    return value;
  }

  /**
   * @param {string} phone
   * @returns {Promise<Session>}
   */
  async login(phone) {
    return (await this.call(null, `mutation ($input: LoginInput!) { login(input: $input) { ${SESSION} } }`, { input: { phone, password: PASSWORD } })).session;
  }

  /** A number that has no account yet. */
  newPhone() {
    return `+86139${String(++this.#buyers).padStart(8, "0")}`;
  }

  /**
   * @param {string} [nickname]
   * @returns {Promise<Session>}
   */
  async newBuyer(nickname) {
    const input = { phone: this.newPhone(), password: PASSWORD, nickname };
    return (await this.call(null, `mutation ($input: RegisterInput!) { register(input: $input) { ${SESSION} } }`, { input })).session;
  }

  /**
   * Makes a user who has registered a merchant, which ends their sessions, and returns a new one.
   * @param {Session} buyer
   */
  async promote(buyer) {
    const { phone } = await this.call(buyer, "{ me { phone } }");
    await this.act("setUserRole", buyer.user.id, `role: MERCHANT, password: "${PASSWORD}"`, this.operator);
    return this.login(phone);
  }

  /**
   * Runs a mutation that takes an id.
   * @param {string} field
   * @param {string} id
   * @param {string} [more] its other arguments, as GraphQL
   * @param {Session} [as]
   */
  act(field, id, more = "", as = this.merchant) {
    return this.call(as, `mutation ($id: ID!) { ${field}(id: $id ${more}) { userErrors { message } } }`, { id });
  }

  /**
   * @param {object} [goods] goes into GoodsInput
   * @returns {Promise<string>} their id
   */
  async newGoods(goods) {
    const input = { name: "Teapot", price: { amount: "100", currency: "CNY" }, ...goods };
    return (await this.call(this.merchant, "mutation ($input: GoodsInput!) { createGoods(input: $input) { goods { id } userErrors { message } } }", { input })).goods.id;
  }

  /**
   * Applies for a sale of new goods, by default of five units and from now on.
   * @param {{opensInMs?: number, goods?: object} & Record<string, unknown>} [terms] the rest goes into SaleInput
   * @returns {Promise<string>} its id
   */
  async newApplication({ opensInMs = 0, goods, ...terms } = {}) {
    const goodsId = terms.goodsId ?? (await this.newGoods(goods));
    const start = Date.now() + opensInMs;
    const { sale } = await this.call(this.merchant, "mutation ($input: SaleInput!) { submitSale(input: $input) { sale { id } userErrors { message } } }", {
      input: { goodsId, price: { amount: "9.90", currency: "CNY" }, stock: 5, startsAt: new Date(start), endsAt: new Date(start + 3_600_000), ...terms },
    });
    return sale.id;
  }

  /**
   * Applies for a sale and approves it.
   * @param {Parameters<Shop["newApplication"]>[0]} [terms]
   */
  async newSale(terms) {
    const id = await this.newApplication(terms);
    await this.approve(id);
    return id;
  }

  /** @param {string} id of an application, which is approved as it now stands */
  async approve(id) {
    await this.act("approveSale", id, `version: ${(await this.readSale(id, "version")).version}`, this.operator);
  }

  /**
   * @param {string} id
   * @param {string} fields
   */
  readSale(id, fields) {
    return this.call(this.operator, `query ($id: ID!) { sale(id: $id) { ${fields} } }`, { id });
  }

  /**
   * @param {string} id
   * @param {string} fields
   */
  readOrder(id, fields) {
    return this.call(this.operator, `query ($id: ID!) { order(id: $id) { ${fields} } }`, { id });
  }

  /**
   * Orders one unit, by default for a new buyer.
   * @param {string} saleId
   * @param {Session} [as]
   * @returns {Promise<string>} the order's id
   */
  async newOrder(saleId, as) {
    const { order } = await this.buy(as ?? (await this.newBuyer()), saleId, LONGEST_WAIT_MS);
    assert(order);
    return order.id;
  }

  /** @param {string} id of an order for one unit at the default price */
  markPaid(id) {
    return this.act("markOrderPaid", id, `reference: "${id}", amount: {amount: "9.90", currency: "CNY"}`, this.operator);
  }

  /**
   * @param {string} id
   * @param {string} [address]
   */
  setAddress(id, address = "1 Sample Road") {
    return this.act("setOrderAddress", id, `input: {recipient: "Front desk", phone: "13800138000", address: "${address}"}`, this.operator);
  }

  /**
   * Brings a sale's start near, so that a test need not race a start that was set before its pages loaded.
   * @param {string} id
   * @param {number} milliseconds
   */
  startIn(id, milliseconds) {
    const start = Date.now() + milliseconds;
    return this.act("rescheduleSale", id, `startsAt: "${new Date(start).toISOString()}", endsAt: "${new Date(start + 3_600_000).toISOString()}"`);
  }

  /**
   * Calls `purchase` with a new path.
   * @param {Session} as
   * @param {string} saleId
   * @param {number} [waitMs]
   * @returns {Promise<{status: string, order: {id: string} | null}>}
   */
  async buy(as, saleId, waitMs = 0) {
    const { path } = await this.call(as, "mutation ($input: RequestPathInput!) { requestPath(input: $input) { path userErrors { code } } }", { input: { saleId } });
    const document = "mutation ($input: PurchaseInput!) { purchase(input: $input) { purchase { status order { id } } userErrors { code } } }";
    return (await this.call(as, document, { input: { saleId, path, waitMs } })).purchase;
  }

  /**
   * The ids of a buyer's orders.
   * @param {Session} as
   * @returns {Promise<string[]>}
   */
  async ordersOf(as) {
    return (await this.call(as, "{ myOrders { nodes { id } } }")).nodes.map((/** @type {{id: string}} */ order) => order.id);
  }

  /**
   * Opens a page on a device of its own. An exception, a console error, a breach of the
   * content security policy or a request to another site fails the test.
   * @param {import("node:test").TestContext} t
   * @param {string} path
   * @param {BrowserContextOptions & {as?: Session, prepare?: (page: Page) => Promise<unknown>, expected?: RegExp}} [options]
   *   `prepare` runs before the page loads, and `expected` matches the console errors that the test provokes
   */
  async open(t, path, { as, prepare, expected, baseURL = this.url, ...device } = {}) {
    assert(this.#browser);
    const localStorage = as ? [{ name: "seckill.session", value: JSON.stringify(as) }] : [];
    const context = await this.#browser.newContext({
      baseURL,
      viewport: PHONE,
      locale: "en-US",
      reducedMotion: "reduce",
      storageState: { cookies: [], origins: [{ origin: baseURL, localStorage }] },
      ...device,
    });
    context.setDefaultTimeout(PATIENCE_MS);

    /** @type {string[]} */
    const problems = [];
    context.on("weberror", (thrown) => problems.push(String(thrown.error().stack)));
    // Chromium reports a breach of the policy as a console error.
    context.on("console", (message) => message.type() === "error" && problems.push(`${message.text()} ${message.location().url}`));
    await context.route(
      (url) => url.origin !== baseURL && url.origin !== this.payUrl,
      (route) => {
        problems.push(`a request to ${route.request().url()}`);
        return route.abort();
      },
    );
    // Tests share a shop, so any page may show goods that another test gave a picture.
    await context.route("https://pictures.example/**", (route) => route.fulfill({ contentType: "image/svg+xml", body: `<svg xmlns="http://www.w3.org/2000/svg"/>` }));
    t.after(async () => {
      await context.close();
      assert.deepEqual(problems.filter((problem) => !expected?.test(problem)), []);
    });

    const page = await context.newPage();
    await prepare?.(page);
    await page.goto(path);
    return page;
  }

  /**
   * Opens a page of the console on a desktop, by default as the merchant.
   * @type {Shop["open"]}
   */
  openConsole(t, path, options) {
    return this.open(t, `/console#${path}`, { as: this.merchant, viewport: DESKTOP, ...options });
  }

  /**
   * Opens a new sale as a new buyer.
   * @param {import("node:test").TestContext} t
   * @param {Parameters<Shop["newSale"]>[0]} [terms]
   * @param {Parameters<Shop["open"]>[2]} [options]
   */
  async openSale(t, terms, options) {
    const [id, buyer] = await Promise.all([this.newSale(terms), this.newBuyer()]);
    return { id, buyer, page: await this.open(t, `/#/sales/${id}`, { as: buyer, ...options }) };
  }
}

/** @param {Parameters<Shop["start"]>[0]} [launch] */
export function useShop(launch) {
  const shop = new Shop();
  before(() => shop.start(launch));
  after(() => shop.stop());
  return shop;
}
