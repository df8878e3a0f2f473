// Draws each kind of part that referee/games/layout.py describes.
import { card, readCard } from "./cards.js";
import { el } from "./dom.js";

const LONGEST_UNWRAPPED_LINE = 100;
const caption = (label) => label !== "" && label !== null && el("span.caption", {}, label);
const widest = (rows) => rows.reduce((most, row) => Math.max(most, row.length), 1);

// The page's security policy forbids a style attribute, but allows this.
function sized(element, columns) {
  element.style.setProperty("--columns", columns);
  return element;
}

function plainValue(value) {
  if (Array.isArray(value)) return el("span.plain-list", {}, value.length ? value.map(plainValue) : "none");
  if (value === null || typeof value !== "object") return el("span.plain-value", {}, String(value ?? "?"));
  const rows = Object.entries(value).map(([key, item]) => [el("dt", {}, key.replaceAll("_", " ")), el("dd", {}, plainValue(item))]);
  return el("dl.plain", {}, rows);
}

function square(value, key) {
  const { text, spoken, sign = "", colour = "", mark } = readCard(value);
  const words = (text ?? "") + sign;
  const label = [key, spoken || "empty"].filter((word) => word != null).join(": ");
  const drawn = el(`span.square.${colour}.${mark}.${words && "filled"}`, { role: "img", "aria-label": label }, el("span", {}, words));
  drawn.style.setProperty("--letters", Math.min([...words].length || 1, 8));
  return drawn;
}

const KINDS = {
  hand({ cards, hidden }, { clickable }) {
    const faceDown = Array.from({ length: hidden }, () => card(null));
    return el(".hand", {}, cards.map((each) => clickable(readCard(each).key, card(each))), faceDown);
  },

  pile({ cards, label, key }, { clickable }) {
    const drawn = cards.length ? cards.map((each) => card(each)) : el("span.card.empty");
    return clickable(key, el("span.pile", {}, el("span.pile-cards", {}, drawn), caption(label)));
  },

  trick({ played, label }, { names }) {
    const runs = [];
    for (const [seat, face] of played) {
      if (runs.at(-1)?.seat !== seat) runs.push({ seat, cards: [] });
      runs.at(-1).cards.push(card(face));
    }
    const spots = runs.map(({ seat, cards }) => el(".spot", {}, el(".spot-cards", {}, cards), caption(names[seat])));
    return el(".trick", {}, el(".side-by-side", {}, spots), caption(label));
  },

  row: ({ parts, label, small }, table) =>
    el(`.row.${small ? "small-cards" : ""}`, {}, caption(label), el(".side-by-side", {}, parts.map((part) => drawPart(part, table)))),

  grid({ cells, keys }, { clickable }) {
    const rows = cells.map((row, y) => el(".squares", {}, row.map((value, x) => clickable(keys[y]?.[x], square(value, keys[y]?.[x])))));
    return sized(el(".board", { tabindex: 0, role: "group", "aria-label": "Board" }, rows), widest(cells));
  },

  counter({ label, value }) {
    const amount = typeof value === "object" ? JSON.stringify(value) : String(value);
    return el("span.badge", {}, label, value !== null && [" ", el("b", {}, amount)]);
  },

  text({ text }) {
    const columns = widest(text.split("\n"));
    return sized(el(`pre.lines.${columns > LONGEST_UNWRAPPED_LINE ? "wrapped" : ""}`, { tabindex: 0 }, text), columns);
  },

  fields: ({ value }) => el(".fields", { tabindex: 0 }, plainValue(value)),
};

// `table` has the seats' names, and clickable(key, element), which may put a button round the element.
export function drawPart(part, table) {
  return KINDS[part.kind](part, table);
}

// The keys of all that could be clicked.
export function keysIn(parts) {
  const keysOf = { hand: ({ cards }) => cards.map((each) => readCard(each).key), pile: ({ key }) => key, row: (row) => keysIn(row.parts), grid: gridKeys };
  return parts.flatMap((part) => keysOf[part.kind]?.(part) ?? []).filter((key) => key != null).map(String);
}

function gridKeys({ cells, keys }) {
  return cells.flatMap((row, y) => row.map((_, x) => keys[y]?.[x]));
}
