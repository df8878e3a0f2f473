// The front page's game. When one ends, the next is fetched.
import { el } from "../viewer/dom.js";
import { showcase } from "../viewer/showcase.js";

const REST_MS = 5000;
const box = document.getElementById("featured");
const [table, players, title, link, button] = ["table", "players", "title", "link", "pause"].map((part) => box.querySelector(`.featured-${part}`));
let isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;
let game = null;
let hasEnded = false;
let turn = 0;
let rest = null;

function player({ name, avatar }) {
  const face = avatar ? Object.assign(new Image(28, 28), { src: avatar, alt: "", className: "avatar" }) : "";
  return el("span", {}, face, el("bdi", {}, name));
}

async function showNext() {
  const featured = await fetch(`${box.dataset.url}?turn=${turn++}`).then((answer) => answer.json()).catch(() => null);
  if (!featured) return onEnd();
  if (game && isPaused) return;
  game?.destroy();
  hasEnded = false;
  players.replaceChildren(...featured.players.map(player));
  title.textContent = featured.title;
  link.hidden = !featured.url;
  link.href = featured.url ?? "";
  button.hidden = false;
  game = showcase(table, featured.replay, { onEnd });
  if (isPaused || document.hidden) game.pause();
}

function onEnd() {
  hasEnded = true;
  playOrPause();
}

// Nothing is played or fetched for a page that nobody is looking at.
function playOrPause() {
  clearTimeout(rest);
  if (isPaused || document.hidden) game?.pause();
  else if (hasEnded) rest = setTimeout(showNext, REST_MS);
  else game?.play();
}

function nameButton() {
  button.textContent = isPaused ? "Play" : "Pause";
}

button.addEventListener("click", () => {
  isPaused = !isPaused;
  nameButton();
  playOrPause();
});
document.addEventListener("visibilitychange", playOrPause);
nameButton();
showNext();
