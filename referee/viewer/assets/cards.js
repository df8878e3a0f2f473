import { el } from "./dom.js";

const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const FACES = { T: "10", 11: "J", 12: "Q", 13: "K" };
const SPOKEN = { J: "jack", Q: "queen", K: "king", A: "ace" };

// A card is a code such as "TH", a value such as 12, or null for one that lies face down.
export function card(value, mood = "") {
  if (value == null) return el("span.card.back", { role: "img", "aria-label": "face down" });
  const [rank, suit] = typeof value === "string" ? value : [value];
  const face = FACES[rank] ?? String(rank);
  const [sign, suitName] = SUITS[suit] ?? [];
  const label = [SPOKEN[face] ?? face, suitName && `of ${suitName}`, mood && `(${mood})`];
  return el(
    `span.card.${"DH".includes(suit) ? "red" : ""}.${mood}`,
    { role: "img", "aria-label": label.filter(Boolean).join(" ") },
    el("span.rank", {}, face),
    sign ? el("span.suit", {}, `${sign}\uFE0E`) : el("span.value", {}, rank > 10 ? String(rank) : ""),
  );
}

export function seatPanel(table, seat, badges, ...content) {
  const won = table.winners?.includes(seat);
  return el(
    `.seat.${seat === table.next ? "to-move" : ""}.${seat === table.seat ? "own" : ""}`,
    {},
    el(
      ".seat-name",
      {},
      el("strong", {}, table.names[seat]),
      badges.filter(Boolean).map((text) => el("span.badge", {}, text)),
      table.faulted?.includes(seat) && el("span.badge.bad", {}, "faulted"),
      won && el("span.badge.gold", {}, "wins"),
    ),
    content,
  );
}

// The other seats in the order of play, then the middle, then the watcher's own seat.
export function around(table, drawSeat, middle) {
  const count = table.names.length;
  const near = table.seat ?? 0;
  const others = Array.from({ length: count - 1 }, (_, step) => (near + step + 1) % count);
  return [el(".seats", {}, others.map(drawSeat)), middle, el(".seats", {}, drawSeat(near))];
}

export function spot(caption, ...content) {
  return el(".spot", {}, el(".spot-cards", {}, content), el(".caption", {}, caption));
}
