// How a draw works, and how far a buyer can be sure that the shop did not steer it.

import { h } from "../shared/dom.js";
import { drawFacts } from "../shared/draw.js";
import { formatTime } from "../shared/format.js";
import { translator } from "../shared/i18n.js";
import { drawStage } from "../shared/model.js";
import { copyable, keyed } from "../shared/parts.js";
import { changes, doubts, isInTime, takeNote, verifyCommand } from "./note.js";

/** @import { Draw, Sale } from "../shared/model.js" */
/** @import { Note } from "./note.js" */

const t = translator({
  title: ["How the draw works", "抽签规则"],
  explained: [
    "At the start, the list of tickets is closed and its fingerprint, called a hash, is published. A random number that did not exist until then shuffles the tickets into one line, and units go to its head. Afterwards, anyone can work out the order again.",
    "活动开始时，抽签名单截止，并公布名单的指纹（哈希值）。随后用一个此前并不存在的随机数将所有签号排成一队，商品从队首依次分配。抽签后任何人都可以复算。",
  ],
  beHere: ["Keep this page open at the start. Your device then notes the list before the number exists, so that you can check the draw.", "请在活动开始时保持本页打开。你的设备会在随机数产生前记下名单，供你核验抽签。"],
  noted: ["Your device noted the list at {time} by its own clock, before the random number was due.", "你的设备已于 {time}（本机时间）记下名单，早于随机数的公布时间。"],
  provable: ["If the check below passes, the shop cannot have chosen the order.", "只要下方的核验通过，即可证明商家无法操纵排序。"],
  noBeacon: [
    "The shop's own server makes the random number. You can check that the order follows from it, but must trust those who run the server to make it fairly.",
    "随机数由商家的服务器生成。你可以核验排序确由该随机数得出，但随机数是否公正，仍需信任服务器的运营方。",
  ],
  notInTime: [
    "Your device did not see the list before the random number was due. It cannot prove that the list was not changed afterwards.",
    "你的设备未能在随机数公布前看到名单，因此无法证明名单此后未被改动。",
  ],
  laterRound: [
    "A later random number decides than the one that was announced. A slow server causes this, but nothing proves that the shop did not pass over a result that it disliked.",
    "本次抽签使用的随机数晚于原定轮次。服务器延迟会导致这种情况，但无法证明商家不是有意避开了原定的结果。",
  ],
  otherChain: [
    "The random number does not come from quicknet, the well-known public source. Whoever runs this source can know it early, so it proves nothing unless you trust them.",
    "随机数并非来自公认的公共来源 quicknet。该来源的运营方可以提前得知随机数，除非你信任对方，否则不能作为证明。",
  ],
  changed: ["Do not trust this draw: the shop has changed {what}. Your device noted {noted}, and the shop now shows {shown}.", "请勿信任本次抽签：商家更改了{what}。你的设备记下的是 {noted}，现在显示的是 {shown}。"],
  seedHash: ["the hash of the seed", "种子哈希"],
  chain: ["the source of the random number", "随机数来源"],
  ticketsHash: ["the list of tickets", "抽签名单"],
  round: ["the round that decides", "决定抽签的轮次"],
  none: ["none", "无"],
  check: ["Check it yourself", "自行核验"],
  checkText: [
    "This page comes from the shop, and does not work out the draw again. The seckill program does, on your own computer. Keep a copy of this command, which holds what your device noted.",
    "本页由商家提供，并不复算抽签。你可以在自己的电脑上用 seckill 程序复算。以下命令包含你的设备记下的内容，请复制保存。",
  ],
});

/**
 * Its `update` also takes the note, so call it as soon as the sale changes.
 * @param {Sale} sale
 * @param {() => string | undefined} ticket the buyer's, if it is in the draw
 */
export function proofCard(sale, ticket) {
  return keyed(h("section", { class: "card stack" }), () => [sale.draw, sale.startsAt, drawStage(sale), ticket()], () => {
    const { draw } = sale;
    if (!draw) return null;
    const note = takeNote(sale, draw);
    const undrawn = drawStage(sale) === "undrawn";
    const warnings = changes(note, draw).map(({ what, noted, shown }) =>
      h("p", { class: "notice hot prose", role: "alert" }, t("changed", { what: t(what), noted: String(noted ?? t("none")), shown: String(shown ?? t("none")) })),
    );
    return [
      h("h2", {}, t("title")),
      h("p", {}, t("explained")),
      warnings.length ? warnings : !undrawn && verdict(note, draw),
      drawFacts(sale),
      (!undrawn || draw.seed) && [h("h3", {}, t("check")), h("p", { class: "muted small" }, t("checkText")), copyable(verifyCommand(note, draw, ticket()))],
    ];
  });
}

/**
 * @param {Note} note
 * @param {Draw} draw
 */
function verdict(note, draw) {
  const open = doubts(note, draw);
  const notices = open.map((doubt) => h("p", { class: `notice ${draw.beacon ? "warn" : ""}` }, t(doubt)));
  if (!draw.beacon) return notices;
  if (!note.list) return [h("p", { class: "notice info" }, t("beHere")), ...notices];
  if (!isInTime(note, draw.beacon)) return notices;
  const noted = t("noted", { time: formatTime(note.list.seenAt, undefined, "2-digit") });
  return [h("p", { class: `notice ${open.length ? "" : "good"}` }, noted, !open.length && ` ${t("provable")}`), ...notices];
}
