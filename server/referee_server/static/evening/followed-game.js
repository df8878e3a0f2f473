// A tie's best game on a phone. It plays the moves that the projector has shown, as they arrive.
import { ask } from "./connection.js";
import { Playback } from "./playback.js";
import { showWhyNot } from "./scenes/game.js";

// About as many moves as play at the usual speed between two requests.
const MOVES_A_POLL = 1.5;
// Further behind than this, it jumps ahead.
const MOST_MOVES_BEHIND = 15;

export class FollowedGame {
  constructor(scene) {
    this.scene = scene;
  }

  async catchUp({ url, move }) {
    if (!this.playback) return this.start(await ask(url), move);
    const { playback } = this;
    const known = playback.replay.frames.length - 1;
    const more = move > known && (await ask(`${url}?after=${known}`));
    if (more) playback.extend(more);
    const last = Math.min(move, playback.replay.frames.length - 1);
    const behind = last - playback.frame;
    if (behind < 0 || behind > MOST_MOVES_BEHIND) playback.show(last);
    playback.playTo(last, Math.max(1, behind / MOVES_A_POLL));
  }

  start(replay, move) {
    if (!replay) return;
    if (!replay.frames) return showWhyNot(this.scene, replay.reason);
    this.playback = new Playback(this.scene, replay, Math.min(move, replay.frames.length - 1));
  }

  destroy() {
    this.playback?.destroy();
  }
}
