import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { DESKTOP, useShop } from "./harness.js";

const shop = useShop();

/** The page's integrity hashes hold these files to the ones that the CDN serves. */
function serveFromPackages(page) {
  return page.route("https://cdn.jsdelivr.net/npm/**", (route) => {
    const file = new URL(route.request().url()).pathname.replace(/^\/npm\/([\w-]+)@[^/]+/, "../node_modules/$1");
    return route.fulfill({ path: fileURLToPath(new URL(file, import.meta.url)), headers: { "Access-Control-Allow-Origin": "*" } });
  });
}

test("the walkthrough in GraphiQL leads to an order with nothing copied", async (t) => {
  const page = await shop.open(t, "/playground", { viewport: DESKTOP, prepare: serveFromPackages });
  const steps = { Login: "accessToken", ListSales: "remainSeconds", RequestPath: "requestPath", Purchase: "ORDERED", OrderResult: "Noise-cancelling headphones" };
  for (const [operation, answer] of Object.entries(steps)) {
    await page.getByRole("button", { name: /^Execute query/ }).click();
    await page.getByRole("menuitem", { name: operation, exact: true }).click();
    await page.locator(".result-window", { hasText: answer }).waitFor();
  }
  assert.equal((await shop.ordersOf(await shop.login("+8613800138000"))).length, 1);
});
