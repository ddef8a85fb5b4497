// A shop of two instances with Postgres, Redis and stand-ins for Stripe and a drand relay, and what tests do at that Stripe.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { binary } from "../demo.js";
import { button } from "./steps.js";

export const TRIES = 300;

export async function startHosted() {
  const child = spawn(fileURLToPath(new URL("../../.cache/bin/hostedshop", import.meta.url)), [binary], { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    const [url, payUrl, relayUrl] = line.split(" ");
    return { url, payUrl, relayUrl, stop: () => (child.kill(), exited) };
  }
  throw new Error("hostedshop ended before it was ready");
}

/** Buys in a new sale, pays on Stripe's page, and comes back. */
export async function paidAtStripe(shop, t) {
  const { page } = await shop.openSale(t);
  await button(page, "Buy now").click();
  await button(page, "Pay now").click();
  await button(page, "Pay at Stripe").waitFor();
  const session = page.url();
  await button(page, "Pay at Stripe").click();
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  return { page, session };
}

export async function until(check) {
  for (let i = 0; i < TRIES; i++, await setTimeout(100)) if (await check()) return;
  assert.fail(`never true: ${check}`);
}

/** Has Stripe end a refund, as soon as it has been asked for one. */
export const finishRefund = (session, outcome) => until(async () => (await fetch(`${session}/refund/${outcome}`, { method: "POST" })).ok);
