// A tie's best game on the projector. It tells the server how far it has got, since the phones learn no more.
// Of two windows, the one in which keys are pressed leads, and the other plays only the moves that it reports.
import { insist, posting } from "./connection.js";
import { Playback } from "./playback.js";
import { showWhyNot } from "./scenes/game.js";

// A game of more moves than this is played faster, so that it takes no longer.
const MOVES_AT_FULL_LENGTH = 60;
const REPORT_MS = 1000;

export class ProjectedGame {
  constructor(scene, state, leads, onChange) {
    Object.assign(this, { scene, onChange, isPaused: false, reported: state.game.move });
    const { game_url: gameUrl, move_url: moveUrl } = state.presenter;
    if (moveUrl) this.reporter = setInterval(() => this.report(moveUrl), REPORT_MS);
    insist(gameUrl, {}, () => !this.isGone).then((replay) => replay && this.start(replay, leads));
  }

  start(replay, leads) {
    if (!replay.frames) return showWhyNot(this.scene, replay.reason);
    this.last = replay.frames.length - 1;
    this.playback = new Playback(this.scene, replay, this.reported, this.onChange);
    if (leads) this.setPaused(false);
  }

  async report(url) {
    const frame = this.playback?.frame ?? 0;
    if (frame <= this.reported) return;
    const answer = await fetch(`${url}&move=${frame}`, posting()).catch(() => null);
    if (answer?.ok) this.reported = frame;
  }

  // `move` is the furthest that any window has reported.
  catchUp(move) {
    if (!this.playback || move <= this.playback.frame) return;
    Object.assign(this, { isPaused: false, reported: move });
    this.playback.catchUp(move);
  }

  get isUnderWay() {
    return Boolean(this.playback) && this.playback.frame < this.last;
  }

  setPaused(isPaused) {
    if (!this.playback) return;
    this.isPaused = isPaused && this.isUnderWay;
    if (isPaused) this.playback.pause();
    else this.playback.playTo(this.last, Math.max(1, this.last / MOVES_AT_FULL_LENGTH));
    this.onChange();
  }

  finish() {
    this.playback.show(this.last);
    this.setPaused(false);
  }

  destroy() {
    this.isGone = true;
    clearInterval(this.reporter);
    this.playback?.destroy();
  }
}
