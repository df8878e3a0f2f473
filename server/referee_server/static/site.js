import { card } from "../viewer/cards.js";

for (const word of document.querySelectorAll("[data-card]")) {
  const [, code, lost] = word.textContent.match(/^([2-9TJQKA][CDHS]|[JQK]|\d+|\?)(x?)$/) ?? [];
  if (code) word.replaceWith(card(code === "?" ? null : Number(code) || code, lost && "lost"));
}

// While the part of the page with the id "live" says so, fetch it again every so many seconds.
async function keepFresh(shown = "") {
  const live = document.getElementById("live");
  if (!live?.dataset.live) return;
  await new Promise((wake) => setTimeout(wake, live.dataset.live * 1000));
  // Someone who is selecting text or using the keyboard in it should not lose their place.
  const isInUse = () => live.querySelector(":focus-visible, :active") || !getSelection().isCollapsed;
  if (!document.hidden && !isInUse()) {
    const text = await fetch(location.href).then((answer) => (answer.ok ? answer.text() : ""), () => "");
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("live");
    const html = fresh?.outerHTML.replace(/name="csrf_token" value=".*?"/g, "");
    if (fresh && html !== shown && !isInUse()) {
      live.replaceWith(fresh);
      shown = html;
    }
  }
  keepFresh(shown);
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
