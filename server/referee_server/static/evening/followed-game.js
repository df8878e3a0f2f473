// A tie's best game on a phone. It plays the moves that the projector has shown, as they arrive.
import { showcase } from "../../viewer/showcase.js";
import { ask } from "./connection.js";
import { showChances } from "./scenes/game.js";

// About as many moves as play at the usual speed between two requests.
const MOVES_A_POLL = 2;

export class FollowedGame {
  constructor(scene) {
    this.scene = scene;
  }

  async catchUp({ url, move, chances }) {
    const known = this.replay ? this.replay.frames.length - 1 : null;
    if (known !== null && move <= known) return;
    const answer = await ask(known === null ? url : `${url}?after=${known}`);
    if (!answer?.frames || !this.scene.isConnected) return;
    this.replay = known === null ? answer : { ...this.replay, frames: [...this.replay.frames, ...answer.frames] };
    const last = this.replay.frames.length - 1;
    const from = known ?? last;
    this.player?.destroy();
    this.player = showcase(this.scene.querySelector(".cup-table"), { ...this.replay, review: null }, { from, speed: Math.max(1, (last - from) / MOVES_A_POLL) });
    showChances(this.scene, chances);
  }

  destroy() {
    this.player?.destroy();
  }
}
