// Buttons with pictures, keys with their help, and filling the window: what the viewer and live play share.
import { el, shape } from "./dom.js";

const ICONS = {
  first: "M6 5v14M18 5l-8 7 8 7",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  last: "M18 5v14M6 5l8 7-8 7",
  play: "M8 5v14l11-7z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  full: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  keys: "M3 6h18v12H3zM7 10h.1M11 10h.1M15 10h.1M18 10h.1M8 14h8",
};
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", " ": "Space", Escape: "Esc", PageUp: "Page Up", PageDown: "Page Down" };
const UNSHIFTED = { "=": "+" };

export const icon = (name) => shape("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, shape("path", { d: ICONS[name] }));
export const iconButton = (name, label, onclick) => el("button.icon-button", { type: "button", "aria-label": label, title: label, onclick }, icon(name));

function isMeantForTarget({ target, key }) {
  if (target.matches("select, textarea, input:not([type=range])") || target.closest("dialog")) return true;
  if (key === " ") return target.matches("button, summary");
  const scrolls = target.scrollWidth > target.clientWidth || target.scrollHeight > target.clientHeight;
  return key.length > 1 && scrolls && target.matches("pre, .board, .listed");
}

// Each shortcut is [keys, what they do, action(key)]. Returns a button that lists them, with its dialog.
export function listenForKeys(shortcuts) {
  const all = [...shortcuts, [["?"], "This list", () => help.showModal()]];
  const rows = all.map(([keys, words]) => [el("dt", {}, keys.map((key) => el("kbd", {}, KEY_NAMES[key] ?? key))), el("dd", {}, words)]);
  const close = el("button.quiet", { type: "button", onclick: () => help.close() }, "Close");
  const help = el("dialog.key-help", { "aria-label": "Keys" }, el("h2", {}, "Keys"), el("dl", {}, rows), close);
  addEventListener("keydown", (event) => {
    const key = UNSHIFTED[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
    const [, , action] = all.find(([keys]) => keys.includes(key)) ?? [];
    if (!action || isMeantForTarget(event) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action(key);
  });
  return [iconButton("keys", "Keys (?)", () => help.showModal()), help];
}

// A list keeps the keys for itself while it has the focus, which nobody wants who chose with a mouse.
export function giveKeysBack(select) {
  let isByPointer = false;
  select.addEventListener("pointerdown", () => (isByPointer = true));
  select.addEventListener("keydown", () => (isByPointer = false));
  select.addEventListener("change", () => isByPointer && select.blur());
}

// Some phones have no full screen for a page, and there it only covers the window.
export function toggleFullScreen(element) {
  if (!document.fullscreenEnabled) element.classList.toggle("full-screen");
  else if (document.fullscreenElement) document.exitFullscreen();
  else element.requestFullscreen();
}

// Makes the element reach the bottom of the window, whatever stands above it.
export function fillWindow(element) {
  const measure = () => document.fullscreenElement || element.style.setProperty("--above", `${Math.ceil(element.getBoundingClientRect().top + scrollY)}px`);
  addEventListener("resize", measure);
  element.addEventListener("fullscreenchange", () => element.classList.toggle("full-screen", document.fullscreenElement === element));
  measure();
}
