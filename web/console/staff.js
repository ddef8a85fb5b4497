// A shop's staff and invitations as the merchant sees them, and their own rights as one of the staff does.

import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { formatName, formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { currentUser } from "../shared/session.js";
import { emptyState } from "../shared/states.js";
import { grantBadges, grantFields, grantInFull, readGrant } from "./grant.js";
import { heading } from "./parts.js";
import { about, endButton, record, records } from "./records.js";
import { employment } from "./rights.js";
import { ONCE, askForSecret } from "./secret.js";
import { t as word } from "./words.js";

/** @import { View } from "../shared/shell.js" */
/** @import { Grant } from "./rights.js" */
/** @typedef {{id: string, nickname: string, externalId: string | null}} Person */

const t = translator({
  invite: ["Invite someone", "邀请员工"],
  makeLink: ["Make the link", "生成链接"],
  link: ["Invitation link", "邀请链接"],
  linkUse: [
    "Send it to your colleague. It works once, within seven days, for whoever opens it. Someone who is already on the staff gets these rights in place of the old.",
    "请发给你的同事。链接 7 天内有效，任何人打开均可使用，但只能使用一次。现有员工接受后，原权限将被替换。",
  ],
  noStaff: ["No staff yet", "还没有员工"],
  noStaffText: ["Invite your colleagues, so that each signs in as themselves.", "邀请同事加入，每人使用自己的账号登录。"],
  invitation: ["Open invitation", "待接受的邀请"],
  expires: ["Expires {time}", "{time} 过期"],
  revokeTitle: ["Revoke this invitation?", "确定撤销邀请？"],
  revokeText: ["Its link stops working.", "撤销后链接将失效。"],
  remove: ["Remove from staff", "移除员工"],
  removeTitle: ["Remove {name} from the staff?", "确定移除员工 {name}？"],
  removeText: ["Their rights end, and so do the API keys that they made. Their own account stays.", "其权限及其创建的 API 密钥将失效，个人账号保留。"],
  worksFor: ["You work for {shop}.", "你是 {shop} 的员工。"],
  leave: ["Leave the shop", "退出店铺"],
  leaveTitle: ["Leave this shop?", "确定退出店铺？"],
  leaveText: ["Your rights end, and so do the API keys that you made. To come back, you need a new invitation.", "你的权限及你创建的 API 密钥将失效，再次加入需要新的邀请。"],
});

const TEAM = "query Team { staff { user { id nickname externalId } phone scopes readOnly } invitations { id scopes readOnly expiresAt } }";
const INVITE = `mutation Invite($input: InviteStaffInput!) { inviteStaff(input: $input) { secret ${USER_ERRORS} } }`;
const REMOVE = "removeStaff(userId: $id)";

/** @type {View} */
export async function staffView({ signal }) {
  /** @param {Grant & {user: Person, phone: string | null}} member */
  const memberRow = ({ user, phone, ...grant }) => record(h("bdi", {}, formatName(user)), [about(phone, user.externalId), grantBadges(grant)], removeButton(user, list.refresh));

  /** @param {Grant & {id: string, expiresAt: string}} invitation */
  function invitationRow({ id, expiresAt, ...grant }) {
    const revoke = endButton({ label: word("revoke"), title: t("revokeTitle"), text: t("revokeText") }, "revokeInvitation(id: $id)", id, list.refresh);
    return record(t("invitation"), [about(t("expires", { time: formatTime(expiresAt) })), grantBadges(grant)], revoke);
  }

  /** @param {Record<string, string>} values */
  async function create(values) {
    const { secret } = await mutate(INVITE, { input: readGrant(values) }, ONCE).finally(list.refresh);
    return `${location.origin}/console#/invitation/${secret}`;
  }

  const list = records(
    () => query(TEAM, {}, { signal }),
    ({ staff, invitations }) => (staff.length || invitations.length ? h("ul", { class: "entries" }, staff.map(memberRow), invitations.map(invitationRow)) : emptyState(t("noStaff"), t("noStaffText"))),
  );
  const invite = actionButton(t("invite"), () => askForSecret({ title: t("invite"), label: t("makeLink"), create, name: t("link"), use: t("linkUse") }, grantFields()), { class: "button primary" });
  return h("div", { class: "stack" }, heading(word("staff"), invite), await list.element);
}

/**
 * @param {Pick<Person, "id" | "nickname">} user
 * @param {() => unknown} refresh
 */
export const removeButton = (user, refresh) => endButton({ label: t("remove"), title: t("removeTitle", { name: formatName(user) }), text: t("removeText") }, REMOVE, user.id, refresh);

/** @param {() => unknown} refresh */
export const leaveButton = (refresh) => endButton({ label: t("leave"), title: t("leaveTitle"), text: t("leaveText") }, REMOVE, currentUser()?.id ?? "", refresh);

/** @type {View} */
export function ownRightsView() {
  const staff = employment();
  return h(
    "div",
    { class: "narrow stack" },
    heading(word("ownRights"), leaveButton(() => (location.hash = "/"))),
    staff && h("div", { class: "card stack" }, h("p", { class: "prose" }, t("worksFor", { shop: formatName(staff.merchant) })), grantInFull(staff)),
  );
}
