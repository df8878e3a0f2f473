// A game that plays by itself inside any box, with no controls and no keys.
import { ChanceChart } from "./chances.js";
import { el } from "./dom.js";
import { drawTable } from "./table.js";
import { Timeline } from "./timeline.js";

const STEP_MS = 900;

// `replay` is what referee.viewer.frames.frames_of gives. `onEnd` is called each time that the game ends.
export function showcase(element, replay, { loop = false, speed = 1, onEnd = () => {} } = {}) {
  const timeline = new Timeline(replay);
  const chart = replay.review?.chances ? new ChanceChart(replay, () => {}) : null;
  const [board, caption] = [el(""), el("p.story")];
  let frame = 0;
  let timer = null;

  function show(wanted) {
    frame = wanted;
    const isOver = frame === timeline.last;
    const table = { names: replay.names, teams: replay.teams, seat: null, faulted: [], winners: isOver ? replay.winners : [] };
    board.replaceChildren(drawTable(timeline.areasAt(frame, null), table));
    caption.textContent = isOver ? replay.verdict : replay.frames[frame].text;
    chart?.show(frame);
    if (!isOver) return;
    if (!loop) pause();
    onEnd();
  }

  function pause() {
    clearInterval(timer);
  }

  function play() {
    pause();
    if (loop || frame < timeline.last) timer = setInterval(() => show(frame < timeline.last ? frame + 1 : 0), STEP_MS / speed);
  }

  function destroy() {
    pause();
    element.replaceChildren();
  }

  element.replaceChildren(el(".showcase", {}, board, caption, chart?.element.querySelector("svg")));
  show(0);
  play();
  return { pause, play, finish: () => frame === timeline.last || show(timeline.last), destroy };
}
