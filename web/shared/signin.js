// Signing in, registering, recovering an account and signing out.

import { USER_ERRORS, hasCode, mutate, nextSession, query } from "./api.js";
import { hasProviderSignIn, shopName } from "./brand.js";
import { everyTick } from "./clock.js";
import { openDialog } from "./dialog.js";
import { h, setText } from "./dom.js";
import { discardDrafts } from "./draft.js";
import { field, form, formButton } from "./form.js";
import { formatCountdown } from "./format.js";
import { translator } from "./i18n.js";
import { pageSignal } from "./page.js";
import { phoneField } from "./phone.js";
import { goToProvider } from "./provider.js";
import { SESSION_FIELDS, currentSession, currentUser, endedToken, endedUser, keepEndedToken, onUserChange, setSession } from "./session.js";

/** @import { Session, User } from "./session.js" */
/** @typedef {keyof typeof STEPS} Step */
/** @typedef {{register: boolean, phoneCodes: boolean, codeRequired: boolean}} Methods */

const t = translator({
  signIn: ["Sign in", "登录"],
  register: ["Create account", "注册"],
  recover: ["Set a new password", "重设密码"],
  withShop: ["Continue with your {shop} account", "使用{shop}账号登录"],
  withProvider: ["Continue with your shop account", "使用商城账号登录"],
  orPassword: ["Or use a mobile number and a password.", "或使用手机号和密码登录。"],
  to_signIn: ["Back to signing in", "返回登录"],
  to_register: ["New here? Create an account", "没有账号？立即注册"],
  to_recover: ["Forgot your password?", "忘记密码？"],
  ended: ["Your session has ended. Sign in again to carry on where you were.", "登录已失效，请重新登录后继续。"],
  phone: ["Mobile number", "手机号"],
  password: ["Password", "密码"],
  passwordRule: ["Use 8 to 128 characters.", "密码长度为 8 至 128 个字符。"],
  nickname: ["Nickname (optional)", "昵称（选填）"],
  code: ["Code from the message", "短信验证码"],
  optional: ["Optional", "选填"],
  sendCode: ["Send a code", "获取验证码"],
  sendAgain: ["Send again in {time}", "{time} 后可重新获取"],
  codeSent: ["The code is on its way, and is good for five minutes.", "验证码已发送，5 分钟内有效。"],
  demoCode: ["The demo sends no messages. Your code is {code}.", "演示环境不发送短信，验证码为 {code}。"],
});

/** A new code voids the last, which may still be on its way. */
const RESEND_MS = 60_000;
const PAYLOAD = `{ session { ${SESSION_FIELDS} } ${USER_ERRORS} }`;
const STEPS = { signIn: login, register, recover };

/** @type {WeakMap<AbortSignal, Promise<User | null>>} by page, so that all who need a user wait for one dialog */
const asking = new WeakMap();

/**
 * Returns the user, after asking them to sign in if nobody is. The page behind the dialog stays as it is.
 * @param {{staff?: boolean}} [options] staff get their accounts and new passwords from an operator
 * @returns {Promise<User | null>} null if they declined, or left the page
 */
export async function signIn({ staff = false } = {}) {
  if (currentUser()) return currentUser();
  const page = pageSignal();
  const answer = asking.get(page) ?? askUntilSignedIn(staff, page).finally(() => asking.delete(page));
  asking.set(page, answer);
  return answer;
}

/**
 * @param {boolean} staff
 * @param {AbortSignal} page
 */
async function askUntilSignedIn(staff, page) {
  const phone = h("input", { name: "phone", type: "tel", autocomplete: "username", value: endedUser()?.phone, required: true });
  const methods = staff ? undefined : query("query SignInMethods { signInMethods { register phoneCodes codeRequired } }", {}, { token: null, tries: 2 });
  // Without an answer, the dialog offers what every shop has.
  const offered = (await methods?.catch(() => {}))?.signInMethods ?? {};

  /** @type {Step | undefined} */
  let step = "signIn";
  while (step && !currentUser() && !page.aborted) step = await ask(step, phone, offered);
  return page.aborted ? null : currentUser();
}

/**
 * @param {Step} step
 * @param {HTMLInputElement} phone
 * @param {Methods} methods
 * @returns {Promise<Step | undefined>} the step that the reader wants instead
 */
function ask(step, phone, methods) {
  const isNew = step !== "signIn";
  /** @type {(Step | false)[]} */
  const others = isNew ? ["signIn"] : [methods.register && "register", methods.phoneCodes && "recover"];
  const password = h("input", { name: step === "recover" ? "newPassword" : "password", type: "password", autocomplete: isNew ? "new-password" : "current-password", required: true });
  const offersProvider = hasProviderSignIn && !isNew;
  // The console asks for no methods, and so keeps the password form, as does a storefront that got no answer.
  const offersPassword = !offersProvider || methods.register !== false || methods.phoneCodes;
  return openDialog(t(step), (close) => {
    // This tab or another may be the one that signs in.
    onUserChange(() => close(), pageSignal());
    const byPassword = offersPassword && form(
      {
        label: t(step),
        submit: async (values) => setSession(await STEPS[step](values)),
        actions: others.map((other) => other && h("button", { type: "button", class: "link", onclick: () => close(other) }, t(`to_${other}`))),
      },
      offersProvider && h("p", { class: "muted small" }, t("orPassword")),
      phoneField(t("phone"), phone),
      isNew && methods.phoneCodes && codeField(phone, step === "recover" || methods.codeRequired),
      field(t("password"), password, isNew ? t("passwordRule") : undefined),
      step === "register" && field(t("nickname"), h("input", { name: "nickname", autocomplete: "nickname" })),
    );
    return h(
      "div",
      { class: "stack" },
      endedUser() && h("p", { class: "notice warn" }, t("ended")),
      offersProvider && form({ label: shopName ? t("withShop", { shop: shopName }) : t("withProvider"), submit: goToProvider }),
      byPassword,
    );
  });
}

/**
 * @param {HTMLInputElement} phone
 * @param {boolean} required
 */
function codeField(phone, required) {
  const code = h("input", { name: "code", inputmode: "numeric", autocomplete: "one-time-code", required });
  const sent = h("p", { class: "hint", role: "status" });
  const button = formButton(t("sendCode"), send);
  let waiting = new AbortController();

  /**
   * Keeps the button off for a while, but not for another number, as the first may have been mistyped.
   * @param {string} number
   */
  function countDown(number) {
    const until = Date.now() + RESEND_MS;
    waiting.abort();
    waiting = new AbortController();
    everyTick(() => {
      const left = until - Date.now();
      button.disabled = left > 0 && phone.value === number;
      setText(button, button.disabled ? t("sendAgain", { time: formatCountdown(left) }) : t("sendCode"));
      if (left <= 0 || !button.isConnected) waiting.abort();
    }, waiting.signal);
  }

  async function send() {
    if (!phone.reportValidity()) return;
    const number = phone.value;
    setText(sent, "");
    const document = `mutation PhoneCode($phone: String!) { requestPhoneCode(phone: $phone) { demoCode ${USER_ERRORS} } }`;
    const { demoCode } = await mutate(document, { phone: number }, { token: null, tries: 1 });
    setText(sent, demoCode ? t("demoCode", { code: demoCode }) : t("codeSent"));
    code.focus();
    countDown(number);
  }
  return [button, sent, field(t("code"), code, required ? undefined : t("optional"))];
}

/** Forgets the session at once, and goes on telling the server for as long as the page is open. */
export function signOut() {
  const session = currentSession();
  discardDrafts();
  setSession(null);
  if (session) endOnServer(session).catch(() => {});
}

/** @param {Session} session */
async function endOnServer(session) {
  const logout = (/** @type {Session} */ { accessToken: token }) => mutate(`mutation SignOut { logout { ${USER_ERRORS} } }`, {}, { token, tries: Infinity });
  await logout(session).catch(async (error) => {
    if (!hasCode(error, "UNAUTHENTICATED")) throw error;
    const next = await nextSession(session);
    return next && logout(next);
  });
  keepEndedToken(session.accessToken);
}

/**
 * @param {Record<string, string>} values
 * @returns {Promise<Session>}
 */
async function login({ phone, password }) {
  const document = `mutation SignIn($input: LoginInput!) { login(input: $input) ${PAYLOAD} }`;
  return (await mutate(document, { input: { phone, password } }, { token: endedToken() })).session;
}

/**
 * @param {Record<string, string>} values
 * @returns {Promise<Session>}
 */
async function register({ phone, password, nickname, code = "" }) {
  const document = `mutation Register($input: RegisterInput!) { register(input: $input) ${PAYLOAD} }`;
  const input = { phone, password, nickname: nickname.trim() || null, code: code.trim() || null };
  return mutate(document, { input }).then(({ session }) => session, unlessDone(phone, password));
}

/**
 * @param {Record<string, string>} values
 * @returns {Promise<Session>}
 */
async function recover({ phone, code, newPassword }) {
  const document = `mutation Recover($phone: String!, $code: String!, $newPassword: String!) {
    recoverAccount(phone: $phone, code: $code, newPassword: $newPassword) ${PAYLOAD} }`;
  return mutate(document, { phone, code, newPassword }).then(({ session }) => session, unlessDone(phone, newPassword));
}

/**
 * A try whose reply was lost may have taken the number or spent the code. Then the password works.
 * @param {string} phone
 * @param {string} password
 * @returns {(error: unknown) => Promise<Session>}
 */
function unlessDone(phone, password) {
  return (error) => (hasCode(error, "PHONE_TAKEN", "CODE_EXPIRED") ? login({ phone, password }).catch(() => Promise.reject(error)) : Promise.reject(error));
}
