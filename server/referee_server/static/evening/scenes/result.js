// A tie's result. The scores climb together, until the loser's stops.
import { el } from "../../../viewer/dom.js";
import { confetti, count, from, pop, rise, shine } from "../motion.js";
import { figure, sentence, watchLink } from "../parts.js";
import { drawRival } from "./tie.js";

const COUNT_MS = 3000;

const isFinal = ({ tie, bracket }) => tie.number === bracket.rounds.at(-1).ties[0].number;

function prize(state) {
  if (isFinal(state)) return "Wins the cup";
  return state.tie.number === state.bracket.third_place?.number ? "Takes third place" : "Goes through";
}

// A hundred ties between equal bots. Those that are lit end at least as far apart as this one.
function drawLuck({ luck, luck_in_brief: answer, luck_in_words: words }) {
  const dots = Array.from({ length: 100 }, (_, number) => el(number < Math.round(luck * 100) ? "i.cup-lit" : "i"));
  return el(".cup-luck", {}, el(".cup-dots", { "aria-hidden": "true" }, dots), el("", {}, el("h3", {}, `Could it be luck? ${answer}`), sentence("p", words)));
}

export function draw(state) {
  const { sides, result } = state.tie;
  const rivals = sides.map((side, number) => drawRival(side, number));
  rivals[result.winner].append(el("span.cup-prize", {}, prize(state)));
  rivals[result.winner].classList.add("cup-shining");
  rivals[1 - result.winner].classList.add("cup-beaten");
  const scores = result.scores.map((score, number) => el(`span.side-${number}`, {}, figure(score)));
  const tally = el("p.cup-tally", {}, scores[0], el("span", {}, ":"), scores[1]);
  tally.style.setProperty("--digits", Math.max(2, ...scores.map((score) => score.textContent.length)));
  const between = el(".cup-between", {}, tally, sentence("p.cup-verdict", result.in_words));
  return el(".cup-tie.cup-result", {}, rivals[0], between, rivals[1], drawLuck(result), watchLink(state.tie));
}

export function reveal(scene, state) {
  const { scores } = state.tie.result;
  const tally = scene.querySelector(".cup-tally");
  const furthest = Math.max(...scores.map(Math.abs));
  const climb = (score, share) => {
    const reached = Math.floor(share * furthest);
    return share === 1 || reached >= Math.abs(score) ? score : Math.sign(score) * reached;
  };
  const showScores = (share) => [tally.firstChild, tally.lastChild].forEach((cell, number) => (cell.textContent = figure(climb(scores[number], share))));
  count(tally, showScores, 200, COUNT_MS);
  const at = COUNT_MS + 200;
  from(scene.querySelector(".cup-beaten .cup-card"), { scale: 1 }, at);
  from(scene.querySelector(".cup-beaten .cup-card-front"), { filter: "none" }, at);
  shine(scene, at);
  pop(scene.querySelector(".cup-prize"), at);
  rise(scene.querySelector(".cup-verdict"), at + 200);
  rise(scene.querySelector(".cup-luck"), at + 500);
  rise(scene.querySelector(".cup-watch"), at + 500);
  if (isFinal(state)) confetti(scene, at);
}

export const inWords = ({ tie }) => `${tie.result.in_words} ${tie.result.luck_in_words}`;
