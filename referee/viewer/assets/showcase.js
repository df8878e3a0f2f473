// A game that plays by itself inside any box, with no controls and no keys.
import { el } from "./dom.js";
import { ReplayScreen } from "./screen.js";

// `replay` is what referee.viewer.frames.frames_of gives. `onEnd` is called once, when the game ends.
export function showcase(element, replay, { onEnd }) {
  const screen = new ReplayScreen(replay, { narrowest: 10 });
  const { last } = screen.timeline;
  let timer = null;
  let hasEnded = false;

  function pause() {
    clearTimeout(timer);
  }

  function show(frame) {
    pause();
    const wait = screen.show(frame, null, 1);
    timer = setTimeout(frame < last ? () => show(frame + 1) : end, wait);
  }

  function end() {
    pause();
    hasEnded = true;
    onEnd();
  }

  function play() {
    if (screen.frame < last) show(screen.frame + 1);
    else if (!hasEnded) end();
  }

  function destroy() {
    pause();
    screen.table.destroy();
    element.replaceChildren();
  }

  element.replaceChildren(el(".showcase", {}, screen.element));
  show(0);
  return { pause, play, destroy };
}
