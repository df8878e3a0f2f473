// The standings, from last to first: the field in groups, and then the leaders a card at a time.
import { el } from "../../../viewer/dom.js";
import { from, rise, shine, turnOver } from "../motion.js";
import { botCard, botName, face, figure, ordinal, ownerName } from "../parts.js";

const LEADERS = 8;
const SUSPENSE_MS = { 1: 2600, 2: 1900, 3: 1500 };
const USUAL_SUSPENSE_MS = 900;
const GROUP_MS = 2400;

const newRows = (state) => state.standings.filter((row) => row.is_new);
const stillHidden = (state) => state.field - state.standings.length;
const isOneLeader = (state) => newRows(state).length === 1 && stillHidden(state) < LEADERS;

function drawRow({ rank, bot, elo, is_new: isNew }) {
  const entry = el(".cup-entry", {}, face(bot), el(".cup-who", {}, botName(bot), ownerName(bot)), el("span.cup-figure", {}, figure(elo, 0).replace(",", ""), el("small", {}, " Elo")));
  return el(`li.cup-row.${isNew ? "cup-new" : ""}`, {}, el("b.cup-rank", {}, rank), entry);
}

export const drawList = (rows) => el("ol.cup-list", {}, rows.map(drawRow));

function drawGroup(rows) {
  const columns = Math.ceil(Math.sqrt(rows.length / 5));
  const list = drawList(rows);
  list.style.setProperty("--columns", columns);
  list.style.setProperty("--rows", Math.ceil(rows.length / columns));
  const places = rows.length > 1 ? `Places ${rows[0].rank} to ${rows.at(-1).rank}` : `${ordinal(rows[0].rank)} place`;
  return el(".cup-group", {}, el("h2.cup-kicker", {}, places), list);
}

function drawLeader(state) {
  const [{ rank, bot }] = newRows(state);
  const list = drawList(state.standings.slice(0, LEADERS - stillHidden(state)));
  const covered = (_, place) => el("li.cup-row.cup-covered", { "aria-hidden": "true" }, el("b.cup-rank", {}, place + 1), el(".cup-entry"));
  list.prepend(...Array.from({ length: stillHidden(state) }, covered));
  const spotlight = el(".cup-spotlight.cup-shining", {}, el("h2.cup-kicker", {}, `${ordinal(rank)} place`), botCard(bot, rank), botName(bot), ownerName(bot));
  return el(".cup-leaders", {}, spotlight, list);
}

export const draw = (state) => (isOneLeader(state) ? drawLeader(state) : drawGroup(newRows(state)));

const slideIn = (row, at) => from(row.lastChild, { opacity: 0, translate: "-2rem 0" }, at);

export function reveal(scene, state) {
  const rows = [...scene.querySelectorAll(".cup-new")].reverse();
  if (!isOneLeader(state)) {
    rows.forEach((row, number) => slideIn(row, 300 + number * Math.min(300, GROUP_MS / rows.length)));
    return;
  }
  const [place, card, name, owner] = scene.firstChild.children;
  const at = SUSPENSE_MS[newRows(state)[0].rank] ?? USUAL_SUSPENSE_MS;
  rise(place, 0);
  turnOver(card, at);
  shine(scene, at + 100);
  rise(name, at + 150);
  rise(owner, at + 250);
  slideIn(rows[0], at + 250);
}

export function inWords(state) {
  return newRows(state).reverse().map(({ rank, bot }) => `${ordinal(rank)}: ${bot.name}.`).join(" ");
}
