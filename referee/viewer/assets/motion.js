// Moves the cards of a table that has just been drawn from where they were. Times are milliseconds at normal speed.
import { el } from "./dom.js";
import { matchCards } from "./matching.js";

const FLIGHT = 460;
const DUEL = 720;
const LONGEST_DEAL = 900;
const GLIDE = "cubic-bezier(.3, .1, .2, 1)";
const AT_REST = { translate: "0 0", scale: 1 };

const offset = (from, card) => ({ translate: `${from.x - card.x}px ${from.y - card.y}px`, scale: from.width / card.width || 1 });
const sameSize = (spot, card) => ({ ...spot, width: card.width * 0.7 });

export class Motion {
  // How long it all takes.
  length = 0;

  constructor(felt, speed) {
    this.felt = felt;
    this.speed = speed;
  }

  run(element, keyframes, delay, duration, options = {}) {
    this.length = Math.max(this.length, (delay + duration) / this.speed);
    return element.animate(keyframes, { delay: delay / this.speed, duration: duration / this.speed, easing: GLIDE, fill: "backwards", ...options });
  }

  fly(card, from, delay, { fadesIn = false } = {}) {
    this.run(card.element, [{ ...offset(from, card), opacity: fadesIn ? 0 : 1 }, { opacity: 1, offset: 0.15 }, AT_REST], delay, FLIGHT);
    if (from.place !== card.place) this.run(card.element, { zIndex: [5, 5] }, delay, FLIGHT, { fill: "none" });
  }

  turnUp(card, delay) {
    if (card.face === null || !card.element.matches(".card")) return;
    this.run(card.element, { transform: ["scaleX(1)", "scaleX(0)", "scaleX(1)"] }, delay, FLIGHT * 0.7, { easing: "linear" });
    this.run(card.element, { opacity: [1, 0] }, delay, FLIGHT * 0.7, { pseudoElement: "::before", easing: "steps(2, jump-none)" });
  }

  // A card that is no longer drawn is put back for as long as it takes to leave.
  sendAway(old, to, delay) {
    const ghost = el("span.leaving", { "aria-hidden": "true", "--x": `${old.x}px`, "--y": `${old.y}px`, "--card-width": `${old.width}px`, "--square": `${old.width}px` }, old.element);
    delete old.element.dataset.place;
    this.felt.append(ghost);
    const keyframes = to ? [AT_REST, { opacity: 1, offset: 0.85 }, { ...offset(to, old), opacity: 0 }] : { opacity: [1, 0] };
    this.run(old.element, keyframes, delay, to ? FLIGHT : FLIGHT / 2, { fill: "both" }).onfinish = () => ghost.remove();
  }

  deal(after) {
    const from = after.heaps.find((heap) => heap.count > 0) ?? after.centre;
    const dealt = after.cards.filter((card) => card.seat !== null);
    const places = new Map();
    for (const card of dealt) {
      const round = places.get(card.seat) ?? 0;
      places.set(card.seat, round + 1);
      const delay = ((round * after.seats.size + Number(card.seat)) / dealt.length) * LONGEST_DEAL;
      this.fly(card, sameSize(from, card), delay, { fadesIn: true });
      this.turnUp(card, delay + FLIGHT / 2);
    }
  }

  // `mover` is the seat that made the move, if the watcher knows it.
  move(before, after, mover) {
    const { pairs, arrived, left, stock, discard } = matchCards(before, after);
    const moverSpot = after.seats.get(mover);
    const duels = [...this.felt.querySelectorAll(".duel")];
    const fightEnds = duels.length ? FLIGHT + duels.length * DUEL : 0;
    // A card that ends a bout is seen to land on the table before all are swept away.
    const bout = discard && before.cards.filter((old) => old.seat === null && !old.isOnHeap && !old.duel).at(-1);
    const lastPlayed = bout && (pairs.find(([old, card]) => old.seat !== null && card.isOnHeap) ?? [moverSpot, arrived.find((card) => card.isOnHeap)]);
    const sweep = lastPlayed?.every(Boolean) ? FLIGHT * 2 : 0;
    if (sweep) this.playAndSweep(...lastPlayed, bout);
    const isMoved = (card) => sweep && card === lastPlayed[1];

    for (const [old, card] of pairs) {
      if (isMoved(card)) continue;
      const delay = card.duel ? duels.indexOf(card.duel) * DUEL : card.isOnHeap ? sweep : 0;
      if (Math.hypot(old.x - card.x, old.y - card.y) > 1 || old.width !== card.width) this.fly(card, old, delay);
      if (old.face === null) this.turnUp(card, delay);
    }

    let drawn = 0;
    for (const card of arrived) {
      if (isMoved(card)) continue;
      const fighter = after.cards.find((other) => other.duel && other.place === card.place && other.face === card.face);
      if (fighter && !card.duel) this.fly(card, fighter, fightEnds, { fadesIn: true });
      else if (stock && card.seat !== null) {
        const delay = sweep + FLIGHT * 0.7 + Math.min(drawn++ * 70, LONGEST_DEAL);
        this.fly(card, stock, delay, { fadesIn: true });
        this.turnUp(card, delay);
      } else this.fly(card, sameSize(card.seat === null ? (moverSpot ?? card) : after.centre, card), 0, { fadesIn: true });
    }

    for (const old of left) {
      if (old.duel) this.sendAway(old, old.element.matches(".lost") && after.heaps[0], 0);
      else if (old.isOnHeap) this.sendAway(old, null, sweep);
      else if (discard) this.sendAway(old, discard, sweep);
      else this.sendAway(old, old.isInTrick && moverSpot ? sameSize(moverSpot, old) : old.seat !== null && sameSize(after.centre, old), 0);
    }

    duels.forEach((duel, at) => this.decide(duel, FLIGHT + at * DUEL));
    this.slideGauges(before, Math.max(0, fightEnds - DUEL));
    this.markChangedText(before);
  }

  playAndSweep(from, card, onto) {
    const start = from.element ? from : sameSize(from, card);
    const landed = { ...offset({ ...onto, x: onto.x + onto.width * 0.3, y: onto.y + onto.width * 0.12 }, card), zIndex: 6, easing: GLIDE };
    const keyframes = [{ ...offset(start, card), zIndex: 6, easing: GLIDE }, { ...landed, offset: 1 / 3 }, { ...landed, offset: 2 / 3 }, { ...AT_REST, zIndex: 6 }];
    this.run(card.element, keyframes, 0, FLIGHT * 3, { easing: "linear" });
    if (from.face == null) this.turnUp(card, 0);
  }

  // The two sides meet, their sums appear, and the loser is struck out.
  decide(duel, delay) {
    duel.querySelectorAll(".unit").forEach((unit, side) => {
      const lunge = ["0 0", `${side ? 14 : -14}% 0`, `${side ? -8 : 8}% 0`, "0 0"];
      this.run(unit, { translate: lunge }, delay, DUEL / 2, { fill: "none", easing: "ease-in" });
    });
    this.run(duel.querySelector(".sums"), { opacity: [0, 1], scale: [0.5, 1] }, delay - 120, 260);
    for (const loser of duel.querySelectorAll(".lost")) this.run(loser, { opacity: [0, 1] }, delay + DUEL * 0.4, 220, { pseudoElement: "::after" });
  }

  slideGauges(before, delay) {
    this.felt.querySelectorAll(".gauge").forEach((gauge, at) => {
      const [was, is] = [before.gauges[at], gauge.style.getPropertyValue("--full")];
      if (was && was !== is) this.run(gauge.querySelector("i"), { scale: [`${was} 1`, `${is} 1`] }, delay, FLIGHT);
    });
  }

  // A board that is only text can't move, so the letters that changed light up.
  markChangedText(before) {
    this.felt.querySelectorAll(".lines:not(.wrapped)").forEach((lines, at) => {
      const oldRows = before.texts[at]?.split("\n") ?? [];
      const marked = lines.textContent.split("\n").map((row, y) => {
        const old = [...(oldRows[y] ?? "")];
        return [y ? "\n" : "", row === oldRows[y] ? row : [...row].map((letter, x) => (letter === old[x] ? letter : el("mark", {}, letter)))];
      });
      lines.replaceChildren(el("span", {}, marked));
      lines.normalize();
    });
  }

  // The result waits until the last move has been seen.
  revealResult() {
    const delay = this.length * this.speed;
    for (const each of this.felt.parentElement.parentElement.querySelectorAll(".outcome")) this.run(each, { opacity: [0, 1], scale: [0.6, 1] }, delay, FLIGHT);
    for (const seat of this.felt.querySelectorAll(".winner")) this.run(seat, [{ boxShadow: "none", backgroundColor: "#0003", offset: 0 }], delay, FLIGHT);
  }
}
