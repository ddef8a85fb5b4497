// A draw that a beacon decides, and what a buyer's device can say of it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { binary } from "../demo.js";
import { useShop } from "./harness.js";
import { startHosted } from "./hosted.js";
import { button, showsAsText, won } from "./steps.js";

let relayUrl;
const shop = useShop(async () => {
  const hosted = await startHosted();
  relayUrl = hosted.relayUrl;
  return hosted;
});

const QUICKNET = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";
const PROVABLE = "the shop cannot have chosen the order";
const TOO_LATE = "did not see the list before the random number was due";

const setRelay = async (state) => assert((await fetch(`${relayUrl}/${state}`, { method: "POST" })).ok);
const commandOf = (page) => page.getByText("seckill verify-draw").textContent();
const quicknetRoundIn = (seconds) => Math.floor((Date.now() / 1000 + seconds - 1_692_803_367) / 3) + 1;

/** Opens a line's page, and returns a function that reloads it from a server that says something else of the draw. */
async function openRewritten(t) {
  let said;
  async function prepare(page) {
    await page.routeWebSocket("/graphql", () => {});
    await page.route(/\/graphql\?/, async (route) => {
      const json = await (await route.fetch()).json();
      const { draw } = json.data.sale;
      json.data.sale.draw = { ...draw, ...said, beacon: { ...draw.beacon, chain: QUICKNET, ...said?.beacon } };
      await route.fulfill({ json });
    });
  }
  const { page } = await shop.openSale(t, { admission: "LINE", opensInMs: 600_000 }, { prepare });
  await page.getByText("Keep this page open at the start.").waitFor();
  return { page, say: (draw) => ((said = draw), page.reload()) };
}

test("a buyer sees a draw wait for its beacon, and the command that the page offers checks it", async (t) => {
  const { page, id } = await shop.openSale(t, { admission: "LINE", stock: 1, opensInMs: 600_000 });
  await button(page, "Enter the draw").click();
  await page.getByText("You are in the draw.").waitFor();
  await page.getByText("does not come from quicknet").waitFor();
  await setRelay("down");
  await shop.startIn(id, 2_000);
  await page.getByText(/waiting for a public random number\. 00:\d\d/).waitFor();
  const noted = await page.getByText("Your device noted the list at").textContent();
  assert(!noted.includes(PROVABLE));

  const merchant = await shop.openConsole(t, `/sales/${id}`);
  for (const each of [page, merchant]) await each.getByText("The public random number is overdue.").waitFor();
  const latecomer = await shop.open(t, `/#/sales/${id}`, { as: await shop.newBuyer() });
  await latecomer.getByText(TOO_LATE).waitFor();
  assert.doesNotMatch(await commandOf(latecomer), /--tickets-hash/);
  await button(latecomer, "Join the line").click();
  await latecomer.getByText("behind everyone in the draw").waitFor();

  await setRelay("up");
  await won(page);
  await page.goto(`/#/sales/${id}`);
  await page.reload();
  for (const text of ["The draw has been made.", noted, "--ticket "]) await page.getByText(text).waitFor();
  await showsAsText(page);
  const { draw } = await shop.readSale(id, "draw { seedHash ticketsHash tickets beacon { chain } }");
  const [, ...args] = (await commandOf(page)).split(" ");
  assert.deepEqual(args.slice(3, 9), ["--ticket", draw.tickets[0], "--seed-hash", draw.seedHash, "--tickets-hash", draw.ticketsHash]);
  const verify = async (...more) => (await promisify(execFile)(binary, [...args, ...more])).stdout;
  assert.match(await verify(), /It is not proved.*\n- The chain is not quicknet.*\n$/);
  assert.match(await verify("--chain", draw.beacon.chain), /^Proved:/m);
});

test("a sale that ends while it waits for its beacon says that nobody won", async (t) => {
  const { page, id } = await shop.openSale(t, { admission: "LINE", opensInMs: 600_000 }, { locale: "zh-CN" });
  await setRelay("down");
  t.after(() => setRelay("up"));
  await shop.startIn(id, 1_000);
  await page.getByText("正在等待公共随机数").waitFor();
  await shop.act("endSale", id);
  await page.getByText("活动在抽签前已结束，无人中签。").waitFor();
});

test("a list that was noted in time on quicknet can be proved, until the server shows another", async (t) => {
  const { page, say } = await openRewritten(t);
  const [first, second] = ["a", "b"].map((digit) => digit.repeat(64));
  const announced = { beacon: { round: quicknetRoundIn(600) } };
  // The page has already seen the round of the test's own chain.
  await say({ ...announced, ticketsHash: first });
  await page.getByText("A later random number decides").waitFor();
  assert.equal(await page.getByText(PROVABLE).count(), 0);

  await page.evaluate(`localStorage.removeItem("seckill.draws")`);
  await say({ ...announced, ticketsHash: first });
  await page.getByText(PROVABLE).waitFor();
  // As from a cache that still has the open list.
  await say(announced);
  await page.getByText(PROVABLE).waitFor();

  for (const [what, draw] of [
    ["the list of tickets", { ticketsHash: second }],
    ["the hash of the seed", { seedHash: second }],
    ["the source of the random number", { beacon: { ...announced.beacon, chain: second } }],
    ["the round that decides", { beacon: { round: 7 } }],
  ]) {
    await say({ ...announced, ticketsHash: first, ...draw });
    await page.getByText(`the shop has changed ${what}.`).waitFor();
    assert.equal(await page.getByText(PROVABLE).count(), 0);
    assert.match(await commandOf(page), new RegExp(`--tickets-hash ${first} --round ${announced.beacon.round} --noted-at \\S+ --chain ${QUICKNET}$`));
  }
});

test("a round of quicknet that is already public proves nothing, whenever the server says that it is due", async (t) => {
  const { page, say } = await openRewritten(t);
  await say({ ticketsHash: "a".repeat(64), beacon: { round: quicknetRoundIn(-5) } });
  await page.getByText(TOO_LATE).waitFor();
  assert.doesNotMatch(await commandOf(page), /--tickets-hash/);
});
