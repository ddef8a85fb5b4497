// What this device has seen of a draw, and what that proves. Its times are the device's own, since the server is what is being checked.

import { QUICKNET } from "../shared/draw.js";
import { deviceStorage } from "../shared/storage.js";

/** @import { Beacon, Draw, Sale } from "../shared/model.js" */

/**
 * @typedef {object} Note
 * @property {string} saleId
 * @property {string} seedHash
 * @property {boolean} seedWasSecret
 * @property {string | null} chain
 * @property {{startsAt: string, round: number | null}} announced
 * @property {{hash: string, round: number | null, seenAt: number, undrawn: boolean}} [list] as it was first seen closed
 */

const MAX_NOTES = 100;
const QUICKNET_GENESIS_MS = 1_692_803_367_000;
const QUICKNET_PERIOD_MS = 3_000;

/**
 * Adds what is new to the sale's note. Only the announced round is ever replaced, when the start moves while the list is open.
 * @param {Sale} sale
 * @param {Draw} draw
 * @returns {Note}
 */
export function takeNote({ id, startsAt }, { seedHash, seed, ticketsHash, beacon }) {
  /** @type {Note[]} */
  const notes = deviceStorage.get("draws") ?? [];
  const before = notes.find(({ saleId }) => saleId === id);
  const round = beacon?.round ?? null;
  const note = { saleId: id, seedHash, seedWasSecret: !seed, chain: beacon?.chain ?? null, announced: { startsAt, round }, ...before };
  if (!note.list && note.announced.startsAt !== startsAt) note.announced = { startsAt, round };
  if (ticketsHash) note.list ??= { hash: ticketsHash, round, seenAt: Date.now(), undrawn: !seed };
  if (JSON.stringify(note) !== JSON.stringify(before)) deviceStorage.set("draws", [note, ...notes.filter((other) => other !== before)].slice(0, MAX_NOTES));
  return note;
}

/**
 * What the server now shows otherwise than it did.
 * @param {Note} note
 * @param {Draw} draw
 */
export function changes({ seedHash, chain, list }, draw) {
  // A cache may still hold an answer from before the list was closed.
  const closed = draw.ticketsHash || draw.drawnAt ? list : undefined;
  return /** @type {const} */ ([
    { what: "seedHash", noted: seedHash, shown: draw.seedHash },
    { what: "chain", noted: chain, shown: draw.beacon?.chain ?? null },
    { what: "ticketsHash", noted: closed?.hash, shown: draw.ticketsHash },
    { what: "round", noted: closed?.round, shown: draw.beacon?.round ?? null },
  ]).filter(({ noted, shown }) => noted !== undefined && noted !== shown);
}

/**
 * Whether the list was noted before the number that decides could be known. When a round of quicknet is due does not rest on the server's word.
 * @param {Note} note
 * @param {Beacon} beacon
 */
export function isInTime({ list, chain }, { dueAt }) {
  if (!list?.undrawn || !list.round) return false;
  return list.seenAt < (chain === QUICKNET ? QUICKNET_GENESIS_MS + (list.round - 1) * QUICKNET_PERIOD_MS : Date.parse(dueAt));
}

/**
 * The reasons why the shop must still be trusted.
 * @param {Note} note
 * @param {Draw} draw
 * @returns {("noBeacon" | "notInTime" | "laterRound" | "otherChain")[]}
 */
export function doubts(note, { beacon }) {
  if (!beacon) return ["noBeacon"];
  return /** @type {const} */ ([
    note.list && !isInTime(note, beacon) && "notInTime",
    (beacon.late || (note.list && note.list.round !== note.announced.round)) && "laterRound",
    beacon.chain !== QUICKNET && "otherChain",
  ]).filter((doubt) => typeof doubt === "string");
}

/**
 * The command that checks the draw. It takes each flag as the buyer's own knowledge, so it gets
 * nothing that was noted too late, and no chain that only the shop vouches for.
 * @param {Note} note
 * @param {Draw} draw
 * @param {string} [ticket]
 */
export function verifyCommand(note, { beacon }, ticket) {
  const list = beacon && isInTime(note, beacon) ? note.list : undefined;
  const flags = {
    ticket,
    "seed-hash": note.seedWasSecret && note.seedHash,
    "tickets-hash": list?.hash,
    round: list && note.announced.round,
    "noted-at": list && new Date(list.seenAt).toISOString(),
    chain: note.chain === QUICKNET && note.chain,
  };
  const given = Object.entries(flags).flatMap(([name, value]) => (value ? `--${name} ${value}` : []));
  return ["seckill verify-draw", `${location.origin}/graphql`, note.saleId, ...given].join(" ");
}
