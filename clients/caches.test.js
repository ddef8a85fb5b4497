// Checks that normalised caches stay right, with the very files that docs/clients.md prints.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSchema, getNullableType, isObjectType, parse } from "graphql";
import relayCompiler from "relay-compiler";
import Relay from "relay-runtime";
import { Observable, delay, filter, firstValueFrom, from, map } from "rxjs";
import WebSocket from "ws";
import { binary, startDemo } from "./demo.js";

// Node 20 has no WebSocket of its own.
globalThis.WebSocket ??= WebSocket;
// Apollo warns only if this is set when it is first imported.
globalThis.__DEV__ = true;

const { url, stop } = await startDemo();
after(stop);
const patience = { timeout: 60_000 };

// The app is a folder with the schema, and each code block of the page that starts with a file's name.
const app = mkdtempSync(join(tmpdir(), "seckill-app-"));
after(() => rmSync(app, { recursive: true }));
const schema = execFileSync(binary, ["schema"], { encoding: "utf8" });
const page = readFileSync(new URL("../docs/clients.md", import.meta.url), "utf8");
for (const [, name, source] of page.matchAll(/^```js\n\/\/ (\S+)\n(.*?)^```/gms)) writeFileSync(join(app, name), source);
writeFileSync(join(app, "schema.graphql"), schema);
writeFileSync(join(app, "package.json"), `{ "type": "module" }`);
symlinkSync(fileURLToPath(new URL("node_modules", import.meta.url)), join(app, "node_modules"));
const [apollo, urql, relay] = await Promise.all(["apollo.js", "urql.js", "relay.js"].map((name) => import(pathToFileURL(join(app, name)))));

const saleState = "__typename id version status remaining";
const operations = {
  SaleQuery: `query SaleQuery($id: ID!) { sale(id: $id) { ${saleState} } }`,
  SaleSubscription: `subscription SaleSubscription($id: ID!) { saleStatus(saleId: $id) { ${saleState} } }`,
  PlaceQuery: `query PlaceQuery($id: ID!) { myPlace(saleId: $id) { id status order { id status } } }`,
  PlaceSubscription: `subscription PlaceSubscription($id: ID!) { placeStatus(saleId: $id) { id status order { id status } } }`,
  OrderQuery: `query OrderQuery($id: ID!) { order(id: $id) { id status history { id kind status } } }`,
  OrderSubscription: `subscription OrderSubscription($id: ID!) { orderStatus(orderId: $id) { id status history { id kind status } } }`,
  AccountsQuery: `query AccountsQuery($id: ID!) { me { __typename id } order(id: $id) { id buyer { __typename id } } }`,
  FeedQuery: `query FeedQuery($id: ID!) { orderEvents { nodes { __typename id } } order(id: $id) { id history { __typename id } } }`,
  // These two ask for different fields of the same objects without ids.
  CardQuery: `query CardQuery($id: ID!) {
    signInMethods { register }
    sale(id: $id) { id price { amount } draw { seedHash } viewer { allowance } variants { variant { id } stock } }
  }`,
  PageQuery: `query PageQuery($id: ID!) {
    signInMethods { phoneCodes }
    sale(id: $id) { id price { currency } draw { drawnAt } viewer { orders { id } } variants { variant { id } remaining } }
  }`,
};

/** Runs Relay's compiler over the operations, and returns what it made of each. */
function compileForRelay() {
  const folder = join(app, "compiled");
  mkdirSync(folder);
  // The compiler wants an operation's name to start with that of its file.
  for (const [name, text] of Object.entries(operations)) writeFileSync(join(folder, `${name}.js`), `graphql\`${text}\`;`);
  writeFileSync(join(folder, "package.json"), `{ "type": "commonjs" }`);
  writeFileSync(join(app, "relay.config.json"), JSON.stringify({ src: "compiled", schema: "schema.graphql", language: "javascript", eagerEsModules: false }));
  execFileSync(relayCompiler, ["--output", "quiet-with-errors"], { cwd: app, stdio: "inherit", env: { FORCE_NO_WATCHMAN: "1" } });
  const require = createRequire(join(folder, "package.json"));
  return Object.fromEntries(Object.keys(operations).map((name) => [name, require(`./__generated__/${name}.graphql.js`)]));
}
const compiled = compileForRelay();

function dataOf(result) {
  assert.ifError(result.error ?? result.errors);
  return result.data;
}

/** Wraps a Relay environment as `libraries` does. */
function relayClient(environment) {
  const operation = (name, id) => Relay.createOperationDescriptor(compiled[name], { id });
  const cached = (name, id) => {
    const { data, isMissingData } = environment.lookup(operation(name, id).fragment);
    return isMissingData ? null : data;
  };
  return {
    cached,
    fetch: (name, id) => environment.execute({ operation: operation(name, id) }).map(dataOf).toPromise(),
    follow: (name, id) =>
      new Observable((sink) =>
        environment
          .executeSubscription({ operation: operation(name, id) })
          .subscribe({ next: (result) => sink.next(result), error: (error) => sink.error(error) }),
      ).pipe(map(dataOf)),
  };
}

/**
 * Each library behind the same three calls, which take an operation's name and its id. `fetch` asks
 * the server, `follow` subscribes, and `cached` reads the cache alone, which gives null if a field is missing.
 */
const libraries = {
  Apollo(headers) {
    const client = apollo.connect(url, () => headers);
    const request = (name, id) => ({ query: parse(operations[name]), variables: { id } });
    return {
      cached: (name, id) => client.readQuery(request(name, id)),
      fetch: (name, id) => client.query({ ...request(name, id), fetchPolicy: "network-only" }).then(dataOf),
      follow: (name, id) => from(client.subscribe(request(name, id))).pipe(map(dataOf)),
    };
  },
  Graphcache(headers) {
    const client = urql.connect(url, () => headers);
    return {
      cached: (name, id) => client.readQuery(operations[name], { id }, { requestPolicy: "cache-only" })?.data ?? null,
      fetch: (name, id) => client.query(operations[name], { id }, { requestPolicy: "network-only" }).then(dataOf),
      // Without the delay, a test would unsubscribe inside urql's callback, where Node 20 reports an unhandled AbortError.
      follow: (name, id) =>
        new Observable((sink) => client.subscription(operations[name], { id }).subscribe((result) => sink.next(result))).pipe(delay(0), map(dataOf)),
    };
  },
  Relay: (headers) => relayClient(relay.connect(url, () => headers)),
};

/** Subscribes, and resolves to the first message that matches. The cache has that message by then. */
const heard = (client, name, id, matches) => firstValueFrom(client.follow(name, id).pipe(map((data) => Object.values(data)[0]), filter(matches)));

/** Makes a test that also fails if a library complains, which they do on the console. */
function quietTest(name, run) {
  test(name, patience, async (t) => {
    const complaints = [];
    for (const level of ["warn", "error"]) t.mock.method(console, level, (...words) => complaints.push(words.join(" ")));
    await run(t);
    assert.deepEqual(complaints, []);
  });
}

/** Calls the API past every cache. It returns the one field that was asked for. */
async function call(headers, query, variables) {
  const response = await fetch(url, { method: "POST", headers: { "Content-Type": "application/json", ...headers }, body: JSON.stringify({ query, variables }) });
  const [answer] = Object.values(dataOf(await response.json()));
  assert.deepEqual(answer.userErrors ?? [], []);
  return answer;
}

const refusals = "userErrors { code message }";

async function signIn(phone) {
  const { session } = await call({}, `mutation($input: LoginInput!) { login(input: $input) { session { accessToken } ${refusals} } }`, {
    input: { phone, password: "seckill-demo" },
  });
  return { Authorization: `Bearer ${session.accessToken}` };
}

const [buyer, merchant, operator] = await Promise.all(["+8613800138000", "+8613800138001", "+8613800138002"].map(signIn));
const price = { amount: "9.90", currency: "CNY" };

/** Makes an approved sale with one unit of each size, or one unit in all. It is open unless `terms` say otherwise. */
async function newSale(terms = {}, sizes = []) {
  const { goods } = await call(merchant, `mutation($input: GoodsInput!) { createGoods(input: $input) { goods { id variants { id } } ${refusals} } }`, {
    input: { name: "Teapot", price, variants: sizes.map((name) => ({ name })) },
  });
  const variants = goods.variants.map(({ id }) => ({ variantId: id, stock: 1 }));
  const window = { startsAt: new Date(Date.now() - 60_000), endsAt: new Date(Date.now() + 3_600_000) };
  const { sale } = await call(merchant, `mutation($input: SaleInput!) { submitSale(input: $input) { sale { id } ${refusals} } }`, {
    input: { goodsId: goods.id, price, stock: variants.length || 1, variants, ...window, ...terms },
  });
  await call(operator, `mutation($id: ID!) { approveSale(id: $id) { ${refusals} } }`, sale);
  return sale.id;
}

async function newOrder() {
  const saleId = await newSale();
  const { path } = await call(buyer, `mutation($saleId: ID!) { requestPath(input: { saleId: $saleId }) { path ${refusals} } }`, { saleId });
  for (;;) {
    const { purchase } = await call(buyer, `mutation($input: PurchaseInput!) { purchase(input: $input) { purchase { status order { id } } ${refusals} } }`, {
      input: { saleId, path, waitMs: 5000 },
    });
    if (purchase.status !== "QUEUED") return purchase.order.id;
  }
}

const joinLine = (who, saleId) => call(who, `mutation($saleId: ID!) { joinLine(input: { saleId: $saleId }) { ${refusals} } }`, { saleId });
const setStock = (id, stock) => call(merchant, `mutation($id: ID!, $stock: Int!) { setSaleStock(id: $id, stock: $stock) { ${refusals} } }`, { id, stock });
const markPaid = (id) =>
  call(merchant, `mutation($id: ID!, $price: MoneyInput!) { markOrderPaid(id: $id, reference: "till", amount: $price) { ${refusals} } }`, { id, price });

/** Holds back the next HTTP answer, as a slow network would. It resolves once the server has answered, to a function that delivers. */
function holdNextAnswer(t) {
  const real = fetch;
  return new Promise((held) => {
    const slow = async (...request) => {
      const response = await real(...request);
      await new Promise(held);
      return response;
    };
    t.mock.method(globalThis, "fetch", slow, { times: 1 });
  });
}

const statuses = (order) => [order.status, ...order.history.map((event) => `${event.kind} ${event.status}`)];

for (const [library, connect] of Object.entries(libraries)) {
  describe(library, () => {
    quietTest("a place goes from WAITING to ORDERED, and keeps a status apart from its order's", async () => {
      const id = await newSale({ admission: "LINE" });
      await joinLine(operator, id);
      await joinLine(buyer, id);
      const client = connect(buyer);
      await client.fetch("PlaceQuery", id);
      assert.equal(client.cached("PlaceQuery", id).myPlace.status, "WAITING");

      const ordered = heard(client, "PlaceSubscription", id, (place) => place.status !== "WAITING");
      await setStock(id, 2);
      await ordered;
      const { myPlace } = client.cached("PlaceQuery", id);
      assert.deepEqual([myPlace.status, myPlace.order.status], ["ORDERED", "UNPAID"]);
      assert.notEqual(myPlace.order.id, myPlace.id);
    });

    quietTest("an order becomes PAID, and its history does not undo that", async () => {
      const [client, id] = [connect(buyer), await newOrder()];
      await client.fetch("OrderQuery", id);
      assert.deepEqual(statuses(client.cached("OrderQuery", id).order), ["UNPAID", "CREATED UNPAID"]);

      const paid = heard(client, "OrderSubscription", id, (order) => order.status !== "UNPAID");
      await markPaid(id);
      await paid;
      assert.deepEqual(statuses(client.cached("OrderQuery", id).order), ["PAID", "CREATED UNPAID", "PAID PAID"]);
    });

    quietTest("objects without ids keep the fields of both queries", async () => {
      const [client, id] = [connect(buyer), await newSale({ admission: "LINE" }, ["S", "L"])];
      await client.fetch("CardQuery", id);
      await client.fetch("PageQuery", id);
      const [card, full] = [client.cached("CardQuery", id), client.cached("PageQuery", id)];
      assert.ok(card && full, "a field was lost");
      assert.deepEqual([card.sale.price.amount, full.sale.price.currency], ["9.90", "CNY"]);
      assert.deepEqual([card.sale.viewer.allowance, full.sale.viewer.orders], [1, []]);
      assert.match(card.sale.draw.seedHash, /^[0-9a-f]{64}$/);
      assert.deepEqual([card.sale.variants.map((offer) => offer.stock), full.sale.variants.map((offer) => offer.remaining)], [[1, 1], [1, 1]]);
    });

    quietTest("types that share an id stay apart", async () => {
      const id = await newOrder();
      const [own, shop] = [connect(buyer), connect(merchant)];
      await own.fetch("AccountsQuery", id);
      const { me, order } = own.cached("AccountsQuery", id);
      assert.deepEqual([me.__typename, order.buyer.__typename, me.id], ["User", "Buyer", order.buyer.id]);

      await shop.fetch("FeedQuery", id);
      const feed = shop.cached("FeedQuery", id);
      const [created] = feed.order.history;
      assert.deepEqual([created.__typename, feed.orderEvents.nodes.find((event) => event.id === created.id).__typename], ["OrderEvent", "FeedEvent"]);
    });

    quietTest("an answer with a lower version does not take a sale back", async (t) => {
      const [client, id] = [connect(buyer), await newSale()];
      const held = holdNextAnswer(t);
      const late = client.fetch("SaleQuery", id);
      const deliver = await held;

      const restocked = heard(client, "SaleSubscription", id, (sale) => sale.remaining === 7);
      await setStock(id, 7);
      const { version } = await restocked;
      deliver();
      await late;
      const { sale } = client.cached("SaleQuery", id);
      assert.deepEqual([sale.remaining, sale.version], [7, version]);
    });

    quietTest("a sale opens although its version stays the same", async () => {
      const client = connect(buyer);
      let before;
      // On a slow machine the sale may open before it is first read. The next one then starts later.
      for (let lead = 500; before?.status !== "UPCOMING"; lead *= 2) {
        const id = await newSale({ startsAt: new Date(Date.now() + lead) });
        await client.fetch("SaleQuery", id);
        before = client.cached("SaleQuery", id).sale;
      }
      await heard(client, "SaleSubscription", before.id, (sale) => sale.status !== "UPCOMING");
      const { sale } = client.cached("SaleQuery", before.id);
      assert.deepEqual([sale.status, sale.version], ["OPEN", before.version]);
    });
  });
}

quietTest("Relay keeps a PAID order apart from its history even without getDataID", async () => {
  const id = await newOrder();
  await markPaid(id);
  const client = relayClient(new Relay.Environment({ network: relay.connect(url, () => buyer).getNetwork() }));
  await client.fetch("OrderQuery", id);
  assert.deepEqual(statuses(client.cached("OrderQuery", id).order), ["PAID", "CREATED UNPAID", "PAID PAID"]);
});

test("Apollo's policies merge every type without an id that a cached field holds", () => {
  const types = buildSchema(schema);
  const hasId = (type) => "id" in type.getFields();
  const parents = new Set([types.getQueryType(), ...Object.values(types.getTypeMap()).filter(isObjectType).filter(hasId)]);
  const embedded = new Set();
  for (const parent of parents) {
    for (const type of Object.values(parent.getFields()).map((field) => getNullableType(field.type))) {
      if (!isObjectType(type) || hasId(type)) continue;
      embedded.add(type.name);
      parents.add(type);
    }
  }
  const merged = Object.keys(apollo.typePolicies).filter((name) => apollo.typePolicies[name].merge);
  assert.deepEqual(merged.sort(), [...embedded].sort());
});
