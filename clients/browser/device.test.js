import assert from "node:assert/strict";
import { test } from "node:test";
import { Shop, useShop } from "./harness.js";
import { button } from "./steps.js";

const shop = useShop();

/** The same shop in a Chromium that was started with this `TZ`. */
async function startedIn(TZ) {
  const device = new Shop();
  process.env.TZ = TZ;
  await device.start(async () => ({ url: shop.url, stop: async () => {} }));
  delete process.env.TZ;
  return device;
}

for (const [TZ, reported] of [["CST-8", "Etc/Unknown"], ["GMT+8", "+08:00"]]) {
  test(`on a device whose zone is ${reported}, the sale form and the spreadsheet ask for one, and Orders and its export work`, async (t) => {
    const device = await startedIn(TZ);
    // Hooks run in order, so the page is closed before its browser.
    const page = await device.openConsole(t, `/goods/${await shop.newGoods()}/apply`).finally(() => t.after(() => device.stop()));
    assert.equal(await page.evaluate("Intl.DateTimeFormat().resolvedOptions().timeZone"), reported);
    await page.getByText("Which zone do you plan in?").waitFor();
    const timeZone = await page.getByLabel("Time zone").inputValue();
    assert(await page.evaluate((timeZone) => new Date(0).toLocaleString("en", { timeZone }) === new Date(0).toLocaleString("en"), timeZone), timeZone);
    await page.goto("/console#/spreadsheet");
    await page.locator("section", { hasText: "Apply for many sales" }).getByText("Which zone do you plan in?").waitFor();

    await page.evaluate((zone) => localStorage.setItem("seckill.zone", JSON.stringify(zone)), reported);
    await page.goto("/console#/orders?from=2020-01-01");
    await Promise.all([page.waitForEvent("download"), button(page, "Export orders").click()]);
    await page.goto("/");
    await page.getByRole("heading", { name: /\d on sale|M on sale/ }).first().waitFor();
  });
}

test("the storefront works on a device with no language and with storage that throws", async (t) => {
  const prepare = (page) =>
    page.addInitScript(() => {
      Object.defineProperty(navigator, "language", { value: undefined });
      for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get: () => { throw new DOMException("Denied", "SecurityError"); } });
    });
  const page = await shop.open(t, "/", { prepare });
  await page.getByRole("link", { name: "Noise-cancelling headphones" }).click();
  await button(page, "Buy now").waitFor();
});
