// The coach's chart: each side's chance of winning through a game.
import { el, percent, shape } from "./dom.js";

const SIGNS = { turning: "▲", costly: "?", parting: "≠" };

// With two sides, a line leans from the middle towards whichever is ahead. The first is at the bottom, as its seat is.
function drawLead(chances, colours, last) {
  const line = chances.map((row, frame) => `${frame},${row[0]}`).join(" ");
  return [0.5, 0].map((top, side) =>
    shape(
      "svg",
      { class: `lead side-${colours[side]}`, y: top, width: last, height: 0.5, viewBox: `0 ${top} ${last} 0.5`, preserveAspectRatio: "none" },
      shape("polygon", { points: `0,0.5 ${line} ${last},0.5` }),
      shape("polyline", { points: line }),
    ),
  );
}

// More sides lie in bands, the first at the bottom as its seat is, so that together they fill the height.
function drawBands(chances, colours) {
  const edge = (side) => chances.map((row, frame) => `${frame},${1 - row.slice(0, side).reduce((sum, each) => sum + each, 0)}`);
  const sides = [...chances[0].keys()];
  return [
    sides.map((side) => shape("polygon", { class: `side-${colours[side]}`, points: [...edge(side), ...edge(side + 1).reverse()].join(" ") })),
    sides.slice(1).map((side) => shape("polyline", { points: edge(side).join(" ") })),
  ];
}

// The turning points and the costly moves, in order. Costly moves may be known before the chart is.
export function momentsOf({ review, names, side_names: sides }) {
  const turns = (review?.turning_points ?? []).map(({ move, side, before, after }) => (
    { move, kind: "turning", side, title: `${sides[side]} climbs from ${percent(before)} to ${percent(after)}`, text: "" }
  ));
  const slips = (review?.costly_moves ?? []).map(({ move, seat, text }) => ({ move, kind: "costly", title: `A costly move by ${names[seat]}`, text }));
  return [...turns, ...slips].sort((one, other) => one.move - other.move);
}

export const momentSign = ({ kind, side }) => el(`span.moment-sign.${kind}.side-${side ?? 0}`, { "aria-hidden": "true" }, SIGNS[kind]);

// The picture alone. What lies after the present move is veiled.
export class ChanceStrip {
  constructor({ review: { chances } }, colours = [...chances[0].keys()]) {
    this.last = Math.max(1, chances.length - 1);
    const isDuel = chances[0].length === 2;
    const drawn = isDuel ? drawLead(chances, colours, this.last) : drawBands(chances, colours);
    const picture = shape("svg", { viewBox: `0 0 ${this.last} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, drawn);
    this.element = el(`.chance-strip.${isDuel ? "two-sides" : ""}`, {}, picture, el(".to-come"));
  }

  show(frame) {
    this.element.style.setProperty("--at", frame / this.last);
  }
}

// The picture with its figures, and with marks to jump to.
export class ChanceChart {
  constructor(replay, go) {
    const { review, side_names: sides } = replay;
    this.chances = review.chances;
    this.strip = new ChanceStrip(replay);
    this.figures = sides.map(() => el("strong"));
    const { last, element: plot } = this.strip;
    const tip = el(".chart-tip", { "aria-hidden": "true" });
    const moments = momentsOf(replay);

    function frameAt({ clientX }) {
      const { left, width } = plot.getBoundingClientRect();
      return Math.round(Math.min(Math.max((clientX - left) / width, 0), 1) * (review.chances.length - 1));
    }

    function tell(frame, words) {
      const best = review.chances[frame].indexOf(Math.max(...review.chances[frame]));
      tip.style.setProperty("--at", frame / last);
      tip.textContent = `Move ${frame} · ${words ?? `${sides[best]} ${percent(review.chances[frame][best])}`}`;
    }

    plot.addEventListener("pointerdown", (event) => go(frameAt(event)));
    plot.addEventListener("pointermove", (event) => (event.buttons ? go(frameAt(event)) : tell(frameAt(event))));
    // The list of key moments has the same jumps for the keyboard.
    const marks = moments.map((moment) =>
      el(`span.chart-mark.${moment.kind}`, { "--at": moment.move / last, onclick: () => go(moment.move), onpointerenter: () => tell(moment.move, moment.title) }, momentSign(moment)),
    );
    const legend = sides.map((name, side) => el(`span.side-${side}`, {}, el("bdi", {}, name), " ", this.figures[side]));
    this.element = el("section.chances", { "aria-label": "Chance of winning" }, el("p.legend", {}, el("b", {}, "Chance of winning"), legend), el(".plot", {}, plot, marks, tip));
  }

  show(frame) {
    this.strip.show(frame);
    this.figures.forEach((figure, side) => (figure.textContent = percent(this.chances[frame][side])));
  }
}

// Shown both before the move, when the position can be studied, and after it.
export function drawAdvice({ review, names }, frame) {
  return (review?.costly_moves ?? [])
    .filter(({ move }) => move === frame || move === frame + 1)
    .map(({ move, seat, text }) => el(".remark.warn", {}, el("strong", {}, `${move === frame ? "This" : "The next"} move of ${names[seat]} is costly`), el("p", {}, text)));
}
