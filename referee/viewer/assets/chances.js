// The coach's chart: each side's chance of winning through a game, with the moves to jump to.
import { el } from "./dom.js";

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const percent = (chance) => `${Math.round(chance * 100)}%`;

// The sides lie in bands, one on top of another, so that together they fill the height.
function drawBands(chances) {
  const edge = (side) => chances.map((row, frame) => `${frame},${row.slice(0, side).reduce((sum, each) => sum + each, 0)}`);
  return chances[0].map((_, side) => shape("polygon", { class: `side-${side % 6}`, points: [...edge(side), ...edge(side + 1).reverse()].join(" ") }));
}

export class ChanceChart {
  constructor({ review, side_names: sides }, go) {
    const last = Math.max(1, review.chances.length - 1);
    const upright = (frame, kind) => shape("line", { class: kind, x1: frame, x2: frame, y1: 0, y2: 1 });
    const picture = shape("svg", { viewBox: `0 0 ${last} 1`, preserveAspectRatio: "none", "aria-hidden": "true" });
    this.chances = review.chances;
    this.cursor = upright(0, "cursor");
    this.figures = sides.map(() => el("strong"));
    picture.append(...drawBands(review.chances), ...review.costly_moves.map(({ move }) => upright(move, "costly")), this.cursor);
    picture.addEventListener("click", (event) => {
      const { left, width } = picture.getBoundingClientRect();
      go(Math.round(((event.clientX - left) / width) * last));
    });
    const jump = (move, text) => el("li", {}, el("button.quiet", { type: "button", onclick: () => go(move) }, `Move ${move}`), " ", text);
    const turns = review.turning_points.map(({ move, side, before, after }) => [move, `${sides[side]} climbs from ${percent(before)} to ${percent(after)}.`]);
    const slips = review.costly_moves.map(({ move, text }) => [move, text]);
    this.element = el(
      "section.chances",
      { "aria-label": "Chance of winning" },
      el("p.legend", {}, "Chance of winning: ", sides.map((name, side) => el(`span.side-${side % 6}`, {}, `${name} `, this.figures[side]))),
      picture,
      el("ul", {}, [...turns, ...slips].sort(([a], [b]) => a - b).map(([move, text]) => jump(move, text))),
      el("p.judge", {}, `The house bot ${review.judge} played each position out many times. The chart knows all the cards; a move is judged only on what its seat could know.`),
    );
  }

  show(frame) {
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, frame);
    this.figures.forEach((figure, side) => (figure.textContent = percent(this.chances[frame][side])));
  }
}

// Shown both before the move, when the position can be studied, and after it.
export function drawAdvice({ review, names }, frame) {
  return (review?.costly_moves ?? [])
    .filter(({ move }) => move === frame || move === frame + 1)
    .map(({ move, seat, text }) => el(".remark.warn", {}, el("strong", {}, `${move === frame ? "This" : "The next"} move of ${names[seat]} is costly`), el("p", {}, text)));
}
