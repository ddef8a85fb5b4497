// Webhooks and how far behind they are. A shop replays its own, and operators manage every shop's.

import { USER_ERRORS, hasCode, invalid, mutate, query } from "../shared/api.js";
import { confirmed } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { actionButton, field } from "../shared/form.js";
import { formatCountdown, formatName, formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { poll } from "../shared/poll.js";
import { emptyState } from "../shared/states.js";
import { toast } from "../shared/toast.js";
import { PAGE_INFO } from "./model.js";
import { ask, heading, select } from "./parts.js";
import { about, endButton, record, records } from "./records.js";
import { isOperator, mayChange } from "./rights.js";
import { ONCE, askForSecret, showSecret } from "./secret.js";
import { t as word } from "./words.js";

/**
 * @typedef {Record<"id" | "merchantId" | "url" | "cursor" | "createdAt", string> & Record<"lagEvents" | "lagSeconds" | "failures", number> &
 *   Record<"lastDeliveredAt" | "retryAt" | "lastError", string | null> & {saleEvents: boolean, disabled: boolean, createdBy: {nickname: string} | null}} Webhook
 */

const t = translator({
  add: ["Add a webhook", "添加事件推送"],
  url: ["Endpoint", "接收地址"],
  urlHint: ["Starts with https://.", "以 https:// 开头。"],
  saleEvents: ["Sale events too", "同时推送活动事件"],
  saleEventsHint: ["Besides orders: a sale is approved, moved, drawn, sold out or ended.", "除订单外，还推送活动通过审核、调整时间、开奖、售罄和结束。"],
  secret: ["Signing secret", "签名密钥"],
  secretUse: ["The endpoint checks each message's signature with it.", "接收方用它验证每条消息的签名。"],
  none: ["No webhooks", "没有事件推送"],
  noneText: ["A webhook tells a shop's server of each change to its orders. An operator adds it.", "事件推送会将订单的每次变化通知店铺的服务器，由运营人员添加。"],
  upToDate: ["Up to date", "已全部送达"],
  lag: ["Events waiting: {count}, the oldest for {time}", "{count} 个事件待送达，最早的已等待 {time}"],
  failures: ["Failed tries: {count}", "已失败 {count} 次"],
  disabled: ["Stopped until it is retried", "已停止，重试后恢复"],
  delivered: ["Last delivery: {time}", "上次送达：{time}"],
  retryAt: ["Next try: {time}", "下次重试：{time}"],
  retry: ["Retry now", "立即重试"],
  replay: ["Replay", "重新推送"],
  after: ["Start after this cursor", "起始游标"],
  afterHint: ["Empty sends every event again, from the shop's first.", "留空则从店铺的第一个事件起全部重新推送。"],
  replaying: ["Delivery has started again.", "已重新开始推送。"],
  rotate: ["New secret", "更换密钥"],
  rotateText: ["For 24 hours, messages are signed with the old secret as well.", "24 小时内，消息会同时带有旧密钥的签名。"],
  delete: ["Delete", "删除"],
  deleteTitle: ["Delete this webhook?", "确定删除此事件推送？"],
  deleteText: ["Its endpoint gets no more events.", "该地址将不再收到事件。"],
});

const POLL_MS = 5_000;
const WEBHOOKS = `query Webhooks { webhooks {
  id merchantId url cursor createdAt createdBy { nickname } saleEvents lagEvents lagSeconds failures disabled lastDeliveredAt retryAt lastError } }`;
const SHOPS = `query Shops($after: String) { users(first: 100, after: $after) { nodes { id nickname phone role } ${PAGE_INFO} } }`;
const CREATE = `mutation CreateWebhook($input: WebhookInput!) { createWebhook(input: $input) { secret ${USER_ERRORS} } }`;
const ROTATE = `mutation RotateWebhook($id: ID!) { rotateWebhookSecret(id: $id) { secret ${USER_ERRORS} } }`;
const REPLAY = `mutation Replay($id: ID!, $after: String) { replayWebhook(id: $id, after: $after) { ${USER_ERRORS} } }`;

/** @type {import("../shared/shell.js").View} */
export async function webhooksView({ signal }) {
  const shops = isOperator() ? await readShops(signal) : null;

  /** @param {Record<string, string>} values */
  const create = ({ merchantId, url, saleEvents }) =>
    mutate(CREATE, { input: { merchantId, url, saleEvents: Boolean(saleEvents) } }, ONCE)
      .finally(list.refresh)
      .then(({ secret }) => secret, (error) => Promise.reject(hasCode(error, "DUPLICATE") ? invalid("url", "WEBHOOK_EXISTS") : error));

  const add = () =>
    askForSecret(
      { title: t("add"), label: t("add"), create, name: t("secret"), use: t("secretUse") },
      field(word("merchant"), Object.assign(select("merchantId", [["", ""], ...(shops ?? [])]), { required: true })),
      field(t("url"), h("input", { name: "url", inputmode: "url", autocomplete: "off", required: true }), t("urlHint")),
      h("label", { class: "choice" }, h("input", { type: "checkbox", name: "saleEvents" }), h("b", {}, t("saleEvents")), h("span", { class: "hint" }, t("saleEventsHint"))),
    );

  /** @type {(hook: Webhook) => HTMLElement} */
  const row = (hook) => record(h("bdi", {}, hook.url), details(hook, shops && (shops.get(hook.merchantId) ?? hook.merchantId)), actions(hook, list.refresh));

  const list = records(
    () => query(WEBHOOKS, {}, { signal }),
    ({ webhooks }) => (webhooks.length ? h("ul", { class: "entries" }, webhooks.map(row)) : emptyState(t("none"), t("noneText"))),
  );
  const element = await list.element;
  poll(POLL_MS, signal, list.refresh);
  return h("div", { class: "stack" }, heading(word("webhooks"), shops && actionButton(t("add"), add, { class: "button primary" })), element);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Map<string, string>>} the names of all who can have a shop, by id
 */
async function readShops(signal) {
  const shops = new Map();
  for (let page = { hasNextPage: true, endCursor: null }; page.hasNextPage; ) {
    const { nodes, pageInfo } = (await query(SHOPS, { after: page.endCursor }, { signal })).users;
    for (const user of nodes) if (user.role !== "BUYER") shops.set(user.id, [formatName(user), user.phone].filter(Boolean).join(" · "));
    page = pageInfo;
  }
  return shops;
}

/**
 * @param {Webhook} hook
 * @param {string | null} shop
 */
function details({ createdAt, createdBy, saleEvents, lagEvents, lagSeconds, failures, disabled, lastDeliveredAt, retryAt, lastError }, shop) {
  /** @type {(look: string, text: string) => HTMLElement} */
  const badge = (look, text) => h("span", { class: `badge ${look}` }, text);
  return [
    about(shop, createdBy && word("madeBy", { name: formatName(createdBy) }), formatTime(createdAt), saleEvents && t("saleEvents")),
    h(
      "p",
      { class: "badges" },
      lagEvents ? badge("warn", t("lag", { count: lagEvents, time: formatCountdown(lagSeconds * 1000) })) : badge("good", t("upToDate")),
      failures > 0 && badge("hot", t("failures", { count: failures })),
      disabled && badge("hot", t("disabled")),
    ),
    (failures > 0 || disabled) && h("p", { class: "error prose" }, lastError),
    about(lastDeliveredAt && t("delivered", { time: formatTime(lastDeliveredAt) }), retryAt && t("retryAt", { time: formatTime(retryAt) })),
  ];
}

/**
 * @param {Webhook} hook
 * @param {() => unknown} refresh
 */
function actions({ id, cursor, failures, disabled }, refresh) {
  const small = { class: "button small" };
  const replay = (/** @type {string} */ after) => mutate(REPLAY, { id, after: after.trim() || null }).finally(refresh).then(() => toast(t("replaying")));
  const askReplay = () => ask({ title: t("replay"), label: t("replay"), submit: ({ after }) => replay(after) }, field(t("after"), h("input", { name: "after", autocomplete: "off" }), t("afterHint")));

  async function rotate() {
    if (await confirmed(t("secret"), t("rotateText"), word("makeSecret"))) await showSecret(t("secret"), (await mutate(ROTATE, { id })).secret, t("secretUse"));
  }

  return [
    mayChange("ORDERS") && [(failures > 0 || disabled) && actionButton(t("retry"), () => replay(cursor), small), actionButton(t("replay"), askReplay, small)],
    isOperator() && [actionButton(t("rotate"), rotate, small), endButton({ label: t("delete"), title: t("deleteTitle"), text: t("deleteText") }, "deleteWebhook(id: $id)", id, refresh)],
  ];
}
