import { drawTable } from "./boards.js";
import { dataIn, el } from "./dom.js";
import { Timeline } from "./timeline.js";

const STEP_MS = 900;
const replays = dataIn("replays");
const now = { timeline: null, frame: 0, seat: null, timer: null };

const button = (text, label, onclick) => el("button.quiet", { type: "button", "aria-label": label, title: label, onclick }, text);
const playButton = el("button.play", { type: "button", onclick: () => setPlaying(!now.timer) }, "Play");
const scrubber = el("input", { type: "range", min: 0, "aria-label": "Move", oninput: () => go(Number(scrubber.value)) });
const watcher = el("select", { id: "watcher", onchange: () => go(now.frame, watcher.value === "" ? null : Number(watcher.value)) });
const chooser = el("select", { id: "game", onchange: () => open(Number(chooser.value), 0) });
const [counter, board, remarks, rotations] = [el("a.counter", { title: "Link to this move" }), el(""), el(".remarks"), el("p.rotations")];
const story = el("p.story", { "aria-live": "polite" });

function open(index, frame, seat = now.seat) {
  const replay = replays[index];
  now.timeline = new Timeline(replay);
  chooser.value = index;
  scrubber.max = now.timeline.last;
  const seats = replay.names.map((name, each) => el("option", { value: each }, `what ${name} saw`));
  watcher.replaceChildren(el("option", { value: "" }, "everything"), ...seats);
  const twins = (replay.rotations ?? replays).filter((other) => other.deal === replay.deal && other.number !== replay.number);
  const links = twins.map((other) => el("a", { href: other.url ?? `#game=${other.number}` }, other.names.join(" · ")));
  rotations.replaceChildren(...(links.length ? ["The same deal with the seats changed:", ...links] : []));
  go(frame, seat < replay.names.length ? seat : null);
}

function go(frame, seat = now.seat) {
  const { timeline } = now;
  frame = Math.max(0, Math.min(frame, timeline.last));
  while (!timeline.isSeen(frame, seat)) frame--;
  Object.assign(now, { frame, seat });
  if (frame === timeline.last) setPlaying(false);
  draw();
}

function step(by) {
  let frame = now.frame + by;
  while (frame > 0 && frame < now.timeline.last && !now.timeline.isSeen(frame, now.seat)) frame += Math.sign(by);
  go(frame);
}

function setPlaying(isPlaying) {
  clearInterval(now.timer);
  if (isPlaying && now.frame === now.timeline.last) go(0);
  now.timer = isPlaying ? setInterval(() => step(1), STEP_MS) : null;
  playButton.textContent = isPlaying ? "Pause" : "Play";
}

function draw() {
  const { timeline, frame, seat } = now;
  const { replay } = timeline;
  const moment = replay.frames[frame];
  const isOver = frame === timeline.last;
  const isHeard = seat === null || moment.event !== null || moment.seat === seat;
  // Who is asked next can be a secret too.
  const next = !isOver && timeline.isSeen(frame + 1, seat) ? moment.next : null;
  const faulted = replay.faults.filter((fault) => Math.min(fault.at + 1, timeline.last) <= frame).map((fault) => fault.seat);
  const table = { names: replay.names, seat, next, faulted, event: moment.event, winners: isOver ? replay.winners : null };
  board.replaceChildren(drawTable(replay.game, timeline.viewsAt(frame)[seat === null ? 0 : seat + 1], table));
  story.replaceChildren(isHeard ? moment.text : "", isOver ? el("strong", {}, ` ${replay.verdict}`) : "");

  const remark = (kind, title, text) => el(`.remark.${kind}`, {}, el("strong", {}, title), text && el("pre", { tabindex: 0 }, text));
  remarks.replaceChildren(
    ...timeline.beside(frame, replay.faults).map((fault) => remark("bad", `${replay.names[fault.seat]} faulted here: ${fault.kind}`, fault.detail)),
    ...timeline.beside(frame, replay.notes).map((note) => remark("note", `Note from ${replay.names[note.seat]}`, note.text)),
    ...timeline.beside(frame, replay.logs).map((log) => remark("log", `Log of ${replay.names[log.seat]}`, log.text)),
  );

  scrubber.value = frame;
  watcher.value = seat ?? "";
  const place = [replays.length > 1 && `game=${replay.number}`, `move=${frame}`, seat !== null && `seat=${seat}`];
  counter.href = `#${place.filter(Boolean).join("&")}`;
  counter.textContent = `Move ${frame} of ${timeline.last}`;
  // Browsers limit how often the address may change, and a scrub is far quicker.
  clearTimeout(now.addressTimer);
  now.addressTimer = setTimeout(() => history.replaceState(null, "", counter.href), 150);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d+$/.test(asked.get(name)) ? Number(asked.get(name)) : null);
  const index = replays.findIndex((replay) => replay.number === number("game"));
  open(Math.max(0, index), number("move") ?? 0, number("seat"));
}

const KEYS = {
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  PageUp: () => step(-10),
  PageDown: () => step(10),
  Home: () => go(0),
  End: () => go(Infinity),
  " ": () => setPlaying(!now.timer),
};
addEventListener("keydown", (event) => {
  const isTaken = event.target.matches("select, pre") || (event.key === " " && event.target.matches("button"));
  if (KEYS[event.key] && !isTaken && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("hashchange", followAddress);

chooser.append(...replays.map((replay, index) => el("option", { value: index }, `${replay.number}: ${replay.verdict}`)));
document.getElementById("viewer").append(
  el(
    ".controls",
    {},
    el(
      ".buttons",
      {},
      button("«", "First move (Home)", KEYS.Home),
      button("‹", "Previous move (←)", KEYS.ArrowLeft),
      playButton,
      button("›", "Next move (→)", KEYS.ArrowRight),
      button("»", "Last move (End)", KEYS.End),
    ),
    scrubber,
    counter,
    el("label", { for: "watcher" }, "Show", watcher),
    replays.length > 1 && el("label", { for: "game" }, "Game", chooser),
  ),
  el(".stage", {}, board, el(".aside", {}, story, remarks, rotations)),
);
followAddress();
