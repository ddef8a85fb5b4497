import { USER_ERRORS, hasCode, mutate } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { field, form } from "./form.js";
import { translator } from "./i18n.js";
import { SESSION_FIELDS, currentUser, setSession } from "./session.js";
import { recall } from "./storage.js";

const t = translator({
  signIn: ["Sign in", "登录"],
  register: ["Create account", "注册"],
  toRegister: ["New here? Create an account", "没有账号？立即注册"],
  toSignIn: ["I already have an account", "已有账号？去登录"],
  phone: ["Mobile number", "手机号"],
  phoneInvalid: ["Enter a mobile number. From abroad, start with + and the country code.", "请输入有效的手机号，境外号码请加“+”和国家代码。"],
  password: ["Password", "密码"],
  passwordRule: ["Use 8 to 128 characters.", "密码长度为 8 至 128 个字符。"],
  nickname: ["Nickname (optional)", "昵称（选填）"],
  nicknameInvalid: ["Use up to 50 characters, on one line.", "昵称最多 50 个字符。"],
});

const PAYLOAD = `{ session { ${SESSION_FIELDS} } ${USER_ERRORS} }`;

/**
 * Returns the user, after asking them to sign in if nobody is. The page behind the dialog stays as it is.
 * @param {{canRegister?: boolean}} [options]
 * @returns {Promise<import("./session.js").User | null>} null if they declined
 */
export async function signIn({ canRegister = true } = {}) {
  const phone = h("input", { name: "phone", type: "tel", autocomplete: "username", required: true });
  /** @type {"signIn" | "register" | undefined} */
  let step = "signIn";
  while (step && !currentUser()) {
    /** @type {boolean} */
    const isNew = step === "register";
    const label = t(step);
    step = await openDialog(label, (/** @type {(next?: "signIn" | "register") => void} */ close) =>
      form(
        {
          label,
          async submit({ phone, password, nickname }) {
            setSession(await (isNew ? register(phone, password, nickname) : login(phone, password)));
            close();
          },
          actions:
            canRegister &&
            h("button", { type: "button", class: "link", onclick: () => close(isNew ? "signIn" : "register") }, t(isNew ? "toSignIn" : "toRegister")),
        },
        field(t("phone"), phone, { invalid: t("phoneInvalid") }),
        field(
          t("password"),
          h("input", { name: "password", type: "password", autocomplete: isNew ? "new-password" : "current-password", required: true }),
          { hint: isNew ? t("passwordRule") : undefined, invalid: t("passwordRule") },
        ),
        isNew && field(t("nickname"), h("input", { name: "nickname", autocomplete: "nickname" }), { invalid: t("nicknameInvalid") }),
      ),
    );
  }
  return currentUser();
}

/** Forgets the session even if the server cannot be told. */
export async function signOut() {
  await mutate(`mutation SignOut { logout { ${USER_ERRORS} } }`, {}, { tries: 1 }).catch(() => {});
  setSession(null);
}

/**
 * @param {string} phone
 * @param {string} password
 */
async function login(phone, password) {
  const document = `mutation SignIn($input: LoginInput!) { login(input: $input) ${PAYLOAD} }`;
  return (await mutate(document, { input: { phone, password } }, { token: recall("lastToken") })).session;
}

/**
 * @param {string} phone
 * @param {string} password
 * @param {string} nickname
 */
async function register(phone, password, nickname) {
  const document = `mutation Register($input: RegisterInput!) { register(input: $input) ${PAYLOAD} }`;
  try {
    return (await mutate(document, { input: { phone, password, nickname: nickname.trim() || null } })).session;
  } catch (error) {
    if (!hasCode(error, "PHONE_TAKEN")) throw error;
    // The account may come from a try of this call whose reply was lost.
    return login(phone, password).catch(() => Promise.reject(error));
  }
}
