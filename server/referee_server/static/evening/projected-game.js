// A tie's best game on the projector. It tells the server how far it has got, since the phones learn no more.
import { showcase } from "../../viewer/showcase.js";
import { insist, posting } from "./connection.js";
import { showChances } from "./scenes/game.js";

// A game of more moves than this is played faster, so that it takes no longer.
const MOVES_AT_FULL_LENGTH = 70;
const REPORT_MS = 1000;

function chancesOfTie({ review, sides }, frame) {
  const chances = review?.chances?.[frame];
  if (!chances) return null;
  return [0, 1].map((side) => chances.reduce((sum, chance, index) => sum + (sides[index] === side ? chance : 0), 0));
}

export class ProjectedGame {
  constructor(scene, state, onChange) {
    Object.assign(this, { scene, onChange, isOver: false, isPaused: false });
    this.frame = this.reported = state.game?.move ?? 0;
    const { game_url: gameUrl, move_url: moveUrl } = state.presenter;
    if (moveUrl) this.reporter = setInterval(() => this.report(moveUrl), REPORT_MS);
    insist(gameUrl, {}, () => scene.isConnected).then((replay) => replay && this.start(replay));
  }

  start(replay) {
    const table = this.scene.querySelector(".cup-table");
    const onEnd = () => {
      this.isOver = true;
      this.onChange();
    };
    if (!replay.frames) {
      table.firstChild.textContent = replay.reason;
      return onEnd();
    }
    const onFrame = (frame) => {
      this.frame = frame;
      showChances(this.scene, chancesOfTie(replay, frame));
    };
    const speed = Math.max(1, replay.frames.length / MOVES_AT_FULL_LENGTH);
    this.player = showcase(table, { ...replay, review: null }, { speed, from: this.frame, onFrame, onEnd });
    this.onChange();
  }

  async report(url) {
    const { frame } = this;
    if (frame === this.reported) return;
    const answer = await fetch(`${url}&move=${frame}`, posting()).catch(() => null);
    if (answer?.ok) this.reported = frame;
  }

  get isUnderWay() {
    return Boolean(this.player) && !this.isOver;
  }

  togglePause() {
    if (!this.isUnderWay) return;
    this.isPaused = !this.isPaused;
    if (this.isPaused) this.player.pause();
    else this.player.play();
    this.onChange();
  }

  finish() {
    this.isPaused = false;
    this.player.finish();
  }

  destroy() {
    clearInterval(this.reporter);
    this.player?.destroy();
  }
}
