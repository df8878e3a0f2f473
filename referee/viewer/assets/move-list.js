// The moves that the watcher heard of, each a link to its position, and the key moments among them.
import { withRedSuits } from "./cards.js";
import { momentSign, momentsOf } from "./chances.js";
import { el } from "./dom.js";

// A game may have a hundred thousand moves, so only those near the present one are listed.
const LISTED_EACH_WAY = 300;

export class MoveList {
  element = el("ol.move-list", { "aria-label": "All moves" });

  // `linkTo(frame)` gives the attributes of a link to that frame.
  constructor(screen, seat, linkTo) {
    Object.assign(this, { screen, seat, linkTo });
  }

  #list(frame) {
    const { replay, timeline, sides } = this.screen;
    const moments = momentsOf(replay);
    const last = Math.min(timeline.last, frame + LISTED_EACH_WAY);
    this.centre = frame;
    this.links = new Map();
    for (let at = Math.max(0, frame - LISTED_EACH_WAY); at <= last; at++) {
      if (!timeline.isHeard(at, this.seat)) continue;
      const { seat, text } = replay.frames[at];
      const signs = moments.filter(({ move }) => move === at).map(momentSign);
      this.links.set(at, el(`a.${seat == null ? "" : `side-${sides[seat]}`}`, { ...this.linkTo(at), tabindex: -1 }, el("b", {}, at), el("span", {}, withRedSuits(text)), signs));
    }
    this.element.replaceChildren(...[...this.links.values()].map((link) => el("li", {}, link)));
  }

  show(frame) {
    const hadFocus = this.element.contains(document.activeElement);
    if (!(Math.abs(frame - this.centre) <= LISTED_EACH_WAY / 2)) this.#list(frame);
    this.current?.removeAttribute("aria-current");
    this.current?.setAttribute("tabindex", -1);
    this.current = this.links.get([...this.links.keys()].findLast((at) => at <= frame));
    if (!this.current) return;
    this.current.setAttribute("aria-current", "step");
    this.current.setAttribute("tabindex", 0);
    if (hadFocus) this.current.focus({ preventScroll: true });
    // Not scrollIntoView, which would move the whole page on a phone.
    this.element.scrollTop = this.current.offsetTop - (this.element.clientHeight - this.current.offsetHeight) / 2;
  }
}

// The first move that two games of one deal don't share, or null. The sentences have names, so the tables are compared.
function partingOf(one, other) {
  const deed = (frame) => JSON.stringify([frame?.seat, frame?.changes]);
  const at = one.frames.findIndex((frame, place) => deed(frame) !== deed(other.frames[place]));
  return at > 0 ? at : null;
}

export function drawParting(one, other, linkTo) {
  const move = partingOf(one, other);
  if (!move) return el("p", {}, "The two games have the same moves.");
  return el("a", linkTo(move), momentSign({ kind: "parting" }), el("span", {}, "The two games first differ"), el("b", {}, `move ${move}`));
}

export function drawMoments(replay, linkTo) {
  const { review, no_chart: whyNoChart } = replay;
  const moments = momentsOf(replay).map((moment) =>
    el("li", {}, el("a", { ...linkTo(moment.move), title: moment.text || null }, momentSign(moment), el("span", {}, moment.title), el("b", {}, `move ${moment.move}`))),
  );
  const method = review?.chances && `The house bot ${review.judge} played each position out many times. The chart knows all the cards; a move is judged only on what its seat could know.`;
  return [
    moments.length > 0 && [el("h2", {}, "Key moments"), el("ul", {}, moments)],
    method && el("details", {}, el("summary", {}, "How the chances are worked out"), method),
    whyNoChart && el("p", {}, whyNoChart),
  ];
}
