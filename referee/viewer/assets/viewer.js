import { ChanceChart, drawAdvice } from "./chances.js";
import { dataIn, el } from "./dom.js";
import { drawPlainGame, drawRemarks } from "./moves.js";
import { drawNotices, drawScores, drawTable } from "./table.js";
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
const [notices, chances, plainGame] = [el(""), el(""), el("")];
const stage = el(".stage", {}, board, el(".aside", {}, story, remarks, rotations));
const stepControls = el(
  ".steps",
  {},
  el(
    ".buttons",
    {},
    button("«", "First move (Home)", () => go(0)),
    button("‹", "Previous move (←)", () => step(-1)),
    playButton,
    button("›", "Next move (→)", () => step(1)),
    button("»", "Last move (End)", () => go(Infinity)),
  ),
  scrubber,
  counter,
  el("label", { for: "watcher" }, "Show", watcher),
);

function open(index, frame, seat = now.seat) {
  const replay = replays[index];
  chooser.value = index;
  stage.hidden = stepControls.hidden = !replay.frames;
  notices.replaceChildren(...drawNotices(replay.notices ?? []));
  plainGame.replaceChildren(replay.frames ? "" : drawPlainGame(replay));
  now.timeline = replay.frames ? new Timeline(replay) : null;
  now.chart = replay.frames && replay.review?.chances ? new ChanceChart(replay, go) : null;
  chances.replaceChildren(now.chart?.element ?? "");
  if (!now.timeline) {
    setPlaying(false);
    setAddress(`#game=${replay.number}`);
    return;
  }
  scrubber.max = now.timeline.last;
  const seats = replay.names.map((name, each) => el("option", { value: each }, `what ${name} saw`));
  watcher.replaceChildren(el("option", { value: "" }, "everything"), ...seats);
  const twins = (replay.rotations ?? replays).filter((other) => other.deal === replay.deal && other.number !== replay.number);
  const links = twins.map((other) => el("a", { href: other.url ?? `#game=${other.number}` }, other.names.join(" · ")));
  rotations.replaceChildren(...(links.length ? ["The same deal with the seats changed:", ...links] : []));
  go(frame, seat < replay.names.length ? seat : null);
}

// For a page that gets its game's review later.
export function showReview(review) {
  replays[0].review = review;
  open(0, now.frame);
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
  const { names, teams } = replay;
  const isOver = frame === timeline.last;
  const isHeard = timeline.isHeard(frame, seat);
  // Who is asked next can be a secret too.
  const next = !isOver && timeline.isHeard(frame + 1, seat) ? replay.frames[frame + 1].seat : null;
  const faulted = replay.faults.filter((fault) => timeline.frameOf(fault) <= frame).map((fault) => fault.seat);
  const result = isOver ? { winners: replay.winners, scores: replay.seat_scores } : {};
  board.replaceChildren(drawTable(timeline.areasAt(frame, seat), { names, teams, seat, next, faulted, ...result }));
  const text = isHeard ? replay.frames[frame].text : `${names[seat]} was not told of this move.`;
  story.replaceChildren(text, isOver ? el("strong", {}, ` ${replay.verdict}`) : "");
  const isBeside = (entry, isFault) => timeline.frameOf(entry) === frame && (isHeard || isFault);
  remarks.replaceChildren(drawScores(isOver ? replay.side_scores : []), ...drawRemarks(replay, isBeside), ...drawAdvice(replay, frame));
  now.chart?.show(frame);

  scrubber.value = frame;
  watcher.value = seat ?? "";
  const place = [replays.length > 1 && `game=${replay.number}`, `move=${frame}`, seat !== null && `seat=${seat}`];
  counter.href = `#${place.filter(Boolean).join("&")}`;
  counter.textContent = `Move ${frame} of ${timeline.last}`;
  setAddress(counter.href);
}

// Browsers limit how often the address may change, and a scrub is far quicker.
function setAddress(address) {
  clearTimeout(now.addressTimer);
  now.addressTimer = setTimeout(() => history.replaceState(null, "", address), 150);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d+$/.test(asked.get(name)) ? Number(asked.get(name)) : null);
  const index = Math.max(0, replays.findIndex((replay) => replay.number === number("game")));
  open(index, number("move") ?? replays[index].opens_at ?? 0, number("seat"));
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
const scrollsSideways = (element) => element.closest(".felt") && element.scrollWidth > element.clientWidth;
addEventListener("keydown", (event) => {
  const isTaken = event.target.matches("select, pre") || scrollsSideways(event.target) || (event.key === " " && event.target.matches("button"));
  if (now.timeline && KEYS[event.key] && !isTaken && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("hashchange", () => {
  followAddress();
  controls.scrollIntoView({ block: "nearest" });
});

chooser.append(...replays.map((replay, index) => el("option", { value: index }, `${replay.number}: ${replay.verdict}`)));
const controls = el(".controls", {}, stepControls, replays.length > 1 && el("label", { for: "game" }, "Game", chooser));
document.getElementById("viewer").append(notices, controls, stage, chances, plainGame);
followAddress();
