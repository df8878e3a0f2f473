// A scene is drawn as it ends up. These hold parts of it back, so with no motion it is simply there.
// Times are in milliseconds from the start of the scene.
import { el } from "../../viewer/dom.js";

const SETTLE = "cubic-bezier(.2, .8, .2, 1)";
const BOUNCE = "cubic-bezier(.3, 1.5, .5, 1)";
const CONFETTI = 70;

export function from(element, styles, at, duration = 500, easing = SETTLE) {
  element?.animate([{ ...styles, offset: 0 }], { delay: at, duration, easing, fill: "backwards" });
}

export const rise = (element, at) => from(element, { opacity: 0, translate: "0 1.2rem" }, at);

export const pop = (element, at) => from(element, { opacity: 0, scale: 0.3 }, at, 550, BOUNCE);

export function shine(scene, at) {
  const timing = { pseudoElement: "::before", delay: at, duration: 2500, easing: SETTLE, fill: "backwards", id: "decoration" };
  scene.querySelector(".cup-shining").animate([{ opacity: 0, scale: 0.2, rotate: "-60deg", offset: 0 }], timing);
}

// The card lies face down and trembles more and more, until it is turned over at `at`.
export function turnOver(card, at) {
  const trembling = Array.from({ length: Math.ceil(at / 90) + 1 }, (_, beat) => {
    const strength = ((beat * 90) / at) ** 2;
    return { transform: `rotateY(180deg) rotate(${(beat % 2 ? 2.5 : -2.5) * strength}deg) scale(${1 - 0.08 * strength})` };
  });
  card.animate(trembling, at);
  card.animate({ transform: [trembling.at(-1).transform, "rotateY(0) rotate(0) scale(1)"] }, { delay: at, duration: 650, easing: BOUNCE });
}

// Calls `show` with a share that grows from 0 to 1.
export function count(element, show, at, duration) {
  const clock = element.animate(null, { delay: at, duration, easing: "cubic-bezier(.25, .4, .6, .9)", fill: "both" });
  const tick = () => {
    show(clock.effect.getComputedTiming().progress ?? 1);
    if (element.isConnected && clock.playState !== "finished") requestAnimationFrame(tick);
  };
  tick();
}

export function confetti(scene, at) {
  const between = (low, high) => low + Math.random() * (high - low);
  const pieces = Array.from({ length: CONFETTI }, (_, number) => el("i", {}, `${"♠♥♣♦"[number % 4]}\uFE0E`));
  scene.append(el(".cup-confetti", { "aria-hidden": "true" }, pieces));
  for (const piece of pieces) {
    Object.assign(piece.style, { left: `${between(0, 100)}%`, fontSize: `${between(1, 2.4)}rem` });
    const landed = `translate(${between(-12, 12)}vw, 115vh) rotate3d(1, ${between(-1, 1)}, 1, ${between(1, 3)}turn)`;
    const timing = { delay: at + between(0, 2500), duration: between(2800, 5000), easing: "cubic-bezier(.3, .1, .8, .8)", id: "decoration" };
    piece.animate({ transform: ["none", landed] }, timing);
  }
}

export function isRevealing(scene) {
  return scene.getAnimations({ subtree: true }).some((each) => each.playState === "running" && each.id !== "decoration" && !(each instanceof CSSAnimation));
}
