// The legal moves of a live game, and which of them the clicks so far could lead to.
import { withSuitSigns } from "../viewer/cards.js";
import { keysIn } from "../viewer/parts.js";

// Each legal move with its label, its preview and its clicks. It has no clicks unless all are on the table.
function choicesIn({ areas, legal, gestures, previews }) {
  const onTable = new Set(keysIn(areas?.flat() ?? []));
  const all = legal.map((move, place) => {
    const [clicks, label] = gestures[place] ?? [[], move];
    const [words, parts] = previews[place] ?? [label, []];
    return { move, label, words: withSuitSigns(words), parts, verb: move.split(" ")[0], clicks: clicks.every((key) => onTable.has(key)) ? clicks : [] };
  });
  // A move such as "skip" may name a card by accident. So it keeps its button, and leaves the card to "play skip".
  const isBare = ({ move, clicks }) => clicks.length === 1 && clicks[0] === move;
  const claimed = new Set(all.filter((choice) => !isBare(choice)).map(({ clicks }) => clicks[0]));
  return all.map((choice) => (isBare(choice) ? { ...choice, clicks: claimed.has(choice.move) ? [] : choice.clicks, hasButton: true } : choice));
}

export class Choices {
  picked = [];

  constructor(state) {
    this.all = choicesIn(state);
  }

  after(clicked) {
    return this.all.filter(({ clicks }) => clicked.every((key, place) => clicks[place] === key));
  }

  nextKeys() {
    return this.after(this.picked).flatMap(({ clicks }) => clicks[this.picked.length] ?? []);
  }

  buttons() {
    return this.after(this.picked).filter(({ clicks, hasButton }) => hasButton || clicks.length === this.picked.length);
  }

  // Returns the move, if this click settles it. One with a picture is not made until its button is pressed,
  // and nor is one that the person could not read about first.
  pick(key, wasTold) {
    const goesOn = this.nextKeys().includes(key);
    this.picked = goesOn ? [...this.picked, key] : this.picked.slice(0, this.picked.indexOf(key));
    const [only, ...others] = this.after(this.picked);
    return wasTold && goesOn && !others.length && only.clicks.length === this.picked.length && !only.parts.length ? only.move : null;
  }

  // What a click on that key would do, in words and perhaps in parts.
  previewOf(key) {
    if (!this.nextKeys().includes(key)) return { words: "Choose it again to put it down.", parts: [] };
    const clicked = [...this.picked, key];
    const left = this.after(clicked);
    const whole = left.filter(({ clicks }) => clicks.length === clicked.length);
    if (!whole.length) return { words: `Choose this to ${verbsOf(left).join(" or ")}, and then choose its target.`, parts: [] };
    return left.length === 1 ? whole[0] : { ...whole[0], words: `${whole[0].words} There are ${left.length} ways to use it, and you choose between them next.` };
  }
}

export const verbsOf = (choices) => [...new Set(choices.map(({ verb }) => verb))];
