// A path that ends in [start, count] replaces that much of a list or a text.
function changed(node, [key, ...rest], value) {
  if (key === undefined) return value;
  if (Array.isArray(key)) {
    const [start, count] = key;
    const items = [...node];
    const spliced = [...items.slice(0, start), ...value, ...items.slice(start + count)];
    return typeof node === "string" ? spliced.join("") : spliced;
  }
  node[key] = changed(node[key], rest, value);
  return node;
}

const watcherOf = (seat) => (seat === null ? 0 : seat + 1);

// The table at any frame, from the first one and each frame's changes. A seat of null sees everything.
export class Timeline {
  constructor(replay) {
    this.replay = replay;
    this.last = replay.frames.length - 1;
    this.at = Infinity;
  }

  changesFor(frame, seat) {
    return this.replay.frames[frame].changes.flatMap(([watchers, changes]) => (watchers.includes(watcherOf(seat)) ? changes : []));
  }

  areasAt(frame, seat) {
    if (frame < this.at || seat !== this.seat) {
      Object.assign(this, { at: 0, seat, areas: structuredClone(this.replay.tables[watcherOf(seat)]) });
    }
    while (this.at < frame) {
      for (const [path, value] of structuredClone(this.changesFor(++this.at, seat))) changed(this.areas, path, value);
    }
    return this.areas;
  }

  // A seat never hears of another's sealed or unannounced move.
  isHeard(frame, seat) {
    const { told, seat: mover } = this.replay.frames[frame];
    return seat === null || told || mover === seat;
  }

  // It does see what such a move does to its table.
  isSeen(frame, seat) {
    return this.isHeard(frame, seat) || frame === this.last || this.changesFor(frame, seat).length > 0;
  }

  // A fault, a note or a log belongs beside the move that was being asked for.
  frameOf(entry) {
    return Math.min(entry.at + 1, this.last);
  }
}
