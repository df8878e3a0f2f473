// Two bots face each other before their tie.
import { el } from "../../../viewer/dom.js";
import { from, pop, rise } from "../motion.js";
import { botCard, botName, fitted, ownerName } from "../parts.js";

export function drawRival({ bot, seed }, number, ...more) {
  return el(`.cup-rival.side-${number}`, {}, botCard(bot, seed), botName(bot), ownerName(bot), more);
}

// How the bot's last tie went, or else its seed.
function story({ seed }, { bracket }) {
  const played = bracket.rounds.flatMap((round) => round.ties).filter((tie) => tie.result);
  const last = played.findLast((tie) => tie.sides.some((side) => side.seed === seed));
  if (!last) return `Seed ${seed}`;
  const hasWon = last.sides[last.result.winner].seed === seed;
  const other = last.sides.find((side) => side.seed !== seed);
  return `Seed ${seed} · ${hasWon ? "beat" : "lost to"} ${other.bot.name}`;
}

export function draw(state) {
  const [left, right] = state.tie.sides.map((side, number) => drawRival(side, number, fitted("span.cup-story", story(side, state))));
  const terms = `${state.deals.toLocaleString("en")} ${state.deals === 1 ? "deal" : "deals"}, with the bots taking turns at the same cards`;
  return el(".cup-tie", {}, left, el(".cup-between", {}, el("p.cup-versus", {}, "vs")), right, el("p.cup-note", {}, terms));
}

export function reveal(scene) {
  scene.querySelectorAll(".cup-rival").forEach(({ children: [card, ...lines] }, number) => {
    const [at, way] = [number * 500, number ? 1 : -1];
    from(card, { translate: `${way * 60}vw 20vh`, rotate: `${way * 200}deg` }, at, 800);
    lines.forEach((line, later) => rise(line, at + 450 + later * 80));
  });
  pop(scene.querySelector(".cup-versus"), 1100);
  rise(scene.lastChild, 1200);
}

export const inWords = ({ tie }) => `${tie.name}: ${tie.sides.map((side) => side.bot.name).join(" against ")}.`;
