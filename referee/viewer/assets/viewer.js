// The replay page: one game or two side by side, with the controls, the chart and the list of moves.
import { ChanceChart, drawAdvice, momentsOf } from "./chances.js";
import { fillWindow, giveKeysBack, icon, iconButton, listenForKeys, toggleFullScreen } from "./controls.js";
import { dataIn, el } from "./dom.js";
import { drawMoments, drawParting, MoveList } from "./move-list.js";
import { drawNotices, drawPlainGame, drawRemarks, drawScores } from "./remarks.js";
import { ReplayScreen } from "./screen.js";

const SPEEDS = [0.5, 1, 2, 4, 8];
const replays = dataIn("replays");
// `screens` has the game, and then any that is beside it. It is empty if the game can't be replayed.
const now = { replay: null, screens: [], frame: 0, seat: null, timer: null, onMove: () => {} };

const option = (value, text) => el("option", { value }, text);
const chosen = (select) => (select.value === "" ? null : Number(select.value));
const playButton = el("button.icon-button.play", { type: "button", onclick: () => setPlaying(!now.timer) });
const scrubber = el("input.scrubber", { type: "range", min: 0, "aria-label": "Move", oninput: () => go(Number(scrubber.value)) });
const pace = el("select", { "aria-label": "Speed" }, SPEEDS.map((speed) => el("option", { value: speed, selected: speed === 1 }, `${speed}×`)));
const watcher = el("select", { id: "watcher", onchange: () => watchAs(chosen(watcher)) });
const beside = el("select", { id: "beside", onchange: () => putBeside(chosen(beside)) });
const chooser = el("select", { id: "game", onchange: () => open(replays[chosen(chooser)]) }, replays.map((replay, index) => option(index, `${replay.number}: ${replay.verdict}`)));
const counter = el("a.counter", { title: "Link to this move" });
const flash = el("span.flash", { role: "status" });
const notices = el("");
const screens = el(".screens");
const chances = el("");
const aim = el("p.aim");
const moments = el(".moments");
const moves = el(".moves");
const remarks = el(".remarks");
const rotations = el("p.rotations");
const plainGame = el("");
const choice = (label, select) => el(".choice", {}, el("label", { for: select.id }, label), select);

const lastFrame = () => Math.max(...now.screens.map(({ timeline }) => timeline.last));
const isSeen = (frame) => now.screens.some(({ timeline }) => frame <= timeline.last && timeline.isSeen(frame, now.seat));
const twins = () => (now.replay.rotations ?? replays).filter((other) => other.deal === now.replay.deal && other.number !== now.replay.number && (other.url || other.frames));

function open(replay, frame = replay.opens_at ?? 0, seat = now.seat) {
  setPlaying(false);
  Object.assign(now, { replay, frame, seat: seat < replay.names.length ? seat : null });
  chooser.value = replays.indexOf(replay);
  viewer.classList.toggle("no-table", !replay.frames);
  notices.replaceChildren(...drawNotices(replay.notices ?? []));
  plainGame.replaceChildren(replay.frames ? "" : drawPlainGame(replay));
  setScreens(replay.frames ? [new ReplayScreen(replay)] : []);
  if (!replay.frames) return setAddress(`#game=${replay.number}`);
  aim.textContent = replay.summary;
  watcher.replaceChildren(option("", "everything"), ...replay.names.map((name, each) => option(each, `what ${name} saw`)));
  beside.replaceChildren(option("", "nothing"), ...twins().map((twin) => option(twin.number, `the same deal: ${twin.names.join(" · ")}`)));
  beside.parentElement.hidden = !twins().length;
  const links = twins().map((twin) => el("a", { href: twin.url ?? `#game=${twin.number}` }, twin.number));
  rotations.replaceChildren(...(links.length ? ["The same deal with the seats changed is game", ...links] : []));
  drawReview();
  go(frame, frame === 0);
}

function setScreens(wanted) {
  for (const screen of now.screens) if (!wanted.includes(screen)) screen.table.destroy();
  now.screens = wanted;
  screens.replaceChildren(...wanted.map((screen) => screen.element));
  viewer.classList.toggle("two-screens", wanted.length > 1);
}

function drawReview() {
  now.chart = now.replay.review?.chances ? new ChanceChart(now.replay, go) : null;
  chances.replaceChildren(now.chart?.element ?? "");
  const other = now.screens[1]?.replay;
  moments.replaceChildren(el("", {}, other && drawParting(now.replay, other, linkTo), drawMoments(now.replay, linkTo)));
  now.moveList = new MoveList(now.screens[0], now.seat, linkTo);
  moves.replaceChildren(now.moveList.element);
}

// For a page that gets its game's review later.
export function showReview(review) {
  now.replay.review = review;
  setScreens([new ReplayScreen(now.replay), ...now.screens.slice(1)]);
  drawReview();
  go(now.frame);
}

// `listener` gets the frame and the seat whose view is shown, now and after each change.
export function followMoves(listener) {
  now.onMove = listener;
  listener(now.frame, now.seat);
}

function watchAs(seat) {
  now.seat = seat;
  drawReview();
  go(now.frame);
}

// On the site, the other game comes from its own page.
async function fetchReplay(url) {
  const answer = await fetch(url);
  return dataIn("replays", new DOMParser().parseFromString(await answer.text(), "text/html"))[0];
}

async function putBeside(number) {
  const twin = twins().find((other) => other.number === number);
  beside.value = twin?.number ?? "";
  const replay = twin?.url ? await fetchReplay(twin.url).catch(() => null) : twin;
  if (chosen(beside) !== (twin?.number ?? null)) return;
  if (twin && !replay?.frames) {
    beside.value = "";
    say("That game can't be loaded.");
  }
  // A bot keeps its colour when it changes seats.
  const colours = replay?.side_names.map((name) => now.replay.side_names.indexOf(name));
  const other = replay?.frames ? [new ReplayScreen(replay, colours.includes(-1) ? {} : { colours })] : [];
  setScreens([new ReplayScreen(now.replay), ...other]);
  drawReview();
  go(now.frame);
}

// Returns for how many milliseconds the new position should stay.
function go(wanted, isMoving = false) {
  let frame = Math.max(0, Math.min(wanted, lastFrame()));
  while (!isSeen(frame)) frame--;
  now.frame = frame;
  if (frame === lastFrame()) setPlaying(false);
  drawAroundTable();
  return Math.max(...now.screens.map((screen) => screen.show(frame, now.seat, isMoving ? chosen(pace) : 0)));
}

function step(by) {
  let frame = now.frame + by;
  while (frame > 0 && frame < lastFrame() && !isSeen(frame)) frame += Math.sign(by);
  return go(frame, by === 1);
}

function stepByHand(by) {
  setPlaying(false);
  step(by);
}

function playOn() {
  const wait = now.frame === lastFrame() ? go(0, true) : step(1);
  if (now.timer) now.timer = setTimeout(playOn, wait);
}

function setPlaying(isPlaying) {
  clearTimeout(now.timer);
  now.timer = isPlaying ? setTimeout(playOn) : null;
  playButton.title = playButton.ariaLabel = isPlaying ? "Pause (Space)" : "Play (Space)";
  playButton.replaceChildren(icon(isPlaying ? "pause" : "play"));
}

function drawAroundTable() {
  const { replay, seat } = now;
  const [{ timeline, story }] = now.screens;
  const frame = Math.min(now.frame, timeline.last);
  const isBeside = (entry, isFault) => timeline.frameOf(entry) === frame && (isFault || timeline.isHeard(frame, seat));
  remarks.replaceChildren(drawScores(frame === timeline.last ? replay.side_scores : []), ...drawRemarks(replay, isBeside), ...drawAdvice(replay, frame));
  // A screen reader can't keep up with a game that is played quickly.
  story.ariaLive = now.timer && chosen(pace) > 1 ? "off" : "polite";
  now.chart?.show(frame);
  now.moveList.show(frame);
  scrubber.max = lastFrame();
  scrubber.value = now.frame;
  scrubber.ariaValueText = `Move ${now.frame} of ${lastFrame()}`;
  scrubber.style.setProperty("--at", now.frame / (lastFrame() || 1));
  watcher.value = seat ?? "";
  counter.href = addressOf(now.frame);
  counter.textContent = scrubber.ariaValueText;
  setAddress(counter.href);
  now.onMove(frame, seat);
}

function addressOf(frame) {
  const other = now.screens[1]?.replay.number;
  const place = [replays.length > 1 && `game=${now.replay.number}`, `move=${frame}`, now.seat !== null && `seat=${now.seat}`, other && `beside=${other}`];
  return `#${place.filter(Boolean).join("&")}`;
}

function linkTo(frame) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setPlaying(false);
    go(frame, frame === now.frame + 1);
  }
  return { href: addressOf(frame), onclick };
}

// Browsers limit how often the address may change, and a scrub is far quicker.
function setAddress(address) {
  clearTimeout(now.addressTimer);
  now.addressTimer = setTimeout(() => history.replaceState(null, "", address), 150);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d+$/.test(asked.get(name)) ? Number(asked.get(name)) : null);
  open(replays.find((replay) => replay.number === number("game")) ?? replays[0], number("move") ?? undefined, number("seat"));
  if (now.screens.length && number("beside")) putBeside(number("beside"));
}

function say(words) {
  flash.textContent = words;
  setTimeout(() => (flash.textContent = ""), 2500);
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(counter.href);
    say("The link to this move is copied.");
  } catch {
    prompt("Copy this:", counter.href); // the clipboard needs HTTPS
  }
}

function turn(select, by, isRound = false) {
  const index = isRound ? (select.selectedIndex + by) % select.length : select.selectedIndex + by;
  if (!select.options[index]) return;
  select.selectedIndex = index;
  select.dispatchEvent(new Event("change"));
}

function goToMoment(isLater) {
  const frames = momentsOf(now.replay).map(({ move }) => move);
  go((isLater ? frames.find((frame) => frame > now.frame) : frames.findLast((frame) => frame < now.frame)) ?? now.frame);
}

function changeGame(by) {
  if (replays.length > 1) turn(chooser, by);
  else document.querySelector(`a[rel=${by > 0 ? "next" : "prev"}]`)?.click();
}

const withTable = ([keys, words, action]) => [keys, words, (key) => now.screens.length && action(key)];
const keyHelp = listenForKeys([
  ...[
    [[" "], "Play or pause", () => setPlaying(!now.timer)],
    [["ArrowLeft", "ArrowRight"], "One move back or on", (key) => stepByHand(key === "ArrowLeft" ? -1 : 1)],
    [["PageUp", "PageDown"], "Ten moves back or on", (key) => stepByHand(key === "PageUp" ? -10 : 10)],
    [["Home", "End"], "The deal, or the end", (key) => go(key === "Home" ? 0 : Infinity)],
    [["J", "K"], "The key moment before or after", (key) => goToMoment(key === "K")],
    [["-", "+"], "Slower or faster", (key) => turn(pace, key === "-" ? -1 : 1)],
    [["V"], "What the next seat saw", () => turn(watcher, 1, true)],
    [["S"], "The same deal side by side", () => turn(beside, 1, true)],
    [["L"], "Copy a link to this move", copyLink],
    [["F"], "Full screen", () => toggleFullScreen(viewer)],
  ].map(withTable),
  [["P", "N"], "The game before or after", (key) => changeGame(key === "P" ? -1 : 1)],
]);

const transport = el(
  ".transport",
  {},
  el(
    ".buttons",
    {},
    iconButton("first", "First move (Home)", () => go(0)),
    iconButton("previous", "Previous move (←)", () => stepByHand(-1)),
    playButton,
    iconButton("next", "Next move (→)", () => stepByHand(1)),
    iconButton("last", "Last move (End)", () => go(Infinity)),
  ),
  counter,
  flash,
  el(".buttons", {}, pace, iconButton("link", "Copy a link (L)", copyLink), keyHelp, iconButton("full", "Full screen (F)", () => toggleFullScreen(viewer))),
);
const viewer = el(
  ".viewer",
  {},
  el(".theatre", {}, notices, screens, chances, scrubber, transport),
  el(".sidebar", {}, aim, el(".view-choices", {}, replays.length > 1 && choice("Game", chooser), choice("Show", watcher), choice("Beside it", beside)), moments, moves, remarks, rotations),
);
document.getElementById("viewer").append(viewer, plainGame);
fillWindow(viewer);
viewer.querySelectorAll("select").forEach(giveKeysBack);
addEventListener("hashchange", () => {
  followAddress();
  viewer.scrollIntoView({ block: "nearest" });
});
followAddress();
