// What the tests find and do on a page.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { PASSWORD } from "./harness.js";

/** @import { Locator, Page } from "playwright-core" */

/**
 * @param {Page | Locator} within
 * @param {string} name
 */
export const button = (within, name) => within.getByRole("button", { name, exact: true });

/** @param {string} field */
export const markup = (field) => `<u id=x>${field}</u><img src=x>&amp;`;

/**
 * Waits for the `markup` of each field to be shown letter for letter, on a page no wider than its window.
 * @param {Page} page
 * @param {...string} fields
 */
export async function showsAsText(page, ...fields) {
  for (const field of fields) await page.getByText(markup(field)).filter({ visible: true }).first().waitFor();
  assert.equal(await page.locator("#x, img[src=x]").count(), 0);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth - innerWidth"), 0);
}

/**
 * Hands the test the page's requests for a named operation.
 * @param {Page} page
 * @param {string} name
 * @param {(route: import("playwright-core").Route, count: number) => unknown} handle `count` starts at 1
 */
export function intercept(page, name, handle) {
  let count = 0;
  return page.route("/graphql", (route) => (operation(name).test(route.request().postData() ?? "") ? handle(route, ++count) : route.fallback()));
}

/** @type {typeof button} */
export const link = (within, name) => within.getByRole("link", { name, exact: true });

/** @type {typeof button} */
export const inDialog = (page, name) => button(page.getByRole("dialog"), name);

/** @param {Locator} locator */
export const hasFocus = (locator) => locator.and(locator.page().locator(":focus")).waitFor();

/**
 * Presses Enter after another key, so that the page does not take it for the second half of a double press.
 * @param {Locator} locator
 */
export const pressEnter = (locator) => locator.press("Shift").then(() => locator.press("Enter"));

/** @param {Locator} locator */
export const isGone = (locator) => locator.waitFor({ state: "hidden" });

/** @param {Page} page */
export const won = (page) => page.getByRole("heading", { name: "You got it" }).waitFor();

/**
 * The id of the sale or the order that a page shows.
 * @param {Page} page
 */
export const shownId = (page) => page.url().match(/\/(?:sales|orders)\/([\w-]+)/)?.[1];

/**
 * Fills the dialog that is open.
 * @param {Page} page
 * @param {string} phone
 */
export async function signIn(page, phone) {
  await page.getByLabel("Mobile number").fill(phone);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await isGone(page.getByRole("dialog", { name: "Sign in" }));
}

/**
 * @param {object} claims
 * @param {string} secret
 */
export function signPass(claims, secret) {
  const signed = [{ alg: "HS256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

/**
 * The next reply to a named operation.
 * @param {Page} page
 * @param {string} name
 */
export const replyTo = (page, name) => page.waitForResponse((response) => operation(name).test(response.request().postData() ?? ""));

/** @param {string} name */
const operation = (name) => new RegExp(`"(query|mutation) ${name}\\b`);
