// Compares the schema on standard input with the baseline that clients were written against.
// Usage: seckill schema | node check-schema.js BASELINE [--renew [--breaking]]
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { buildSchema, findBreakingChanges } from "graphql";

const { values, positionals } = parseArgs({
  options: { renew: { type: "boolean" }, breaking: { type: "boolean" } },
  allowPositionals: true,
});
const [path] = positionals;
const baseline = readFileSync(path, "utf8");
const current = await text(process.stdin);
const breaking = findBreakingChanges(buildSchema(baseline), buildSchema(current));

if (breaking.length > 0 && !values.breaking) {
  fail(
    "The schema breaks clients:",
    ...breaking.map((change) => `  ${change.description}`),
    "Keep the old form and mark it @deprecated, or accept the break: make schema-baseline ARGS=--breaking",
  );
} else if (values.renew) {
  writeFileSync(path, current);
} else if (current !== baseline) {
  // What the baseline lacks could be removed later without anyone noticing.
  fail(`The schema has changed and breaks nothing, but ${path} is stale. Run: make schema-baseline`);
}

/** @param {string[]} lines */
function fail(...lines) {
  console.error(lines.join("\n"));
  process.exitCode = 1;
}
