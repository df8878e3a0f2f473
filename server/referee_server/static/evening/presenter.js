// The presenter's screen: its keys, its buttons, and the steps that they ask the server for.
import { dataIn } from "../../viewer/dom.js";
import { ask, insist, posting, sleep } from "./connection.js";
import { ProjectedGame } from "./projected-game.js";
import { Stage } from "./stage.js";

// More often than the phones ask, since a second window may be the one on the projector.
const POLL_MS = 600;
// A press that follows another, or a new scene, as closely as this is taken for a slip.
const SLIP_MS = 500;
const CONTROLS_MS = 2500;

const part = (id) => document.getElementById(id);
const { stateUrl } = document.body.dataset;
const stage = new Stage((scene, shown) => new ProjectedGame(scene, shown, leads, showProgress));
let state = dataIn("state");
let isStepping = false;
// False once another window has taken a step.
let leads = true;
let quietSince = -Infinity;
let controlsTimer;

function showProgress() {
  const { step, steps, next, next_url: nextUrl, back_url: backUrl, waits_for: waitsFor } = state.presenter;
  const { isUnderWay, isPaused } = stage.game ?? {};
  const coming = isUnderWay ? "The end of this game" : next;
  part("coming").textContent = waitsFor ?? `${isPaused ? "Paused · " : ""}${coming ? `Next: ${coming}` : ""}`;
  part("progress").style.width = `${(100 * step) / Math.max(1, steps - 1)}%`;
  part("next").disabled = !nextUrl;
  part("back").disabled = !backUrl;
  part("pause").hidden = !isUnderWay;
  part("pause").firstChild.textContent = isPaused ? "Play " : "Pause ";
}

function show(latest) {
  const withSuspense = latest.presenter.step > state.presenter.step;
  state = latest;
  if (stage.show(state, { withSuspense })) quietSince = performance.now();
  showProgress();
}

// The address holds the turn, so sending it again can never take a second step.
async function step(url) {
  if (!url) return;
  isStepping = leads = true;
  show(await insist(url, posting()));
  isStepping = false;
  // The server stores nothing of a rehearsal, so this tab keeps its place through a reload.
  if (state.presenter.is_rehearsal) history.replaceState({ url }, "");
}

function unlessSlip(action) {
  return () => {
    const isSlip = isStepping || performance.now() - quietSince < SLIP_MS;
    if (!isSlip) action();
    quietSince = performance.now(); // afterwards, since a slow machine may take long to draw
  };
}

const goOn = unlessSlip(() => {
  if (stage.isRevealing) return;
  if (stage.game?.isUnderWay) stage.game.finish();
  else step(state.presenter.next_url);
});
const goBack = unlessSlip(() => step(state.presenter.back_url));
const togglePause = () => stage.game?.setPaused(!stage.game.isPaused);
const toggleFullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());

const KEYS = {
  " ": goOn,
  Enter: goOn,
  ArrowRight: goOn,
  ArrowDown: goOn,
  PageDown: goOn,
  ArrowLeft: goBack,
  ArrowUp: goBack,
  PageUp: goBack,
  Backspace: goBack,
  KeyP: togglePause,
  KeyF: toggleFullScreen,
};
const BUTTONS = { next: goOn, back: goBack, pause: togglePause, "full-screen": toggleFullScreen };

addEventListener("keydown", (event) => {
  const letter = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code; // on a Cyrillic keyboard too
  const action = KEYS[event.key] ?? KEYS[letter];
  const pressesButton = [" ", "Enter"].includes(event.key) && event.target.matches("button, a");
  if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) action();
});

for (const [id, action] of Object.entries(BUTTONS)) {
  part(id).addEventListener("click", (event) => {
    if (event.detail) part(id).blur(); // or Space would press it again
    action();
  });
}
part("full-screen").hidden = !document.fullscreenEnabled;

function showControls() {
  document.body.classList.add("cup-pointing");
  clearTimeout(controlsTimer);
  controlsTimer = setTimeout(() => document.body.classList.remove("cup-pointing"), CONTROLS_MS);
}
addEventListener("pointermove", showControls);
addEventListener("pointerup", showControls);

// A browser drops the lock when the page is hidden, and may refuse it.
const keepAwake = () => navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", keepAwake);

// Follows a second window, and learns when the cup has been played.
async function follow() {
  for (;;) {
    await sleep(POLL_MS);
    const before = state;
    const latest = await ask(stateUrl);
    if (!latest || state !== before || isStepping) continue;
    leads &&= latest.turn === state.turn;
    show(latest);
    stage.game?.catchUp(latest.game.move);
  }
}

show(state);
showControls();
keepAwake();
if (stateUrl) follow();
else step(history.state?.url);
