// Plays a tie's best game in its scene, up to a frame that may move on. Each bot keeps its colour in the tie.
import { el } from "../../viewer/dom.js";
import { ReplayScreen } from "../../viewer/screen.js";
import { showChances } from "./scenes/game.js";

// About as many moves as play at the usual speed between two requests.
const MOVES_A_POLL = 1.5;
// Further behind than this, it jumps ahead.
const MOST_MOVES_BEHIND = 15;

export class Playback {
  constructor(scene, replay, frame, onFrame = () => {}) {
    Object.assign(this, { scene, replay, onFrame });
    // The scene shows the chances itself, so the table's chart would only take room from the cards.
    this.screen = new ReplayScreen({ ...replay, review: null }, { narrowest: 10, colours: replay.sides });
    scene.querySelector(".cup-table").replaceChildren(el(".showcase", {}, this.screen.element));
    this.show(frame, frame === 0 ? 1 : 0);
  }

  // With a speed of 0 the cards are simply there.
  show(frame, speed = 0) {
    this.frame = this.scene.dataset.frame = frame;
    this.readAt = performance.now() + this.screen.show(frame, null, speed);
    // At a table of three or more, a bot has several sides.
    const ofBot = (row, bot) => row.reduce((sum, chance, side) => sum + (this.replay.sides[side] === bot ? chance : 0), 0);
    const row = this.replay.review?.chances?.[frame];
    showChances(this.scene, row && [ofBot(row, 0), ofBot(row, 1)]);
    this.onFrame(frame);
  }

  playTo(last, speed) {
    this.pause();
    if (this.frame >= last) return;
    this.timer = setTimeout(() => {
      this.show(this.frame + 1, speed);
      this.playTo(last, speed);
    }, this.readAt - performance.now());
  }

  catchUp(move) {
    const last = Math.min(move, this.replay.frames.length - 1);
    const behind = last - this.frame;
    if (behind < 0 || behind > MOST_MOVES_BEHIND) this.show(last);
    this.playTo(last, Math.max(1, behind / MOVES_A_POLL));
  }

  extend({ frames, review }) {
    this.replay.frames.push(...frames);
    this.screen.timeline.last += frames.length;
    this.replay.review = review;
  }

  pause() {
    clearTimeout(this.timer);
  }

  destroy() {
    this.pause();
    this.screen.table.destroy();
  }
}
