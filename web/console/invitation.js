// The page to which an invitation's link leads.

import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, form } from "../shared/form.js";
import { formatName } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { currentUser } from "../shared/session.js";
import { signIn, signOut } from "../shared/signin.js";
import { emptyState } from "../shared/states.js";
import { heading } from "./parts.js";
import { t as word } from "./words.js";

const t = translator({
  title: ["You are invited to a shop's staff", "邀请你成为店铺员工"],
  signInOrRegister: ["Sign in with your own account, or create one, to accept.", "请登录或注册你自己的账号，然后接受邀请。"],
  signInOnly: ["Sign in with your own account to accept. If you have none, an operator can make you one.", "请登录你自己的账号，然后接受邀请。如果还没有账号，请联系运营人员创建。"],
  joinAs: ["You join as {name}. The merchant will see your name and number, and what you do for the shop.", "你将以 {name} 的身份加入。商家可以看到你的昵称、手机号以及你为店铺所做的操作。"],
  accept: ["Accept the invitation", "接受邀请"],
});

const ACCEPT = `mutation Accept($secret: String!) { acceptInvitation(secret: $secret) { ${USER_ERRORS} } }`;

/** @type {import("../shared/shell.js").View} */
export async function invitationView({ id: secret, signal }) {
  const user = currentUser();
  if (!user) {
    const { register } = (await query("query MayRegister { signInMethods { register } }", {}, { signal })).signInMethods;
    return emptyState(t("title"), t(register ? "signInOrRegister" : "signInOnly"), actionButton(word("signIn"), () => signIn({ staff: !register }), { class: "button primary" }));
  }

  async function submit() {
    await mutate(ACCEPT, { secret }, { signal });
    // The spent link is of no use to go back to.
    location.replace("#/rights");
  }

  const fields = form({ label: t("accept"), submit, actions: actionButton(word("otherAccount"), signOut) }, h("p", { class: "prose" }, t("joinAs", { name: formatName(user) })));
  return h("div", { class: "narrow stack" }, heading(t("title")), h("div", { class: "card" }, fields));
}
