import { cardArt, suitSign } from "./art.js";
import { el } from "./dom.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const SPOKEN = { J: "jack", Q: "queen", K: "king", A: "ace" };
const drawnFaces = new Map();

// A card is a face, or { face, mark, note }. A face is a code such as "TH", other text, a number or null.
export function readCard(value) {
  const { face = null, mark = "", note = "" } = value !== null && typeof value === "object" ? value : { face: value };
  const text = face === null ? null : String(face);
  const [, rank, suit] = text?.match(/^([2-9TJQKA]|10)([CDHS])$/) ?? [];
  if (!rank) return { key: text, text, spoken: text, mark, note };
  const shown = rank === "T" ? "10" : rank;
  const [sign, suitName] = SUITS[suit];
  const colour = "DH".includes(suit) ? "red" : "";
  return { key: text, text: shown, spoken: `${SPOKEN[rank] ?? shown} of ${suitName}`, suit, sign: `${sign}\uFE0E`, colour, mark, note };
}

// Cards with no suit go from cool colours to warm ones as they get stronger.
function tierOf(text) {
  if (/^[JQK]$/.test(text)) return `tier-${text}`;
  return `tier-${text >= 8 ? "high" : text >= 5 ? "middle" : "low"}`;
}

function drawFace({ text, suit, colour }) {
  if (!/^(\d\d|.?)$/u.test(text)) return el("span.card.worded", {}, el("span.rank", {}, text));
  return el(
    `span.card.${suit ? colour : `suitless.${tierOf(text)}`}.${text.length > 1 ? "two-figures" : ""}`,
    {},
    cardArt(text, suit),
    el("span.rank", {}, text),
    suit && [suitSign(suit, "suit"), suitSign(suit, "large-suit")],
  );
}

export function card(value, otherMark = "") {
  const read = readCard(value);
  const { key, spoken, note } = read;
  if (key === null) return el("span.card.back", { role: "img", "aria-label": "face down" });
  if (!drawnFaces.has(key)) drawnFaces.set(key, drawFace(read));
  const drawn = drawnFaces.get(key).cloneNode(true);
  const mark = read.mark || otherMark;
  if (mark) drawn.classList.add(mark);
  if (note !== "") drawn.append(el("span.value", {}, note));
  drawn.dataset.face = key;
  drawn.setAttribute("role", "img");
  drawn.setAttribute("aria-label", [spoken || "blank", note, mark && `(${mark})`].filter(Boolean).join(" "));
  return drawn;
}

// The words, with each red card that they name in red.
export function withRedSuits(words) {
  return words.split(/((?:10|[2-9JQKA])[♥♦]\uFE0E?)/).map((piece, at) => (at % 2 ? el("span.red-suit", {}, piece) : piece));
}

// "Play QS" becomes "Play Q♠".
export function withSuitSigns(words) {
  return words.replace(/\b[2-9TJQKA][CDHS]\b/g, (code) => readCard(code).text + readCard(code).sign);
}
