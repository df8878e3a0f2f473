// A tie's best game on a phone. It plays the moves that the projector has shown, as they arrive.
import { ask } from "./connection.js";
import { Playback } from "./playback.js";
import { showWhyNot } from "./scenes/game.js";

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
    playback.catchUp(move);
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
