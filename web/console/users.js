// The operators' page of accounts: who has rights, who is suspended, and anyone by their number.

import { USER_ERRORS, hasCode, invalid, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatName, formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { phoneField } from "../shared/phone.js";
import { emptyState, pagedList } from "../shared/states.js";
import { toast } from "../shared/toast.js";
import { grantBadges } from "./grant.js";
import { PAGE_INFO, find } from "./model.js";
import { ask, filtered, heading, linkButton, select } from "./parts.js";
import { about, record } from "./records.js";
import { STAFF } from "./rights.js";
import { removeButton } from "./staff.js";
import { t as word } from "./words.js";

/** @typedef {import("../shared/session.js").User & {externalId: string | null, suspended: boolean, lastLoginAt: string | null, staff: import("./rights.js").Staff | null}} User */

const t = translator({
  show: ["Show", "范围"],
  WITH_RIGHTS: ["With rights", "有权限的用户"],
  SUSPENDED: ["Suspended", "已停用"],
  lookUp: ["Phone or external id", "手机号或外部 ID"],
  add: ["Add a user", "添加用户"],
  phone: ["Mobile number", "手机号"],
  nickname: ["Nickname", "昵称"],
  password: ["Password", "密码"],
  passwordHint: ["8 to 128 characters. Give it to the number's owner.", "8 至 128 个字符，请告知号码的主人。"],
  role: ["Role", "角色"],
  roleHint: ["Staff are buyers, whom their merchant then invites.", "员工请选择买家，再由商家邀请加入。"],
  BUYER: ["Buyer", "买家"],
  MERCHANT: ["Merchant", "商家"],
  OPERATOR: ["Operator", "运营人员"],
  staffOf: ["Staff of {shop}", "{shop} 的员工"],
  lastLogin: ["Last signed in {time}", "上次登录：{time}"],
  changeRole: ["Change role", "修改角色"],
  newPassword: ["New password", "新密码"],
  promotionHint: ["Needed only to promote an account whose number nobody has checked. It ends the account's sessions and keys.", "仅在提升手机号未经验证的账号时需要。填写后，该账号的登录和密钥将失效。"],
  resetPassword: ["Reset password", "重设密码"],
  suspend: ["Suspend", "停用"],
  suspendTitle: ["Suspend {name}?", "确定停用 {name}？"],
  suspendText: ["Their sessions and API keys end. A merchant's sales are paused, and their staff lose their rights, until you lift it.", "其登录和 API 密钥将失效。若为商家，恢复前其活动将暂停，员工也将失去权限。"],
  unsuspend: ["Lift suspension", "恢复账号"],
});

const ROLES = /** @type {const} */ (["BUYER", "MERCHANT", "OPERATOR"]);
const USER = `id nickname phone externalId role suspended lastLoginAt staff { ${STAFF} }`;
const PAYLOAD = `{ user { ${USER} } ${USER_ERRORS} }`;
const USERS = `query Users($after: String, $filter: UserFilter!) { users(after: $after, filter: $filter) { nodes { ${USER} } ${PAGE_INFO} } }`;
const CREATE = `mutation CreateUser($phone: String!, $password: String!, $nickname: String) { createUser(phone: $phone, password: $password, nickname: $nickname) ${PAYLOAD} }`;
const SET_ROLE = `mutation SetRole($id: ID!, $role: Role!, $password: String) { setUserRole(id: $id, role: $role, password: $password) ${PAYLOAD} }`;
const RESET = `mutation ResetPassword($id: ID!, $newPassword: String!) { resetPassword(id: $id, newPassword: $newPassword) ${PAYLOAD} }`;

/** @type {import("../shared/shell.js").View} */
export function usersView({ params, signal }) {
  const show = select("show", [["", t("WITH_RIGHTS")], ["SUSPENDED", t("SUSPENDED")]], params.get("show"));
  const search = h("input", { name: "search", type: "search", maxlength: 255, value: params.get("search") });
  const list = filtered(
    [field(t("show"), show), field(t("lookUp"), search)],
    ({ show: filter = "WITH_RIGHTS", search }, signal) =>
      pagedList({
        page: async (after) => (search ? lookUp(search, signal) : (await query(USERS, { after, filter }, { signal })).users),
        item: (user) => row(user, signal),
        list: h("ul", { class: "entries" }),
        empty: emptyState(word("noMatch")),
      }),
    signal,
  );

  /** @param {User} user */
  function showOnly({ phone }) {
    search.value = phone ?? "";
    search.form?.requestSubmit();
  }

  return h("div", { class: "stack" }, heading(word("users"), actionButton(t("add"), () => addUser(showOnly), { class: "button primary" })), list);
}

/**
 * One account's external id can read as another's phone number, so both are looked for.
 * @param {string} typed
 * @param {AbortSignal} signal
 */
async function lookUp(typed, signal) {
  const found = await Promise.all(["userByPhone(phone: $id)", "userByExternalId(externalId: $id)"].map((call) => find(`query User($id: String!) { ${call} { ${USER} } }`, typed, signal)));
  return { nodes: found.filter(Boolean), pageInfo: { hasNextPage: false, endCursor: null } };
}

/** @param {User["role"]} chosen */
const roleSelect = (chosen) => select("role", ROLES.map((role) => [role, t(role)]), chosen);

/** @type {(name: string, required: boolean) => HTMLElement} */
const passwordInput = (name, required) => h("input", { name, type: "password", autocomplete: "new-password", required });

/** @param {(user: User) => void} added */
function addUser(added) {
  /** @type {User | undefined} kept, so that the form can be sent again if only the role failed */
  let user;

  /** @param {Record<string, string>} values */
  async function submit({ phone, password, nickname, role }) {
    const taken = (/** @type {unknown} */ error) => Promise.reject(hasCode(error, "PHONE_TAKEN") ? invalid("phone", "ACCOUNT_EXISTS") : error);
    user ??= /** @type {User} */ ((await mutate(CREATE, { phone, password, nickname: nickname.trim() || null }).catch(taken)).user);
    if (role !== user.role) await mutate(SET_ROLE, { id: user.id, role });
    added(user);
  }

  return ask(
    { title: t("add"), label: word("save"), submit },
    phoneField(t("phone"), h("input", { name: "phone", type: "tel", autocomplete: "off", required: true })),
    field(t("nickname"), h("input", { name: "nickname", autocomplete: "off" }), word("optional")),
    field(t("password"), passwordInput("password", true), t("passwordHint")),
    field(t("role"), roleSelect("BUYER"), t("roleHint")),
  );
}

/**
 * @param {User} user
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
function row(user, signal) {
  const { id, phone, externalId, role, suspended, lastLoginAt, staff } = user;
  const name = formatName(user);

  /** @param {User} next */
  function show(next) {
    const replacement = row(next, signal);
    element.replaceWith(replacement);
    // A dialog that is still open would keep the focus.
    setTimeout(() => replacement.querySelector("button")?.focus());
    toast(word("saved"));
  }

  /** @type {(document: string, variables?: object) => Promise<void>} */
  const change = async (document, variables) => show((await mutate(document, { id, ...variables }, { signal })).user);

  const changeRole = () =>
    ask(
      { title: `${t("changeRole")} · ${name}`, label: word("save"), submit: ({ role, password }) => change(SET_ROLE, { role, password: password || null }) },
      field(t("role"), roleSelect(role)),
      phone && field(t("newPassword"), passwordInput("password", false), t("promotionHint")),
    );
  const resetPassword = () =>
    ask({ title: `${t("resetPassword")} · ${name}`, label: word("save"), submit: (values) => change(RESET, values) }, field(t("newPassword"), passwordInput("newPassword", true), t("passwordHint")));
  const suspend = async () => (await confirmed(t("suspendTitle", { name }), t("suspendText"), t("suspend"))) && change(`mutation Suspend($id: ID!) { suspendUser(id: $id) ${PAYLOAD} }`);
  const unsuspend = () => change(`mutation Unsuspend($id: ID!) { unsuspendUser(id: $id) ${PAYLOAD} }`);

  const small = { class: "button small" };
  const element = record(
    [h("bdi", {}, name), " ", h("span", { class: "badge" }, staff ? t("staffOf", { shop: formatName(staff.merchant) }) : t(role)), " ", suspended && h("span", { class: "badge hot" }, t("SUSPENDED"))],
    [about(phone, externalId, lastLoginAt && t("lastLogin", { time: formatTime(lastLoginAt) })), staff && grantBadges(staff)],
    [
      role !== "BUYER" && linkButton(word("apiKeys"), `/keys?owner=${id}`, "small"),
      actionButton(t("changeRole"), changeRole, small),
      phone && actionButton(t("resetPassword"), resetPassword, small),
      staff && removeButton(user, async () => show((await lookUp(phone ?? externalId ?? "", signal)).nodes.find((found) => found.id === id) ?? user)),
      suspended ? actionButton(t("unsuspend"), unsuspend, small) : actionButton(t("suspend"), suspend, { class: "button small danger" }),
    ],
  );
  return element;
}
