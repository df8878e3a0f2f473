// The views at any frame, from the first views and each frame's changes.
export class Timeline {
  constructor(replay) {
    this.replay = replay;
    this.last = replay.frames.length - 1;
    this.at = Infinity;
  }

  viewsAt(frame) {
    if (frame < this.at) [this.at, this.views] = [0, structuredClone(this.replay.views)];
    while (this.at < frame) {
      for (const [path, value] of structuredClone(this.replay.frames[++this.at].changes)) {
        const parent = path.slice(0, -1).reduce((node, key) => node[key], this.views);
        const key = path.at(-1);
        if (Array.isArray(key)) parent.splice(...key, ...value);
        else parent[key] = value;
      }
    }
    return this.views;
  }

  // A seat never hears of another's unannounced move.
  isSeen(frame, seat) {
    const { event, seat: mover } = this.replay.frames[frame];
    return seat === null || frame === 0 || frame === this.last || event !== null || mover === seat;
  }

  // A fault, a note or a log belongs beside the move that was being asked for.
  beside(frame, entries) {
    return entries.filter((entry) => Math.min(entry.at + 1, this.last) === frame);
  }
}
