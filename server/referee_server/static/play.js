// A live game. The server sends one seat's table and its legal moves; this only draws and clicks.
import { withRedSuits, withSuitSigns } from "../viewer/cards.js";
import { fillWindow, iconButton, listenForKeys, toggleFullScreen } from "../viewer/controls.js";
import { dataIn, el, prefersStillness } from "../viewer/dom.js";
import { keysIn } from "../viewer/parts.js";
import { drawNotices, drawScores } from "../viewer/remarks.js";
import { Table } from "../viewer/table.js";
import { Choices, verbsOf } from "./choices.js";

const FEW_BUTTONS = 16;
const MOST_BUTTONS = 200;
const MOST_EXAMPLES = 4;
const SPEED = 1.25;
const SHORTEST_MOVE_MS = 650;
const part = (id) => document.getElementById(id);
const { url, csrf } = part("table").dataset;
const table = new Table(part("board"));
let state = dataIn("state");
let choices = new Choices(state);
let trouble = "";
// While the moves since ours are being played out, this cuts them short.
let skip = null;
// A finger can't point at a card to learn what it does, so its tap only chooses.
let isByFinger = false;

async function ask(request) {
  const before = state;
  try {
    const answer = await fetch(url, request);
    if (answer.status === 409) return ask();
    if (answer.ok && !answer.redirected) [state, trouble] = [await answer.json(), ""];
    else {
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      trouble = page.getElementById("message")?.textContent ?? "Log in again to go on.";
      if (answer.status < 500) state = { ...state, status: "closed", legal: [] };
    }
  } catch {
    trouble = "The server can't be reached. Trying again…";
  }
  if (state.status === "waiting") return waitForBots();
  choices = new Choices(state);
  if (state.turn !== before.turn || state.status === "over") await playOut();
  draw();
}

function waitForBots() {
  part("prompt").textContent = trouble || (state.areas ? "The bots are playing…" : "Dealing…");
  setTimeout(ask, trouble ? 2000 : 150);
}

async function playOut() {
  if (prefersStillness()) {
    part("news").textContent = state.scenes.map(({ text }) => text).join(" ");
    return;
  }
  let isSkipped = false;
  part("skip").hidden = false;
  part("preview").replaceChildren();
  for (const { areas, text, mover } of state.scenes) {
    if (isSkipped) break;
    part("prompt").textContent = text;
    const moving = table.show({ ...seated(), areas, mover }, mover === null ? "deal" : "move", SPEED);
    await new Promise((wake) => {
      skip = () => wake((isSkipped = true));
      setTimeout(wake, Math.max(moving + 250, SHORTEST_MOVE_MS));
    });
  }
  skip = null;
  part("skip").hidden = true;
}

function play(move) {
  const body = new URLSearchParams({ csrf_token: csrf, turn: state.turn, move });
  state = { ...state, status: "waiting", legal: [] };
  choices = new Choices(state);
  part("search").value = "";
  draw();
  ask({ method: "POST", body });
}

function pick(key) {
  const move = choices.pick(key, !isByFinger);
  if (move) play(move);
  else draw();
}

// With nothing pointed at, it shows the move that waits to be confirmed, or else the latest that was made.
function tell(preview = choices.picked.length ? choices.buttons()[0] : null) {
  part("preview").replaceChildren(...withRedSuits(preview?.words ?? state.told.at(-1) ?? ""));
  part("preview").classList.toggle("past", !preview);
  table.preview(preview?.parts);
}

// Attributes that make an element say what it does, to the pointer, the keyboard and a screen reader.
function telling(preview) {
  return {
    "aria-description": preview.words,
    onpointerenter: ({ pointerType }) => pointerType !== "touch" && tell(preview),
    onpointerleave: () => tell(),
    onfocus: ({ target }) => target.matches(":focus-visible") && tell(preview),
  };
}

const seated = () => ({ names: state.names, teams: state.teams, seat: state.seat, faulted: state.faulted });

function drawBoard() {
  const next = choices.nextKeys();
  const live = new Set([...choices.picked, ...next]);
  const ours = new Set(keysIn(state.areas[state.seat + 1] ?? []));
  // A finger can't hover, so where cards do different things each has its verb on it.
  const isMixed = verbsOf(choices.after(choices.picked).filter(({ clicks }) => clicks.length > choices.picked.length)).length > 1;
  function clickable(given, element, owner) {
    const key = String(given);
    // Another seat may hold a card with the same face as one of ours.
    const isTwin = ours.has(key) && owner !== state.seat && owner !== null;
    if (given == null || !live.has(key) || isTwin) return element;
    const verb = isMixed && next.includes(key) && verbsOf(choices.after([...choices.picked, key])).join(" or ");
    const pressed = String(choices.picked.includes(key));
    return el("button.pick", { type: "button", "aria-pressed": pressed, "data-verb": verb, onclick: () => pick(key), ...telling(choices.previewOf(key)) }, element);
  }
  table.show({ ...seated(), areas: state.areas, winners: state.winners, scores: state.seat_scores, next: state.legal.length ? state.seat : null, clickable });
}

function drawButtons() {
  const offered = choices.buttons();
  part("search").hidden = offered.length <= FEW_BUTTONS;
  const words = part("search").hidden ? [] : part("search").value.toLowerCase().split(" ");
  const fitting = offered.filter(({ move, label }) => words.every((word) => `${move} ${label}`.toLowerCase().includes(word)));
  // The shortest come first in a search, so that "1" is not lost among all that contain it.
  if (words.some(Boolean)) fitting.sort((one, other) => one.move.length - other.move.length);
  const buttons = fitting.slice(0, MOST_BUTTONS).map((choice) => el("button", { type: "button", onclick: () => play(choice.move), ...telling(choice) }, withSuitSigns(choice.label)));
  part("moves").replaceChildren(...buttons);
  part("cancel").hidden = !choices.picked.length;
  part("shown").hidden = buttons.length === offered.length;
  part("shown").textContent = `Showing ${buttons.length} of ${offered.length.toLocaleString("en")} moves. Type to find one.`;
}

function advice() {
  if (!choices.nextKeys().length) return choices.picked.length ? "Confirm the move." : "Choose a move.";
  if (choices.picked.length) return "Now choose its target.";
  const thing = ["square", "pile"].find((kind) => part("board").querySelector(`.pick .${kind}`)) ?? "card";
  const verbs = verbsOf(choices.all.filter(({ move, clicks }) => clicks.length && /^[a-z]+ /.test(move)));
  return `Choose a marked ${thing}${verbs.length ? ` to ${verbs.slice(0, MOST_EXAMPLES).join(" or ")}` : ""}.`;
}

// One example of each kind of move that is legal now.
function drawGuide() {
  const examples = verbsOf(choices.all).slice(0, MOST_EXAMPLES).map((verb) => choices.all.find((choice) => choice.verb === verb));
  part("examples").replaceChildren(...examples.map(({ words }) => el("li", {}, words)));
  part("examples").parentElement.hidden = !examples.length;
  part("hint").hidden = !state.hint || state.status !== "your turn";
}

function showHint() {
  const choice = choices.all.find(({ move }) => move === state.hint);
  if (!choice || skip) return;
  choices.picked = choice.clicks;
  draw();
  tell({ ...choice, words: `The house bot greedy would do this. ${choice.words}` });
}

function putDown() {
  if (skip) return skip();
  choices.picked = [];
  draw();
}

function draw() {
  const hadFocus = part("table").contains(document.activeElement) || document.activeElement === document.body;
  const isOurs = state.status === "your turn";
  if (state.areas) drawBoard();
  drawButtons();
  drawGuide();
  if (state.areas) tell();
  part("prompt").textContent = trouble || state.verdict || (isOurs ? `Your turn. ${advice()}` : "The bots are playing…");
  part("scores").replaceChildren(drawScores(state.side_scores));
  part("notices").replaceChildren(...drawNotices(state.notices));
  part("told").replaceChildren(...state.told.toReversed().map((text) => el("li", {}, withRedSuits(text))));
  part("after").hidden = state.status !== "over";
  part("leave").hidden = state.status === "over";
  if (state.status === "over") rememberGuided();
  if (hadFocus && isOurs) part("table").querySelector("button[aria-pressed=false], #moves button")?.focus({ preventScroll: true });
}

function moveFocus(by) {
  const buttons = [...part("table").querySelectorAll(".pick, #moves button")];
  buttons.at((buttons.indexOf(document.activeElement) + by) % buttons.length)?.focus();
}

// The guide is open until this browser has finished a game of this kind. A browser may refuse to store that.
const GUIDED = `guided ${state.game}`;
function rememberGuided() {
  try {
    localStorage.setItem(GUIDED, "yes");
  } catch {}
}
try {
  part("guide").open = !localStorage.getItem(GUIDED);
} catch {}

const keyHelp = listenForKeys([
  [["ArrowLeft", "ArrowRight"], "Go through your choices. Enter takes one", (key) => moveFocus(key === "ArrowLeft" ? -1 : 1)],
  [["Escape"], "Put down what you picked, or skip the bots' moves", putDown],
  [["H"], "A hint", showHint],
  [["F"], "Full screen", () => toggleFullScreen(part("table"))],
]);
part("tools").append(...keyHelp, iconButton("full", "Full screen (F)", () => toggleFullScreen(part("table"))));
part("board").addEventListener("pointerdown", ({ pointerType }) => (isByFinger = pointerType === "touch"));
part("search").addEventListener("input", drawButtons);
part("hint").addEventListener("click", showHint);
for (const id of ["skip", "cancel"]) part(id).addEventListener("click", putDown);
fillWindow(part("table"));
draw();
if (state.status === "waiting") waitForBots();
