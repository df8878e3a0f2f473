// A game that plays by itself inside any box, with no controls and no keys.
import { el } from "./dom.js";
import { ReplayScreen } from "./screen.js";

const RESULT_MS = 4000;

// `replay` is what referee.viewer.frames.frames_of gives. `onEnd` is called each time that the game ends.
export function showcase(element, replay, { loop = false, speed = 1, onEnd = () => {} } = {}) {
  const screen = new ReplayScreen(replay, { narrowest: 10 });
  const { last } = screen.timeline;
  let timer = null;
  let hasEnded = false;

  function pause() {
    clearTimeout(timer);
  }

  function after(wait, action) {
    pause();
    timer = setTimeout(action, wait);
  }

  function show(frame) {
    const wait = screen.show(frame, null, speed);
    after(wait, frame < last ? () => show(frame + 1) : end);
  }

  function end() {
    pause();
    hasEnded = true;
    if (loop) after(RESULT_MS, play);
    onEnd();
  }

  function play() {
    if (screen.frame < last) show(screen.frame + 1);
    else if (!hasEnded) end();
    else if (loop) {
      hasEnded = false;
      show(0);
    }
  }

  function finish() {
    screen.show(last, null);
    if (!hasEnded) end();
  }

  function destroy() {
    pause();
    screen.table.destroy();
    element.replaceChildren();
  }

  element.replaceChildren(el(".showcase", {}, screen.element));
  show(0);
  return { pause, play, finish, destroy };
}
