// The podium, from third place to first.
import { el } from "../../../viewer/dom.js";
import { confetti, from, pop, rise, shine } from "../motion.js";
import { botName, face, ordinal, ownerName, trophy } from "../parts.js";

const PLACE_MS = 1300;

function drawPlace({ place, bot }) {
  const block = el(".cup-block", {}, el("b", {}, place), place === 1 && trophy());
  return el(place === 1 ? "li.cup-shining" : "li", { "data-place": place }, face(bot), botName(bot), ownerName(bot), block);
}

export const draw = (state) => el(".cup-finale", {}, el("ol.cup-podium", {}, state.podium.map(drawPlace)));

export function reveal(scene) {
  const places = [...scene.firstChild.children].reverse();
  places.forEach(({ children: [picture, name, owner, block] }, number) => {
    const at = number * PLACE_MS;
    from(block, { clipPath: "inset(100% 0 0)", translate: "0 1rem" }, at, 700);
    from(picture, { opacity: 0, translate: "0 -40vh" }, at + 500, 600, "cubic-bezier(.4, 1.35, .6, 1)");
    rise(name, at + 750);
    rise(owner, at + 850);
  });
  const end = (places.length - 1) * PLACE_MS + 800;
  pop(scene.querySelector(".cup-trophy"), end);
  shine(scene, end);
  confetti(scene, end);
}

export const inWords = (state) => state.podium.map(({ place, bot }) => `${ordinal(place)}: ${bot.name}.`).join(" ");
