import { card } from "../viewer/cards.js";
import { keepFresh } from "./live.js";

for (const word of document.querySelectorAll("[data-card]")) {
  const [, code, lost] = word.textContent.match(/^([2-9TJQKA][CDHS]|[JQK]|\d+|\?)(x?)$/) ?? [];
  if (code) word.replaceWith(card(code === "?" ? null : Number(code) || code, lost && "lost"));
}

// On a phone the tabs scroll sideways, and the present one may be out of sight.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 2;
}

keepFresh();

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const text = target.dataset.copy || target.previousElementSibling.textContent;
  try {
    await navigator.clipboard.writeText(text);
    const label = target.textContent;
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = label), 1500);
  } catch {
    prompt("Copy this:", text); // the clipboard needs HTTPS
  }
});

if (navigator.userAgent.includes("Windows")) {
  for (const part of document.querySelectorAll("[data-for-windows]")) part.open = true;
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A server that refuses a large body cuts the connection, and a browser then shows no reason.
document.addEventListener("change", ({ target }) => {
  const most = target.dataset.mostBytes;
  if (!most) return;
  const isTooLarge = target.files[0]?.size > most;
  target.setCustomValidity(isTooLarge ? `The file is too large: the limit is ${most / 2 ** 20} MB.` : "");
  const { name } = target.form.elements;
  name.value ||= target.files[0]?.name.replace(/\..*/, "").slice(0, 40) ?? "";
});
