// Draws each kind of part that referee/games/layout.py describes.
import { card, readCard } from "./cards.js";
import { el } from "./dom.js";

const LONGEST_UNWRAPPED_LINE = 100;
const MOST_FANNED = 13;
const caption = (label) => label !== "" && label !== null && el("span.caption", {}, label);
const widest = (rows) => rows.reduce((most, row) => Math.max(most, row.length), 1);

// `data-place` says where a card lies, which is all that motion.js knows of it besides its face.
function laid(value, place) {
  const drawn = card(value);
  drawn.dataset.place = place;
  return drawn;
}

function plainValue(value, place) {
  if (Array.isArray(value)) return el("span.plain-list", {}, value.length ? value.map((item, at) => plainValue(item, Array.isArray(item) ? `${place} ${at}` : place)) : "none");
  if (typeof value === "string" && readCard(value).suit) return laid(value, place);
  if (value === null || typeof value !== "object") return el("span.plain-value", {}, String(value ?? "?"));
  const rows = Object.entries(value).map(([key, item]) => [el("dt", {}, key.replaceAll("_", " ")), el("dd", {}, plainValue(item, `${place} ${key}`))]);
  return el("dl.plain", {}, rows);
}

function square(value, key, place) {
  const { text, spoken, sign = "", colour = "", mark } = readCard(value);
  const words = (text ?? "") + sign;
  const label = [key, spoken || "empty"].filter((word) => word != null).join(": ");
  const piece = words && el(`span.piece.${colour}.${mark}`, { "data-place": place, "data-face": words, "--letters": Math.min([...words].length, 8) }, words);
  return el("span.square", { role: "img", "aria-label": label }, piece);
}

function duel({ cards, totals, sign }, seats, keys, table) {
  const unit = (side) => el(".unit", {}, cards[side].map((each) => el("span.slot", {}, laid(each, `pile ${keys[side]}`))));
  const total = (side) => el(`span.total.side-${table.colours[seats[side]]}`, {}, totals[side]);
  return el(".duel", {}, el(".units", {}, unit(0), unit(1)), el(".sums", {}, total(0), el("span.sign", {}, sign), total(1)));
}

const KINDS = {
  hand({ cards, hidden }, { clickable }, place) {
    const all = [...cards, ...Array(hidden).fill(null)];
    const lean = (at) => (all.length > MOST_FANNED ? 0 : (at - (all.length - 1) / 2) / Math.max(3, all.length / 2));
    const slots = all.map((each, at) => el("span.slot", { "--lean": lean(at).toFixed(2) }, clickable(readCard(each).key, laid(each, place))));
    return el(".hand", { "--count": all.length || 1 }, slots);
  },

  pile({ cards, label, key }, { clickable, fought }, place) {
    const drawn = cards.length ? cards.map((each) => laid(each, key == null ? place : `pile ${key}`)) : el("span.card.empty");
    return clickable(key, el(`span.pile.${key != null && fought.includes(key) ? "fought" : ""}`, {}, el("span.pile-cards", {}, drawn), caption(label)));
  },

  heap({ count, label, top, under }, _, place) {
    const faceDown = count - top.length - under.length;
    const body = el(`span.card.${faceDown > 0 ? "back" : "empty"}`, { "--depth": Math.min(Math.max(faceDown, 0) / 30, 1) });
    const layer = (name, cards) => cards.length > 0 && el(`span.${name}`, {}, cards.map((each) => laid(each, place)));
    return el("span.heap", { "data-count": count }, el("span.heap-cards", {}, layer("under", under), body, layer("on-top", top)), caption(label));
  },

  trick({ played, label }, { names, colours }, place) {
    const runs = [];
    for (const [seat, face] of played) {
      if (runs.at(-1)?.seat !== seat) runs.push({ seat, cards: [] });
      runs.at(-1).cards.push(laid(face, `${place} ${seat}`));
    }
    const spots = runs.map(({ seat, cards }) => el(`.spot.side-${colours[seat]}`, {}, el(".spot-cards", {}, cards), caption(names[seat])));
    return el(".trick", {}, el(".side-by-side", {}, spots), caption(label));
  },

  fight({ seats, keys, duels }, table) {
    const [ours, theirs] = seats.map((seat) => el(`b.side-${table.colours[seat]}`, {}, table.names[seat]));
    const pairs = duels.map((each) => duel(each, seats, keys, table));
    const sizes = { "--duels": duels.length, "--cards": duels.flatMap(({ cards }) => cards.flat()).length };
    return el(".fight", sizes, el("span.caption", {}, ours, " against ", theirs), el(".duels", {}, pairs));
  },

  row({ parts, label, small }, table, place) {
    const drawn = parts.map((part, at) => drawPart(part, table, `${place}.${at}`));
    return el(`.row.${small ? "small-cards" : ""}`, { "--count": parts.length || 1 }, caption(label), el(".side-by-side", {}, drawn));
  },

  grid({ cells, keys }, { clickable }, place) {
    const drawRow = (row, y) => row.map((value, x) => clickable(keys[y]?.[x], square(value, keys[y]?.[x], `${place} ${x} ${y}`)));
    const rows = cells.map((row, y) => el(".squares", {}, drawRow(row, y)));
    return el(".board", { tabindex: 0, role: "group", "aria-label": "Board", "--columns": widest(cells) }, rows);
  },

  counter({ label, value }) {
    const amount = typeof value === "object" ? JSON.stringify(value) : String(value);
    return el("span.badge", {}, label, value !== null && [" ", el("b", {}, amount)]);
  },

  meter: ({ label, value, most }) =>
    el("span.gauge", { "--full": most > 0 ? Math.min(value / most, 1) : 0 }, el("span", {}, el("b", {}, value), " ", label), el("span.gauge-bar", {}, el("i"))),

  text({ text }) {
    const columns = widest(text.split("\n"));
    return el(`pre.lines.${columns > LONGEST_UNWRAPPED_LINE ? "wrapped" : ""}`, { tabindex: 0, "--columns": columns }, text);
  },

  fields: ({ value }, _, place) => el(".listed", { tabindex: 0 }, plainValue(value, place)),
};

// `table` has the seats' names and colours, the keys of the piles that have just `fought`, and
// clickable(key, element), which may put a button round the element.
export function drawPart(part, table, place) {
  return KINDS[part.kind](part, table, place);
}

// The keys of all that could be clicked.
export function keysIn(parts) {
  const keysOf = { hand: ({ cards }) => cards.map((each) => readCard(each).key), pile: ({ key }) => key, row: (row) => keysIn(row.parts), grid: gridKeys };
  return parts.flatMap((part) => keysOf[part.kind]?.(part) ?? []).filter((key) => key != null).map(String);
}

function gridKeys({ cells, keys }) {
  return cells.flatMap((row, y) => row.map((_, x) => keys[y]?.[x]));
}
