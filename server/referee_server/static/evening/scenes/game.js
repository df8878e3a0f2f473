// The frame round a tie's best game. playback.js fills its table.
import { el } from "../../../viewer/dom.js";
import { rise } from "../motion.js";
import { botName, face } from "../parts.js";

export function draw({ tie }) {
  const [left, right] = tie.sides.map(({ bot }, number) => el(`.cup-player.cup-row.side-${number}`, {}, face(bot), botName(bot)));
  const odds = el(".cup-odds", {}, el("b.side-0"), el(".cup-tug.side-1", {}, el("i.side-0")), el("b.side-1"), el("small", {}, "chance of winning"));
  const heading = el("h2.cup-kicker", {}, `${tie.name} · the best game`);
  return el(".cup-game", {}, el(".cup-scoreboard", {}, heading, left, odds, right), el(".cup-table", {}, el("p.cup-note.cup-waiting", {}, "Fetching the game…")));
}

// `chances` are those of the tie's two sides, or null if the game has no chart.
export function showChances(scene, chances) {
  const odds = scene.querySelector(".cup-odds");
  odds.classList.toggle("cup-known", Boolean(chances));
  if (!chances) return;
  const left = Math.round(chances[0] * 100);
  odds.querySelector("b.side-0").textContent = `${left}%`;
  odds.querySelector("b.side-1").textContent = `${100 - left}%`;
  odds.querySelector("i").style.width = `${left}%`;
}

export function showWhyNot(scene, reason) {
  scene.querySelector(".cup-table").replaceChildren(el("p.cup-note", {}, reason));
}

export const reveal = (scene) => rise(scene.firstChild, 0);

export const inWords = ({ tie }) => `${tie.name}: the best game is playing.`;
