import assert from "node:assert/strict";
import { test } from "node:test";
import { narrow } from "../web/shared/typed.js";

test("a number is the same from every keyboard", () => {
  const cases = {
    "٠١٢٣٤٥٦٧٨٩": "0123456789", "۰۱۲۳۴۵۶۷۸۹": "0123456789", "०९ ০৯ ๐๙ ၀၉ ០៩": "09 09 09 09 09", "１２。５": "12.5",
    "١٬٢٩٩٫٥٠": "1,299.50", "١،٥": "1,5", "\u22125": "-5", "SFー12\u201334": "SF-12-34",
    "\ufffc 42\u200f": "42", "4\ufe0f\u20e32\ufe0f\u20e3": "42", "\u061c4\u00ad2\u2069\u3164": "42",
    "コーヒー。": "コーヒー。", "四十二": "四十二",
  };
  for (const [typed, plain] of Object.entries(cases)) assert.equal(narrow(typed), plain, typed);
});

test("every numbering system's digits are read as Intl writes them", () => {
  for (const numberingSystem of Intl.supportedValuesOf("numberingSystem").filter((name) => name !== "hanidec")) {
    assert.equal(narrow((1234567890).toLocaleString("en", { numberingSystem, useGrouping: false })), "1234567890", numberingSystem);
  }
});
