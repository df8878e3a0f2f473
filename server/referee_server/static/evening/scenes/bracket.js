// The bracket. Before each round, its bots travel into their places from the round before.
import { el } from "../../../viewer/dom.js";
import { from } from "../motion.js";
import { botName, face, figure, trophy, watchLink } from "../parts.js";

const ARRIVALS_MS = 2400;

const isToPlay = (tie) => !tie.result && !tie.is_bye;
const nextRound = ({ rounds }) => rounds.find((round) => round.ties.some(isToPlay));

function drawSlot(tie, number) {
  const side = tie.sides[number];
  if (!side) return el(".cup-row.cup-empty", {}, tie.is_bye ? "no opponent" : "");
  const fate = tie.result ? (tie.result.winner === number ? "cup-won" : "cup-lost") : "";
  const score = tie.result && el("span.cup-figure", {}, figure(tie.result.scores[number]));
  const entry = el(".cup-entry", { "data-seed": side.seed }, el("span.cup-seed", {}, side.seed), face(side.bot), botName(side.bot), score);
  return el(`.cup-row.${fate}`, {}, entry);
}

const drawTie = (tie) => el(".cup-pair", { role: "group", "aria-label": tie.name }, drawSlot(tie, 0), drawSlot(tie, 1), watchLink(tie));

export function draw({ bracket }) {
  const { rounds, third_place: third } = bracket;
  const drawRound = (round) => {
    const isFinal = round === rounds.at(-1);
    const places = round.ties.map((tie) =>
      el("li", {}, isFinal && trophy(), drawTie(tie), isFinal && third && el(".cup-third", {}, el("h3", {}, third.name), drawTie(third))),
    );
    return el(`section.cup-round.${round === nextRound(bracket) ? "cup-next" : ""}`, {}, el("h3", {}, round.name), el("ol", {}, places));
  };
  return el(".cup-bracket", { "data-rounds": rounds.length }, rounds.map(drawRound));
}

export function reveal(scene) {
  const round = scene.querySelector(".cup-next");
  const arrivals = [...(round?.querySelectorAll("[data-seed]") ?? [])].sort((a, b) => b.dataset.seed - a.dataset.seed);
  arrivals.forEach((entry, number) => {
    const at = 400 + number * Math.min(450, ARRIVALS_MS / arrivals.length);
    const earlier = round.previousElementSibling?.querySelector(`[data-seed="${entry.dataset.seed}"]`);
    const end = entry.getBoundingClientRect();
    const start = earlier?.getBoundingClientRect() ?? { x: end.x - 40, y: end.y };
    from(entry, { opacity: 0 }, at, 250);
    from(entry, { translate: `${start.x - end.x}px ${start.y - end.y}px` }, at, earlier ? 900 : 500, "cubic-bezier(.6, 0, .2, 1)");
  });
  // A bot with no opponent already stands in a later round.
  for (const entry of scene.querySelectorAll(".cup-next ~ * [data-seed]")) from(entry, { opacity: 0 }, 400 + ARRIVALS_MS);
}

export function inWords({ bracket, heading }) {
  const ties = nextRound(bracket)?.ties.filter(isToPlay) ?? [];
  return [`${heading}.`, ...ties.map(({ sides }) => `${sides.map((side) => side?.bot.name).join(" against ")}.`)].join(" ");
}
