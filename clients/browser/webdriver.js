// WebKit, the engine of Safari, through WebDriver. It has no headless mode, so it gets a screen from Xvfb.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const PATIENCE_MS = 60_000;
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/**
 * Tries until it does not throw, since a page draws when its answers come.
 * @template T
 * @param {() => Promise<T>} attempt
 */
export async function eventually(attempt) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * Opens a window, which goes with the test.
 * @param {import("node:test").TestContext} t
 * @param {{width: number, height: number}} size
 */
export async function openWebKit(t, size) {
  /** @type {(() => unknown)[]} */
  const undo = [];
  t.after(async () => {
    for (const step of undo.reverse()) await step();
  });
  /** @type {(program: string, args: string[], options: import("node:child_process").SpawnOptions) => Promise<import("node:child_process").ChildProcess>} */
  async function start(program, args, options) {
    const child = spawn(program, args, options);
    await once(child, "spawn").catch(() => assert.fail(`There is no ${program}. Run \`make browser\`.`));
    const exited = once(child, "exit");
    undo.push(() => child.kill() && exited);
    return child;
  }

  const home = await mkdtemp(join(tmpdir(), "seckill-webkit-"));
  undo.push(() => rm(home, { recursive: true, force: true, maxRetries: 5 }));
  const screen = await start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  const [display] = await once(/** @type {import("node:stream").Readable} */ (screen.stdout), "data", { signal: AbortSignal.timeout(PATIENCE_MS) });
  const port = await freePort();
  await start("WebKitWebDriver", [`--port=${port}`], { stdio: "ignore", env: { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", DISPLAY: `:${String(display).trim()}` } });

  /** @type {(method: string, path: string, body?: object) => Promise<any>} */
  async function call(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) });
    const { value } = /** @type {any} */ (await response.json());
    assert(response.ok, `${path} ${JSON.stringify(body)}: ${value?.error} ${value?.message}`);
    return value;
  }

  await eventually(() => call("GET", "/status"));
  const session = `/session/${(await call("POST", "/session", { capabilities: {} })).sessionId}`;
  undo.push(() => call("DELETE", session).catch(() => {}));
  await call("POST", `${session}/window/rect`, size);

  const find = async (/** @type {string} */ xpath) => `${session}/element/${(await call("POST", `${session}/element`, { using: "xpath", value: xpath }))[ELEMENT]}`;
  return {
    goto: (/** @type {string} */ url) => call("POST", `${session}/url`, { url }),
    evaluate: (/** @type {string} */ expression) => call("POST", `${session}/execute/sync`, { script: `return ${expression}`, args: [] }),
    waitFor: (/** @type {string} */ xpath) => eventually(async () => assert(await call("GET", `${await find(xpath)}/displayed`), `${xpath} is hidden`)),
    click: (/** @type {string} */ xpath) => eventually(async () => call("POST", `${await find(xpath)}/click`, {})),
    type: (/** @type {string} */ xpath, /** @type {string} */ text) => eventually(async () => call("POST", `${await find(xpath)}/value`, { text })),
    /** @type {(xpath: string) => Promise<string>} a PNG in base64 */
    screenshot: async (xpath) => call("GET", `${await find(xpath)}/screenshot`),
  };
}
