// The example shop, started as `make example` starts it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { binary, cleanEnvironment } from "../demo.js";
import { useShop } from "./harness.js";
import { until } from "./hosted.js";
import { button, link, shownId } from "./steps.js";

const shop = useShop(async () => {
  const program = fileURLToPath(new URL("../../.cache/bin/shop", import.meta.url));
  const child = spawn(program, ["-listen", "127.0.0.1:0", "-start", binary, "-seckill", "http://127.0.0.1:0/graphql"], { env: cleanEnvironment(), stdio: ["ignore", "inherit", "pipe"] });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  await until(() => log.includes("the shop is open") || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(log);
  return { url: log.match(/graphql=(\S+)/)[1], payUrl: log.match(/the shop is open url=(\S+)/)[1], stop: () => (child.kill(), exited) };
});

test("a customer of the example shop goes from its login to a shipped order in the storefront", async (t) => {
  const page = await shop.open(t, shop.payUrl);
  await page.getByLabel("Any name").fill("customer-42");
  await button(page, "Log in").click();
  await link(page, "Go to the members' sale").click();
  await button(page, "Buy now").click();
  await button(page, "Continue with your Example Shop account").click();
  await page.getByText("customer-42").waitFor();
  await button(page, "Buy now").click();
  await button(page, "Pay now").click();
  await button(page, "Pay 9.90 CNY").click();
  await page.getByRole("heading", { name: "Paid, thank you" }).waitFor();
  await shop.setAddress(shownId(page));
  await page.getByText("Example Post").waitFor();
});
