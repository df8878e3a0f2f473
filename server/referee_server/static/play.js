// A live game. The server sends one seat's view and its legal moves; this only draws and clicks.
import { boardFor, drawTable } from "../viewer/boards.js";
import { dataIn, el } from "../viewer/dom.js";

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
  draw();
  ask({ method: "POST", body });
}

// The legal moves that the clicks so far could lead to, each with all of its clicks.
function candidates() {
  const moves = state.legal.map((move) => ({ move, clicks: boardFor(state.game).clicks(move, state.seat) }));
  return moves.filter(({ clicks }) => picked.every((key, place) => clicks[place] === key));
}

function pick(key) {
  const isAgain = picked.includes(key);
  const goesOn = candidates().some(({ clicks }) => clicks[picked.length] === key);
  picked = isAgain ? picked.slice(0, picked.indexOf(key)) : goesOn ? [...picked, key] : [key];
  const left = candidates();
  if (!isAgain && left.length === 1 && left[0].clicks.length === picked.length) play(left[0].move);
  else draw();
}

function draw() {
  const board = boardFor(state.game);
  const left = candidates();
  const next = left.map(({ clicks }) => clicks[picked.length]);
  const live = new Set([...picked, ...next]);
  const hadFocus = part("table").contains(document.activeElement) || document.activeElement === document.body;

  const clickable = (key, element) =>
    live.has(key) ? el("button.pick", { type: "button", "aria-pressed": String(picked.includes(key)), onclick: () => pick(key) }, element) : element;
  const isOurs = state.status === "your turn";
  const table = { names: state.names, seat: state.seat, next: isOurs ? state.seat : null, event: state.event, winners: state.winners, clickable };
  part("board").replaceChildren(state.view ? drawTable(state.game, state.view, table) : el(".felt", {}, "Dealing…"));

  const label = (move) => board.label?.(move) ?? move[0].toUpperCase() + move.slice(1);
  const complete = left.filter(({ clicks }) => clicks.length === picked.length);
  part("moves").replaceChildren(...complete.map(({ move }) => el("button", { type: "button", onclick: () => play(move) }, label(move))));
  const advice = !next.some(Boolean) ? "Choose a move." : picked.length ? "Now click its target." : "Click a marked card.";
  part("prompt").textContent = trouble || state.verdict || (isOurs ? `Your turn. ${advice}` : "The bots are playing…");
  part("told").replaceChildren(...state.told.slice(-12).reverse().map((text) => el("li", {}, text)));
  part("after").hidden = state.status !== "over";
  part("leave").hidden = state.status === "over";
  if (hadFocus && isOurs) part("table").querySelector("button[aria-pressed=false], #moves button")?.focus({ preventScroll: true });
}

function update() {
  draw();
  if (state.status === "waiting") setTimeout(ask, trouble ? 2000 : 150);
}
update();
