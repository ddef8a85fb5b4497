// Time slots: the sales that start in the same minute, and a bar that leads to each.

import { query } from "../shared/api.js";
import { now } from "../shared/clock.js";
import { h } from "../shared/dom.js";
import { actionButton } from "../shared/form.js";
import { locale } from "../shared/i18n.js";
import { keyed } from "../shared/parts.js";
import { poll } from "../shared/poll.js";
import { t } from "./words.js";

const MINUTE_MS = 60_000;
const SLOTS_AT_ONCE = 12;
const MAX_READS = 40;
const STARTS = `query Starts($from: Time, $after: String) {
  sales(first: 100, startsFrom: $from, after: $after, status: [OPEN, UPCOMING]) { nodes { startsAt } pageInfo { hasNextPage endCursor } } }`;

const clock = new Intl.DateTimeFormat(locale, { hour: "numeric", minute: "2-digit" });
const date = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" });
const dateAndYear = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });

/** @param {{startsAt: string}} sale */
export const slotOf = ({ startsAt }) => Math.floor(Date.parse(startsAt) / MINUTE_MS) * MINUTE_MS;

/** Changes at the device's midnight, as the names of slots do. */
export const today = () => new Date(now()).toDateString();

/**
 * The time, after as much of the date as differs from today's.
 * @param {number} slot
 */
export function slotName(slot) {
  const start = new Date(slot);
  if (start.toDateString() === today()) return clock.format(slot);
  return `${(start.getFullYear() === new Date(now()).getFullYear() ? date : dateAndYear).format(slot)} ${clock.format(slot)}`;
}

/**
 * It reads nothing until `start` is called, as a shop whose sales fit on one page needs no bar.
 * @param {() => number | undefined} chosen
 * @param {(slot: number | undefined) => Promise<unknown>} choose
 * @param {AbortSignal} signal
 */
export function slotBar(chosen, choose, signal) {
  /** @type {number[]} */
  let slots = [];
  let wanted = 0;
  const later = actionButton(t("later"), () => read((wanted = slots.length + SLOTS_AT_ONCE)), { class: "link small" });

  /**
   * Each read skips the rest of the last slot that it saw. Every visitor asks the same, so a CDN can answer.
   * @param {number} count
   */
  async function read(count) {
    /** @type {number[]} */
    let found = [];
    let next = {};
    let hasMore = true;
    const isShort = () => found.length < count || found[found.length - 1] < (chosen() ?? 0);
    for (let i = 0; hasMore && isShort() && i < MAX_READS; i++) {
      const { nodes, pageInfo } = (await query(STARTS, next, { cacheable: true, signal })).sales;
      found = [...new Set([...found, ...nodes.map(slotOf)])];
      next = nodes.length ? { from: new Date(found[found.length - 1] + MINUTE_MS).toISOString() } : { ...next, after: pageInfo.endCursor };
      hasMore = pageInfo.hasNextPage;
    }
    if (count < wanted) return;
    slots = found;
    later.hidden = !hasMore || isShort();
  }

  /**
   * @param {number | undefined} slot
   * @param {string} name
   * @param {string} note
   */
  function tab(slot, name, note) {
    const button = actionButton(name, () => choose(slot), { class: "time-slot digits", "data-slot": String(slot) });
    button.append(" ", h("small", {}, note));
    return button;
  }

  const tabs = keyed(
    h("div", { class: "time-slots" }),
    () => [slots, slots.findIndex((slot) => slot > now()), today()],
    () => [tab(undefined, t("allSlots"), t("allSlotsNote")), slots.map((slot) => tab(slot, slotName(slot), t(slot > now() ? "slotComing" : "slotOpen")))],
  );
  const element = h("nav", { class: "slot-bar", "aria-label": t("slots"), hidden: true }, tabs.element, later);
  later.hidden = true;

  return {
    element,
    start() {
      if (wanted) return;
      element.hidden = false;
      // The list works without the bar, and the poll tries again.
      read((wanted = SLOTS_AT_ONCE)).catch(() => {});
      poll(MINUTE_MS, signal, () => read(wanted));
    },
    update() {
      tabs.update();
      for (const button of tabs.element.children) {
        const pressed = String(button.getAttribute("data-slot") === String(chosen()));
        if (button.getAttribute("aria-pressed") === pressed) continue;
        button.setAttribute("aria-pressed", pressed);
        if (pressed === "true") tabs.element.scrollLeft += button.getBoundingClientRect().left - tabs.element.getBoundingClientRect().left - button.clientWidth;
      }
    },
  };
}
