import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** The program, as `make build` leaves it. */
export const binary = fileURLToPath(new URL("../seckill", import.meta.url));

export const cleanEnvironment = () => Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("SECKILL_")));

/**
 * Runs `seckill demo` on a free port, with none of the developer's settings.
 * @param {...string} flags
 * @returns {Promise<{url: string, saleId: string, stop: () => Promise<unknown>}>} the endpoint, and a sale that is open
 */
export async function startDemo(...flags) {
  const server = spawn(binary, ["demo", "--listen", "127.0.0.1:0", ...flags], { env: cleanEnvironment(), stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  process.once("exit", () => server.kill());
  const stop = () => {
    server.kill();
    return exited;
  };

  let url, saleId;
  for await (const line of createInterface(server.stdout)) {
    url ??= line.match(/http:\S+\/graphql/)?.[0];
    saleId ??= line.match(/([0-9a-f-]{36}) .*open now/)?.[1];
    if (url && saleId) return { url, saleId, stop };
  }
  throw new Error("seckill demo ended before it announced a URL and an open sale");
}
