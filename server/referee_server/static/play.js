// A live game. The server sends one seat's table and its legal moves; this only draws and clicks.
import { dataIn, el } from "../viewer/dom.js";
import { keysIn } from "../viewer/parts.js";
import { drawNotices, drawScores, drawTable } from "../viewer/table.js";

const FEW_BUTTONS = 16;
const MOST_BUTTONS = 200;
const part = (id) => document.getElementById(id);
const { url, csrf } = part("table").dataset;
let state = dataIn("state");
let picked = [];
let trouble = "";

async function ask(request) {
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
  update();
}

function play(move) {
  const body = new URLSearchParams({ csrf_token: csrf, turn: state.turn, move });
  [state, picked] = [{ ...state, status: "waiting", legal: [] }, []];
  part("search").value = "";
  draw();
  ask({ method: "POST", body });
}

// Each legal move with its label and its clicks. It has no clicks unless all are on the table.
function choices() {
  const onTable = new Set(keysIn(state.areas?.flat() ?? []));
  const all = state.legal.map((move, place) => {
    const [clicks, label] = state.gestures[place] ?? [[], move];
    return { move, label, clicks: clicks.every((key) => onTable.has(key)) ? clicks : [] };
  });
  // A move such as "skip" may name a card by accident. So it keeps its button, and leaves the card to "play skip".
  const isBare = ({ move, clicks }) => clicks.length === 1 && clicks[0] === move;
  const claimed = new Set(all.filter((choice) => !isBare(choice)).map(({ clicks }) => clicks[0]));
  return all.map((choice) => (isBare(choice) ? { ...choice, clicks: claimed.has(choice.move) ? [] : choice.clicks, hasButton: true } : choice));
}

// Those that the clicks so far could lead to.
function candidates() {
  return choices().filter(({ clicks }) => picked.every((key, place) => clicks[place] === key));
}

function pick(key) {
  const goesOn = candidates().some(({ clicks }) => clicks[picked.length] === key);
  picked = goesOn ? [...picked, key] : picked.slice(0, picked.indexOf(key));
  const left = candidates();
  if (goesOn && left.length === 1 && left[0].clicks.length === picked.length) play(left[0].move);
  else draw();
}

function drawBoard(next) {
  if (!state.areas) return el(".felt", {}, "Dealing…");
  const live = new Set([...picked, ...next]);
  const ours = new Set(keysIn(state.areas[state.seat + 1] ?? []));
  function clickable(given, element, owner) {
    const key = String(given);
    // Another seat may hold a card with the same face as one of ours.
    const isTwin = ours.has(key) && owner !== state.seat && owner !== null;
    if (given == null || !live.has(key) || isTwin) return element;
    return el("button.pick", { type: "button", "aria-pressed": String(picked.includes(key)), onclick: () => pick(key) }, element);
  }
  const { names, teams, seat, faulted, winners } = state;
  return drawTable(state.areas, { names, teams, seat, faulted, winners, scores: state.seat_scores, next: state.legal.length ? seat : null, clickable });
}

function drawButtons() {
  const offered = candidates().filter(({ clicks, hasButton }) => hasButton || clicks.length === picked.length);
  part("search").hidden = offered.length <= FEW_BUTTONS;
  const words = part("search").hidden ? [] : part("search").value.toLowerCase().split(" ");
  const fitting = offered.filter(({ move, label }) => words.every((word) => `${move} ${label}`.toLowerCase().includes(word)));
  // The shortest come first in a search, so that "1" is not lost among all that contain it.
  if (words.some(Boolean)) fitting.sort((one, other) => one.move.length - other.move.length);
  const buttons = fitting.slice(0, MOST_BUTTONS).map(({ move, label }) => el("button", { type: "button", onclick: () => play(move) }, label));
  part("moves").replaceChildren(...buttons);
  part("shown").hidden = buttons.length === offered.length;
  part("shown").textContent = `Showing ${buttons.length} of ${offered.length.toLocaleString("en")} moves. Type to find one.`;
}

function advice(next) {
  if (!next.length) return "Choose a move.";
  if (picked.length) return "Now click its target.";
  const thing = part("board").querySelector(".pick .square") ? "square" : "card";
  const [verb, ...others] = new Set(state.legal.map((move) => move.match(/^([a-z]+) \S+$/)?.[1]));
  return `Click a marked ${thing}${verb && !others.length ? ` to ${verb}` : ""}.`;
}

function draw() {
  const next = candidates().flatMap(({ clicks }) => clicks[picked.length] ?? []);
  const hadFocus = part("table").contains(document.activeElement) || document.activeElement === document.body;
  const isOurs = state.status === "your turn";
  part("board").replaceChildren(drawBoard(next));
  drawButtons();
  part("prompt").textContent = trouble || state.verdict || (isOurs ? `Your turn. ${advice(next)}` : "The bots are playing…");
  part("scores").replaceChildren(drawScores(state.side_scores));
  part("notices").replaceChildren(...drawNotices(state.notices));
  part("told").replaceChildren(...state.told.slice(-12).reverse().map((text) => el("li", {}, text)));
  part("after").hidden = state.status !== "over";
  part("leave").hidden = state.status === "over";
  if (hadFocus && isOurs) part("table").querySelector("button[aria-pressed=false], #moves button")?.focus({ preventScroll: true });
}

function update() {
  draw();
  if (state.status === "waiting") setTimeout(ask, trouble ? 2000 : 150);
}
part("search").addEventListener("input", drawButtons);
update();
