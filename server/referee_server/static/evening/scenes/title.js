// The opening: the cup's name, and on the projector the spectators' link.
import { el } from "../../../viewer/dom.js";
import { pop, rise } from "../motion.js";
import { fitted, trophy } from "../parts.js";

function prospect({ presenter, field }) {
  if (!presenter) return el("p.cup-note", {}, "Keep this page open. It follows the presenter by itself.");
  if (presenter.waits_for) return el("p.cup-note.cup-waiting", {}, `${presenter.waits_for} This screen will say when the evening can begin.`);
  return el("p.cup-note", {}, `${field} bots. One cup. We are ready to begin.`);
}

export function draw(state) {
  const words = el(".cup-title-words", {}, trophy(), fitted("p.cup-kicker", state.contest), fitted("h2", state.title), prospect(state));
  return el(".cup-title", {}, words, document.getElementById("invitation")?.content.cloneNode(true));
}

export function reveal(scene) {
  const [cup, ...lines] = scene.firstChild.children;
  pop(cup, 0);
  lines.forEach((line, number) => rise(line, 100 + number * 100));
}

export const inWords = (state) => `${state.title}. ${prospect(state).textContent}`;
