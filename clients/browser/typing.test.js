// Numbers from other keyboards, in the fields that the pages read themselves.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useShop } from "./harness.js";

const shop = useShop();

test("a number field and a price take other keyboards' digits and separators", async (t) => {
  const page = await shop.openConsole(t, "/goods");
  const prices = await page.evaluate(async () => {
    const base = document.querySelector("script[type=module]").src;
    const [{ wholeNumber }, { readPrice }] = await Promise.all(["../console/parts.js", "../console/amount.js"].map((path) => import(new URL(path, base))));
    document.body.prepend(wholeNumber("whole", null, { id: "whole" }), wholeNumber("fraction", null, { id: "fraction", step: "any" }));
    return ["١٬٢٩٩٫٥٠", "\ufffc۱۲۹۹٫۵۰\ufe0f", "१,२९९.५०"].map((typed) => readPrice(typed, "CNY").amount);
  });
  assert.deepEqual(prices, ["1299.50", "1299.50", "1299.50"]);

  for (const [id, strokes, value] of [
    ["whole", [..."٤٢"], "42"],
    ["whole", ["\ufffc۱٬۲۰۰\u200f"], "1200"],
    ["whole", ["1,5"], "1.5"],
    ["fraction", [..."١٫٥"], "1.5"],
    ["fraction", [..."1,5"], "1.5"],
  ]) {
    const input = page.locator(`#${id}`);
    await input.fill("");
    for (const stroke of strokes) await page.keyboard.insertText(stroke);
    assert.equal(await input.inputValue(), value, strokes.join(""));
  }
});
