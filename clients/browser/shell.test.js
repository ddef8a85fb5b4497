import assert from "node:assert/strict";
import { test } from "node:test";
import { startDemo } from "../demo.js";
import { PASSWORD, useShop } from "./harness.js";

const shop = useShop();

test("signing in names a wrong number, and lasts through a reload until signing out", async (t) => {
  const page = await shop.open(t, "/");
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByLabel("Mobile number").fill("12");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await page.getByText("Enter a mobile number.").waitFor();
  assert.equal(await page.getByLabel("Mobile number").getAttribute("aria-invalid"), "true");

  await page.getByLabel("Mobile number").fill("138 0013 8000");
  await page.keyboard.press("Enter");
  await page.getByText("Demo buyer").waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("button", { name: "Sign in" }).waitFor();
});

test("the browser itself refuses markup from a string", async (t) => {
  const page = await shop.open(t, "/", { expected: /TrustedHTML/ });
  await assert.rejects(page.evaluate("document.body.innerHTML = '<b>bold</b>'"), /TrustedHTML/);
});

test("--web=false leaves only the API and its playground", async (t) => {
  const { url, stop } = await startDemo("--web=false");
  t.after(stop);
  assert.equal(new URL((await fetch(new URL("/", url))).url).pathname, "/playground");
  assert.equal((await fetch(new URL("/console", url))).status, 404);
});
