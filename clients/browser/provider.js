// A shop's own site: a real identity provider, a checkout and a logo, beside a demo that is tied to them.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { startDemo } from "../demo.js";
import { until } from "./hosted.js";

const SECRET = "a secret: with+signs/that%need=escaping";
const html = (response, body) => response.setHeader("Content-Type", "text/html").end(`<!doctype html><link rel="icon" href="data:,">${body}`);

export async function startWithProvider(shopName) {
  let serve = (_, response) => response.writeHead(503).end();
  const site = createServer((request, response) => serve(request, response)).listen(0, "127.0.0.1");
  await once(site, "listening");
  // Another host name makes it another site, as far as cookies go.
  const issuer = `http://localhost:${site.address().port}`;
  const demo = await startDemo(
    ...["--oidc-issuer", issuer, "--oidc-client-id", "pages", "--oidc-client-secret", SECRET],
    ...["--checkout-url", `${issuer}/pay/{orderId}`, "--shop-name", shopName, "--shop-logo", `${issuer}/logo.svg`],
  );
  const { origin } = new URL(demo.url);

  const provider = new Provider(issuer, {
    clients: [{ client_id: "pages", client_secret: SECRET, redirect_uris: [`${origin}/sign-in/callback`] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    // Its own pages load a font from another site.
    features: { devInteractions: { enabled: false } },
    claims: { openid: ["sub"], profile: ["nickname"] },
    conformIdTokenClaims: false,
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, nickname: `Member ${sub}` }) }),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });

  async function interact(request, response) {
    if (request.method === "GET") return html(response, `<form method="post"><label>Member <input name="member"></label><button>Allow</button><button name="deny">Deny</button></form>`);
    const form = new URLSearchParams(await text(request));
    if (form.has("deny")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: form.get("member"), clientId: "pages" });
    grant.addOIDCScope("openid profile");
    return provider.interactionFinished(request, response, { login: { accountId: form.get("member") }, consent: { grantId: await grant.save() } });
  }

  const protocol = provider.callback();
  serve = (request, response) => {
    if (request.url.startsWith("/interaction/")) return interact(request, response);
    if (request.url.startsWith("/pay/")) return html(response, "<h1>Our own checkout</h1>");
    if (request.url === "/logo.svg") return response.setHeader("Content-Type", "image/svg+xml").end(`<svg xmlns="http://www.w3.org/2000/svg" width="300" height="30"/>`);
    return protocol(request, response);
  };
  const start = () => fetch(`${origin}/sign-in/start`, { method: "POST", headers: { Origin: origin }, body: new URLSearchParams({ returnTo: "/" }) });
  await until(async () => (await (await start()).json()).url);
  return { url: demo.url, payUrl: issuer, stop: () => demo.stop().finally(() => site.close().closeAllConnections()) };
}
