// The turn at the top of a rules page: a table, and its moves to click through. It plays once by itself.
import { dataIn, prefersStillness } from "../viewer/dom.js";
import { Table } from "../viewer/table.js";

const READING_MS = 1700;
const { scenes, ...seated } = dataIn("turn");
const table = new Table(document.querySelector(".example-turn .table-box"), { narrowest: 24 });
const buttons = [...document.querySelectorAll(".example-turn button")];
let timer = null;

function show(at, goesOn) {
  clearTimeout(timer);
  buttons.forEach((button, place) => button.setAttribute("aria-pressed", place === at));
  if (at) table.show({ ...seated, ...scenes[at - 1] });
  const moving = table.show({ ...seated, ...scenes[at], next: scenes[at].mover }, at ? "move" : null);
  if (goesOn && at + 1 < scenes.length) timer = setTimeout(() => show(at + 1, true), moving + READING_MS);
}

buttons.forEach((button, at) => button.addEventListener("click", () => show(at, false)));
table.expect(scenes.map((scene) => ({ ...seated, ...scene })));
show(prefersStillness() ? 1 : 0, !prefersStillness());
