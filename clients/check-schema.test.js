import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { binary } from "./demo.js";

const script = fileURLToPath(new URL("check-schema.js", import.meta.url));
const sdl = execFileSync(binary, ["schema"], { encoding: "utf8" });
const folder = mkdtempSync(join(tmpdir(), "seckill-schema-"));
after(() => rmSync(folder, { recursive: true }));

/** Checks a schema against a baseline that holds today's. */
function check(schema, ...flags) {
  const path = join(folder, "baseline.graphql");
  writeFileSync(path, sdl);
  const { status, stderr } = spawnSync(process.execPath, [script, path, ...flags], { input: schema, encoding: "utf8" });
  return { status, stderr, baseline: readFileSync(path, "utf8") };
}

const removed = sdl.replace("  remaining: Int!\n", "  left: Int!\n");
const added = sdl.replace("type Sale {", "type Sale {\n  colour: String");

test("an unchanged schema passes", () => {
  assert.deepEqual(check(sdl), { status: 0, stderr: "", baseline: sdl });
});

test("a breaking change fails, and is named", () => {
  const required = sdl.replace("input LoginInput {", "input LoginInput {\n  code: String!");
  for (const [schema, named] of [[removed, /Sale.remaining was removed/], [required, /required field code/]]) {
    const { status, stderr } = check(schema);
    assert.equal(status, 1);
    assert.match(stderr, named);
  }
});

test("an addition fails until the baseline is renewed", () => {
  const { status, stderr } = check(added);
  assert.equal(status, 1);
  assert.match(stderr, /is stale/);
  assert.deepEqual(check(added, "--renew"), { status: 0, stderr: "", baseline: added });
});

test("renewing takes a breaking change only when told to", () => {
  assert.equal(check(removed, "--renew").baseline, sdl);
  assert.equal(check(removed, "--renew", "--breaking").baseline, removed);
  assert.equal(check("", "--renew", "--breaking").baseline, sdl);
});
