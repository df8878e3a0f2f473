// A whole table, as large as its box allows. A scene is what it shows:
//   areas    the parts in the middle, and then those in front of each seat
//   names, teams, and optionally colours, faulted, winners, scores and chances, by seat
//   seat     who is watching, or null; next, who must move; mover, who just did
//   clickable(key, element, owner), for live play
import { el, percent, prefersStillness } from "./dom.js";
import { survey } from "./matching.js";
import { Motion } from "./motion.js";
import { drawPart } from "./parts.js";
import { seating } from "./seating.js";

const WIDEST_CARD = 190;
const ON_THE_PLATE = ["counter", "meter"];

// Each seat's side: its team, or itself.
export function sidesOf({ names, teams }) {
  return names.map((_, seat) => (teams.length ? teams.findIndex((team) => team.includes(seat)) : seat));
}

function seatBadges(scene, seat) {
  const team = scene.teams.findIndex((each) => each.includes(seat));
  const isPartner = seat !== scene.seat && scene.teams[team]?.includes(scene.seat);
  return [
    team >= 0 && el("span.badge", {}, `team ${team + 1}${isPartner ? ", partner" : ""}`),
    scene.faulted?.includes(seat) && el("span.badge.bad", {}, "faulted"),
    scene.scores?.[seat] && el("span.badge.outcome.final-score", {}, scene.scores[seat]),
    scene.winners?.includes(seat) && el("span.badge.outcome.wins", {}, "wins"),
  ];
}

// Bots of one name are told apart by a number, as in "greedy#2".
const initialOf = (name) => name.match(/[ #(](\d{1,2})\)?$/)?.[1] ?? name.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase();
const fightIn = ({ areas }) => areas[0].find((part) => part.kind === "fight");

function drawParts(parts, scene, owner) {
  const { names, colours = sidesOf(scene), clickable = (_, element) => element } = scene;
  const table = { names, colours, fought: fightIn(scene)?.keys ?? [], clickable: (key, element) => clickable(key, element, owner) };
  return parts.map((part, at) => drawPart(part, table, `${owner}/${at}`));
}

function drawSeat(scene, seat) {
  const parts = scene.areas[seat + 1] ?? [];
  const name = scene.names[seat];
  const chance = scene.chances?.[seat];
  const isLeading = chance > Math.min(...(scene.chances ?? [])) && chance === Math.max(...scene.chances);
  const token = chance === undefined
    ? el("span.token", { "aria-hidden": "true" }, initialOf(name))
    : el(`span.token.odds.${isLeading ? "leading" : ""}`, { "--chance": chance, title: "Chance of winning", role: "img", "aria-label": `${percent(chance)} chance of winning` }, percent(chance));
  const facts = [drawParts(parts.filter((part) => ON_THE_PLATE.includes(part.kind)), scene, seat), seatBadges(scene, seat)];
  const states = [
    seat === scene.next && "to-move",
    seat === scene.seat && "own",
    fightIn(scene)?.seats.includes(seat) && "fighting",
    scene.winners?.includes(seat) && "winner",
  ];
  return el(
    `.seat.side-${(scene.colours ?? sidesOf(scene))[seat]}.${states.filter(Boolean).join(".")}`,
    { "data-seat": seat, role: "group", "aria-label": `Seat ${seat}${seat === scene.next ? ", to move" : ""}` },
    el(".nameplate", {}, token, el("strong", { title: name }, name), el(".seat-facts", {}, facts)),
    el(".holdings", {}, drawParts(parts.filter((part) => !ON_THE_PLATE.includes(part.kind)), scene, seat)),
  );
}

function drawFelt(scene, isWide) {
  const edges = seating(scene, isWide);
  function edge(name) {
    const { seats, across } = edges[name];
    return seats.length > 0 && el(`.seats.${name}.${!isWide && across > 2 ? "slim" : ""}`, { "--across": across }, seats.map((seat) => drawSeat(scene, seat)));
  }
  const count = scene.names.length;
  const company = count <= 2 ? "two-seats" : count <= 5 && edges.south.across === 1 ? "few-seats" : "many-seats";
  return el(
    `.felt.${company}.${isWide ? "landscape" : "portrait"}.${edges.west.seats.length ? "ringed" : ""}`,
    {},
    edge("north"),
    edge("west"),
    el(".middle", {}, drawParts(scene.areas[0], scene, null)),
    edge("east"),
    edge("south"),
  );
}

export class Table {
  #samples = [];
  #usualWidth = null;
  #size = "";

  // If cards of `narrowest` pixels still don't fit, the box grows.
  constructor(box, { narrowest = 30 } = {}) {
    this.box = box;
    this.narrowest = narrowest;
    box.classList.add("table-box");
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.#refit()));
    this.observer.observe(box);
  }

  // Typical scenes of the game, so that the cards can keep one size through it.
  expect(samples) {
    this.#samples = samples;
    this.#usualWidth = null;
  }

  // `motion` is "deal", "move" or nothing. Returns how many milliseconds it takes.
  show(scene, motion = null, speed = 1) {
    const isMoving = motion && !prefersStillness() && this.box.clientWidth > 0;
    const before = isMoving && motion === "move" && this.felt ? survey(this.felt) : null;
    this.scene = scene;
    if (this.#usualWidth === null) this.#measure();
    this.#fit(scene, this.#usualWidth);
    if (this.#overflows()) this.box.style.minHeight = `${this.felt.scrollHeight}px`;
    this.#size = this.#sizeNow();
    if (!isMoving) return 0;
    const moving = new Motion(this.felt, speed);
    if (before) moving.move(before, survey(this.felt), scene.mover);
    else moving.deal(survey(this.felt));
    if (scene.winners) moving.revealResult();
    return moving.length;
  }

  // Lays parts over the middle without drawing the rest again.
  preview(parts) {
    this.felt.querySelector(".previewed")?.remove();
    if (parts?.length) this.felt.querySelector(".middle").append(el(".previewed", {}, el("span.caption", {}, "Preview"), drawParts(parts, this.scene, null)));
  }

  destroy() {
    this.observer.disconnect();
    this.scene = null;
  }

  #sizeNow() {
    return `${this.box.clientWidth} ${this.box.clientHeight}`;
  }

  #refit() {
    if (!this.scene || this.#size === this.#sizeNow()) return;
    const focused = [...this.box.querySelectorAll("button")].indexOf(document.activeElement);
    const previewed = this.felt.querySelector(".previewed");
    this.#usualWidth = null;
    this.show(this.scene);
    this.felt.querySelector(".middle").append(previewed ?? "");
    this.box.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  }

  #measure() {
    this.box.style.minHeight = "";
    const { clientWidth, clientHeight } = this.box;
    this.isWide = clientWidth > clientHeight * 1.15 && clientWidth > 480;
    const widest = Math.max(this.narrowest, Math.min(WIDEST_CARD, clientWidth / (this.isWide ? 11 : 5.5), clientHeight / 4));
    this.#usualWidth = (this.#samples.length ? this.#samples : [this.scene]).reduce((width, sample) => this.#fit(sample, width), widest);
  }

  #overflows() {
    return this.felt.scrollHeight > this.felt.clientHeight + 1 || this.felt.scrollWidth > this.felt.clientWidth + 1;
  }

  // Draws the scene with the widest cards that fit, up to `widest`, and returns their width.
  #fit(scene, widest) {
    this.felt = drawFelt(scene, this.isWide);
    this.box.replaceChildren(this.felt);
    const fits = (width) => {
      this.box.style.setProperty("--unit", `${width}px`);
      return !this.#overflows();
    };
    let [low, high] = [this.narrowest, Math.floor(widest)];
    if (fits(high)) return high;
    while (high - low > Math.max(1, low / 25)) {
      const width = Math.floor((low + high) / 2);
      if (fits(width)) low = width;
      else high = width;
    }
    fits(low);
    return low;
  }
}
