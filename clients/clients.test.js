import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { after, test } from "node:test";
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { SetContextLink } from "@apollo/client/link/context";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { Client, cacheExchange, fetchExchange } from "@urql/core";
import { persistedExchange } from "@urql/exchange-persisted";
import { buildClientSchema, buildSchema, getIntrospectionQuery, lexicographicSortSchema, printType } from "graphql";
import { auditServer } from "graphql-http";
import { createClient as createSSEClient } from "graphql-sse";
import { createClient as createSocketClient } from "graphql-ws";
import { firstValueFrom, filter } from "rxjs";
import WebSocket from "ws";
import { binary, startDemo } from "./demo.js";

const { url, saleId, stop } = await startDemo();
after(stop);
const patience = { timeout: 60_000 };
const decided = (data) => data.orderResult.status !== "QUEUED";

/**
 * Takes a new buyer from registration to an order. `send` runs a query or a mutation and
 * `follow` a subscription until it is decided; both return the data. `headers` gets the token.
 */
async function buy(phone, headers, { send, follow }) {
  const account = { phone, password: "correct horse battery" };
  await send(`mutation($input: RegisterInput!) { register(input: $input) { userErrors { code } } }`, { input: account });
  const { login } = await send(`mutation($input: LoginInput!) { login(input: $input) { session { accessToken } } }`, { input: account });
  headers.Authorization = `Bearer ${login.session.accessToken}`;

  const { sale } = await send(`query($saleId: ID!) { sale(id: $saleId) { id status } }`, { saleId });
  assert.equal(sale.status, "OPEN");
  const { requestPath } = await send(`mutation($saleId: ID!) { requestPath(input: { saleId: $saleId }) { path } }`, { saleId });
  const { purchase } = await send(`mutation($input: PurchaseInput!) { purchase(input: $input) { purchase { id } } }`, {
    input: { saleId, path: requestPath.path },
  });
  const { orderResult } = await follow(`subscription($id: ID!) { orderResult(purchaseId: $id) { id status order { id } } }`, {
    id: purchase.purchase.id,
  });
  assert.equal(orderResult.status, "ORDERED");
  const { myOrders } = await send(`query { myOrders { nodes { id } } }`);
  assert.deepEqual(myOrders.nodes.map((order) => order.id), [orderResult.order.id]);
}

function dataOf(result) {
  assert.ifError(result.error ?? result.errors);
  return result.data;
}

test("every graphql-http audit passes", patience, async (t) => {
  const results = await auditServer({ url });
  t.diagnostic(`${results.length} audits`);
  assert.ok(results.length >= 60);
  assert.deepEqual(results.filter((r) => r.status !== "ok").map((r) => `${r.name}: ${r.reason}`), []);
});

test("Apollo Client with graphql-ws logs in, buys and receives the result", patience, async (t) => {
  const headers = {};
  // Node 20 has no WebSocket of its own.
  const socket = createSocketClient({ url: url.replace("http", "ws"), webSocketImpl: WebSocket, connectionParams: () => headers });
  t.after(() => socket.dispose());
  const client = new ApolloClient({
    cache: new InMemoryCache(),
    link: ApolloLink.split(
      (operation) => operation.operationType === "subscription",
      new GraphQLWsLink(socket),
      new SetContextLink(() => ({ headers })).concat(new HttpLink({ uri: url })),
    ),
  });
  await buy("+8613900000001", headers, {
    send: async (text, variables) =>
      dataOf(await (text.startsWith("query") ? client.query({ query: gql(text), variables }) : client.mutate({ mutation: gql(text), variables }))),
    follow: async (text, variables) =>
      dataOf(await firstValueFrom(client.subscribe({ query: gql(text), variables }).pipe(filter((r) => r.error || decided(r.data))))),
  });
});

test("urql logs in, buys and receives the result", patience, async () => {
  const headers = {};
  const client = new Client({ url, exchanges: [cacheExchange, fetchExchange], fetchOptions: () => ({ headers }), fetchSubscriptions: true });
  await buy("+8613900000002", headers, {
    send: async (text, variables) => dataOf(await (text.startsWith("query") ? client.query(text, variables) : client.mutation(text, variables))),
    follow: (text, variables) =>
      new Promise((resolve) => client.subscription(text, variables).subscribe((r) => (r.error || decided(r.data)) && resolve(r))).then(dataOf),
  });
});

test("graphql-sse logs in, buys and receives the result", patience, async (t) => {
  const headers = {};
  const client = createSSEClient({ url, headers: () => headers });
  t.after(() => client.dispose());
  const last = async (query, variables) => {
    let data;
    for await (const result of client.iterate({ query, variables })) data = dataOf(result);
    return data;
  };
  await buy("+8613900000003", headers, { send: last, follow: last });
});

/** A fetch that notes, for each request, whether it had the query's text and whether the answer may be cached. */
function watchedFetch(seen) {
  return async (target, init) => {
    const response = await fetch(target, init);
    const sent = init.method === "GET" ? Object.fromEntries(new URL(target).searchParams) : JSON.parse(init.body);
    seen.push(`${sent.query ? "text" : "hash"}${response.headers.has("ETag") ? " cacheable" : ""}`);
    return response;
  };
}

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

test("Apollo Client persists a query, and then gets it by its hash", patience, async () => {
  const seen = [];
  const link = new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(new HttpLink({ uri: url, fetch: watchedFetch(seen) }));
  const client = new ApolloClient({ cache: new InMemoryCache(), link });
  const query = gql(`query Apollo($saleId: ID!) { sale(id: $saleId) { id } }`);
  for (let i = 0; i < 2; i++) {
    assert.equal(dataOf(await client.query({ query, variables: { saleId }, fetchPolicy: "no-cache" })).sale.id, saleId);
  }
  assert.deepEqual(seen, ["hash", "text", "hash cacheable"]);
});

test("urql persists a query, and then gets it by its hash", patience, async () => {
  const seen = [];
  const client = new Client({ url, fetch: watchedFetch(seen), exchanges: [persistedExchange({}), fetchExchange] });
  for (let i = 0; i < 2; i++) {
    assert.equal(dataOf(await client.query(`query Urql($saleId: ID!) { sale(id: $saleId) { id } }`, { saleId })).sale.id, saleId);
  }
  assert.deepEqual(seen, ["hash", "text cacheable", "hash cacheable"]);
});

test("GraphiQL's introspection passes the limits, and finds the types that `seckill schema` prints", patience, async () => {
  const query = getIntrospectionQuery({ specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true });
  const served = buildClientSchema(dataOf(await new Client({ url, exchanges: [fetchExchange] }).query(query, {})));
  const printed = buildSchema(execFileSync(binary, ["schema"], { encoding: "utf8" }));
  const types = (schema) =>
    Object.values(lexicographicSortSchema(schema).getTypeMap())
      .filter((type) => !/^(__.*|Int|Float|String|Boolean|ID)$/.test(type.name))
      .map(printType);
  assert.deepEqual(types(printed), types(served));
});
