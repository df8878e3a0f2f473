// What several scenes draw. templates/evening/result.html draws some of it too, for the same styles.
import { el } from "../../viewer/dom.js";

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ENDINGS = { one: "st", two: "nd", few: "rd", other: "th" };
const SMALLEST_PERCENT = 30;
const SMALLEST_PERCENT_IN_A_ROW = 70;

export const ordinal = (place) => `${place}${ENDINGS[ORDINALS.select(place)]}`;

export const figure = (number, places = 2) => (Number(number.toFixed(places)) || 0).toLocaleString("en").replace("-", "−");

export const face = (bot) => el("img.cup-face", { src: bot.avatar, alt: "" });

// The outer element sets the size and the room. `fitText` shrinks the inner one to suit.
export const fitted = (spec, text) => el(`${spec}.cup-fitted`, {}, el("bdi", {}, text));

// A sentence runs from left to right, even if it begins with an Arabic name.
export const sentence = (spec, text) => el(`${spec}.cup-fitted`, {}, el("bdi", { dir: "ltr" }, text));

export const botName = (bot) => fitted("span.cup-name", bot.name);

export const ownerName = (bot) => fitted("span.cup-owner", [bot.is_disqualified && "disqualified", bot.owner].filter(Boolean).join(" · "));

// A playing card with the bot's face, and a place or a seed in its corners.
export function botCard(bot, index) {
  return el(".cup-card", { "aria-hidden": "true" }, el(".cup-card-front", {}, el("b", {}, index), face(bot), el("b", {}, index)), el(".cup-card-back", {}, el("b", {}, "?")));
}

export const trophy = () => el(".cup-trophy");

export function watchLink(tie) {
  return tie.game_url && el("a.cup-watch", { href: `${tie.game_url}/watch`, "aria-label": `Watch the best game: ${tie.name}` }, "Watch the best game");
}

// A name in a row of a list soon stops shrinking, and ends in "…". A large one may break anywhere.
export function fitText(scene) {
  const boxes = [...scene.querySelectorAll(".cup-fitted:not(.cup-row .cup-owner)")];
  const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.firstChild.scrollWidth > box.firstChild.clientWidth;
  const resize = (box, percent) => {
    box.firstChild.style.fontSize = `${percent}%`;
    box.classList.toggle("cup-squeezed", percent < SMALLEST_PERCENT_IN_A_ROW);
  };
  for (const box of boxes) resize(box, 100);
  for (let percent = 90; percent >= SMALLEST_PERCENT; percent -= 10) {
    const mayShrink = (box) => percent >= SMALLEST_PERCENT_IN_A_ROW || !box.closest(".cup-row");
    for (const box of boxes.filter(mayShrink).filter(overflows)) resize(box, percent);
  }
}
