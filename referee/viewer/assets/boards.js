import { battle } from "./battle.js";
import { seatPanel } from "./cards.js";
import { el } from "./dom.js";
import { durak } from "./durak.js";

function plainValue(value) {
  if (Array.isArray(value)) return el("span.plain-list", {}, value.length ? value.map(plainValue) : "none");
  if (value === null || typeof value !== "object") return el("span.plain-value", {}, String(value ?? "?"));
  const rows = Object.entries(value).map(([key, item]) => [el("dt", {}, key.replaceAll("_", " ")), el("dd", {}, plainValue(item))]);
  return el("dl.plain", {}, rows);
}

// For a game that has no drawing of its own.
const plain = {
  clicks: () => [],
  draw: (view, table) => [el(".seats", {}, table.names.map((_, seat) => seatPanel(table, seat, []))), plainValue(view)],
};

// A board has draw(view, table), and clicks(move, seat): the things to click to make that move.
export function boardFor(game) {
  return new Map(Object.entries({ battle, durak })).get(game) ?? plain;
}

export function drawTable(game, view, table) {
  const drawn = boardFor(game).draw(view, { clickable: (_, element) => element, ...table });
  return el(`.felt.${table.names.length > 2 ? "crowded" : ""}`, {}, drawn);
}
