// One replay on a table, with the words for its move. The viewer has one or two of these, and a showcase has one.
import { withRedSuits } from "./cards.js";
import { ChanceStrip } from "./chances.js";
import { el } from "./dom.js";
import { sidesOf, Table } from "./table.js";
import { Timeline } from "./timeline.js";

const SAMPLED = [0, 0.12, 0.3, 0.55];
const SHORTEST_MOVE_MS = 1000;
const READING_MS = 450;

export class ReplayScreen {
  // `colours` has a number for each side.
  constructor(replay, { narrowest, colours = [...replay.side_names.keys()] } = {}) {
    this.replay = replay;
    this.timeline = new Timeline(replay);
    this.sides = sidesOf(replay);
    this.colours = colours;
    this.table = new Table(el(""), { narrowest });
    this.story = el("p.story");
    this.strip = replay.review?.chances ? new ChanceStrip(replay, colours) : null;
    this.element = el(".table-screen", {}, this.table.box, this.story, this.strip?.element);
  }

  sceneAt(frame, seat) {
    const { replay, timeline } = this;
    const isOver = frame === timeline.last;
    const chances = replay.review?.chances?.[frame];
    // Who moved, and who is asked next, can be secrets too.
    const moverOf = (at) => (timeline.isHeard(at, seat) ? replay.frames[at].seat : null);
    return {
      areas: structuredClone(timeline.areasAt(frame, seat)),
      names: replay.names,
      teams: replay.teams,
      colours: this.sides.map((side) => this.colours[side]),
      chances: chances && this.sides.map((side) => chances[side]),
      seat,
      mover: moverOf(frame),
      next: isOver ? null : moverOf(frame + 1),
      faulted: replay.faults.filter((fault) => timeline.frameOf(fault) <= frame).map((fault) => fault.seat),
      ...(isOver && { winners: replay.winners, scores: replay.seat_scores }),
    };
  }

  // Shows the last frame up to `wanted` that the seat saw. With a speed, the cards move there.
  // Returns for how many milliseconds it should stay.
  show(wanted, seat, speed = 0) {
    const { replay, timeline } = this;
    let frame = Math.min(wanted, timeline.last);
    while (!timeline.isSeen(frame, seat)) frame--;
    if (frame === this.frame && seat === this.seat) return 0;
    if (seat !== this.seat) this.table.expect(SAMPLED.map((share) => this.sceneAt(Math.floor(share * timeline.last), seat)));
    Object.assign(this, { frame, seat });

    const scene = this.sceneAt(frame, seat);
    const text = timeline.isHeard(frame, seat) ? replay.frames[frame].text : `${replay.names[seat]} was not told of this move.`;
    const words = el("span", {}, withRedSuits(text), frame === 0 && replay.summary && el("span.goal", {}, ` ${replay.summary}`));
    this.story.className = `story ${scene.mover == null ? "" : `side-${scene.colours[scene.mover]}`}`;
    this.story.replaceChildren(words, frame === timeline.last ? el("strong.outcome", {}, replay.verdict) : "");
    this.strip?.show(frame);
    const moving = this.table.show(scene, speed && (frame ? "move" : "deal"), speed);
    return speed && Math.max(moving + READING_MS / speed, SHORTEST_MOVE_MS / speed);
  }
}
