// Signing in at the shop's identity provider. The server does the exchange, and a cookie of its own remembers the page to come back to.

import { ApiError, query, retryWait, sleep } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { explain } from "./explain.js";
import { translator } from "./i18n.js";
import { USER_FIELDS, setSession } from "./session.js";
import { tabStorage } from "./storage.js";

const TIMEOUT_MS = 15_000;
const TRIES = 8;

const t = translator({ failed: ["You were not signed in", "登录未完成"] });

/** Leaves for the provider. A pass and a form's draft stay behind in the browser's storage. */
export async function goToProvider() {
  const { url, error } = await post("start", new URLSearchParams({ returnTo: location.pathname + location.hash }));
  if (error) throw new ApiError(error);
  location.assign(url);
}

/** Takes the provider's answer out of the address and the history, and goes back to where the reader was. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  history.replaceState(null, "", location.pathname);
  const { returnTo = "/", accessToken, refreshToken, error } = await post("finish", answer);
  try {
    if (error) throw new ApiError(error);
    const { me } = await query(`query SignedIn { me { ${USER_FIELDS} } }`, {}, { token: accessToken });
    setSession({ accessToken, refreshToken, user: me });
  } catch (problem) {
    tabStorage.set("signInProblem", explain(problem));
  }
  location.replace(returnTo);
}

/** Says once why the reader has come back without a session. */
export async function showSignInProblem() {
  const problem = tabStorage.get("signInProblem");
  tabStorage.set("signInProblem", null);
  if (problem) await openDialog(t("failed"), () => h("p", {}, problem));
}

/**
 * Repeats only a call that was turned away, as any other may have spent the code.
 * @param {"start" | "finish"} step
 * @param {URLSearchParams} body
 * @returns {Promise<any>}
 */
async function post(step, body) {
  for (let attempt = 1; ; attempt++) {
    // Under the pages' own referrer policy, some browsers would withhold the origin.
    const answer = await fetch(`/sign-in/${step}`, { method: "POST", body, referrerPolicy: "strict-origin", signal: AbortSignal.timeout(TIMEOUT_MS) })
      .then((response) => response.json())
      .catch(() => ({ error: { code: "NETWORK" } }));
    const turnedAway = answer.error?.code === "BUSY" || answer.error?.code === "RATE_LIMITED";
    if (!turnedAway || answer.over || attempt >= TRIES) return answer;
    await sleep(retryWait(attempt, answer.error.retryAfterMs));
  }
}
