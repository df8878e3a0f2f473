import { el } from "./dom.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const SPOKEN = { J: "jack", Q: "queen", K: "king", A: "ace" };

// A card is a face, or { face, mark, note }. A face is a code such as "TH", other text, a number or null.
export function readCard(value) {
  const { face = null, mark = "", note = "" } = value !== null && typeof value === "object" ? value : { face: value };
  const text = face === null ? null : String(face);
  const [, rank, suit] = text?.match(/^([2-9TJQKA]|10)([CDHS])$/) ?? [];
  if (!rank) return { key: text, text, spoken: text, mark, note };
  const shown = rank === "T" ? "10" : rank;
  const [sign, suitName] = SUITS[suit];
  const colour = "DH".includes(suit) ? "red" : "";
  return { key: text, text: shown, spoken: `${SPOKEN[rank] ?? shown} of ${suitName}`, sign: `${sign}\uFE0E`, colour, mark, note };
}

export function card(value, otherMark = "") {
  const { text, spoken, sign, colour = "", mark, note } = readCard(value);
  if (text === null) return el("span.card.back", { role: "img", "aria-label": "face down" });
  const fitsTheCorner = /^(\d\d|.?)$/u.test(text);
  const label = [spoken || "blank", note, (mark || otherMark) && `(${mark || otherMark})`];
  return el(
    `span.card.${colour}.${mark || otherMark}.${fitsTheCorner ? "" : "worded"}`,
    { role: "img", "aria-label": label.filter(Boolean).join(" ") },
    el("span.rank", {}, text),
    sign && el("span.suit", {}, sign),
    note !== "" && el("span.value", {}, note),
  );
}
