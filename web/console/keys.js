// API keys, and the merchant's pass secret.

import { USER_ERRORS, mutate, query } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatName, formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { emptyState } from "../shared/states.js";
import { grantBadges, grantFields, readGrant } from "./grant.js";
import { heading } from "./parts.js";
import { about, endButton, record, records } from "./records.js";
import { isMerchant, isOperator } from "./rights.js";
import { ONCE, askForSecret, rotatePassSecret } from "./secret.js";
import { t as word } from "./words.js";

/** @typedef {import("./rights.js").Grant & {id: string, name: string, hint: string, createdAt: string, owner: {nickname: string} | null}} Key */

const t = translator({
  make: ["Make a key", "创建密钥"],
  nameHint: ["What the key is for", "密钥的用途"],
  key: ["API key", "API 密钥"],
  keyUse: ["Your server sends it in place of an access token.", "你的服务器可用它代替访问令牌。"],
  noKeys: ["No API keys", "没有 API 密钥"],
  noKeysText: ["A key lets a server call the API for the shop.", "服务器可凭密钥代表店铺调用 API。"],
  revokeTitle: ["Revoke “{name}”?", "确定撤销“{name}”？"],
  revokeText: ["Whatever uses this key stops working. This cannot be undone.", "使用此密钥的程序将无法继续调用，且无法恢复。"],
});

const KEYS = "query Keys($owner: ID) { apiKeys(ownerId: $owner) { id name hint scopes readOnly createdAt owner { nickname } } }";
const CREATE = `mutation CreateKey($input: ApiKeyInput!) { createApiKey(input: $input) { secret ${USER_ERRORS} } }`;

/** @type {import("../shared/shell.js").View} */
export async function keysView({ params, signal }) {
  const other = isOperator() ? params.get("owner") : null;

  /** @param {Key} key */
  function row({ id, name, hint, createdAt, owner, ...grant }) {
    const revoke = endButton({ label: word("revoke"), title: t("revokeTitle", { name }), text: t("revokeText") }, "revokeApiKey(id: $id)", id, list.refresh);
    return record(h("bdi", {}, name), [about(`${hint}…`, owner && word("madeBy", { name: formatName(owner) }), formatTime(createdAt)), grantBadges(grant)], revoke);
  }

  /** @param {Record<string, string>} values */
  const create = (values) => mutate(CREATE, { input: { name: values.name, ...readGrant(values) } }, ONCE).finally(list.refresh).then(({ secret }) => secret);

  const make = () =>
    askForSecret(
      { title: t("make"), label: t("make"), create, name: t("key"), use: t("keyUse") },
      field(word("name"), h("input", { name: "name", autocomplete: "off", required: true }), t("nameHint")),
      grantFields(),
    );

  const list = records(
    () => query(KEYS, { owner: other }, { signal }),
    ({ apiKeys }) => (apiKeys.length ? h("ul", { class: "entries" }, apiKeys.map(row)) : emptyState(t("noKeys"), t("noKeysText"))),
  );
  const passes = isMerchant() && h("ul", { class: "entries" }, record(word("passSecret"), about(word("passSecretText")), actionButton(word("makeSecret"), () => rotatePassSecret(), { class: "button small" })));
  return h("div", { class: "stack" }, heading(word("apiKeys"), !other && actionButton(t("make"), make, { class: "button primary" })), await list.element, passes);
}
