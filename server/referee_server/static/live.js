// Keeps a page up to date. While its part with the id "live" has `data-live`, the page is fetched again
// every so many seconds, and that part and any of the class "live-too" are brought into line with it.
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

// Elements are changed in place, so the focus, scrolling and open details stay as the reader left them.
function update(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  updateChildren(shown, fresh);
}

// Each fresh child takes the first shown one of its kind. One with an id, such as a bot's row, finds its own.
function updateChildren(shown, fresh) {
  const kindOf = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? node.classList?.[0] ?? ""}`;
  const unused = new Map();
  for (const node of shown.childNodes) {
    if (!unused.has(kindOf(node))) unused.set(kindOf(node), []);
    unused.get(kindOf(node)).push(node);
  }
  const wanted = [...fresh.childNodes].map((node) => {
    const twin = unused.get(kindOf(node))?.shift();
    if (twin) update(twin, node);
    return twin ?? node;
  });
  for (const node of [...unused.values()].flat()) node.remove();
  // Moving an element would take its focus and scrolling away, so text makes way for it instead.
  let next = shown.firstChild;
  for (const node of wanted) {
    while (node.nodeType === Node.ELEMENT_NODE && next?.nodeType === Node.TEXT_NODE) {
      const text = next;
      next = next.nextSibling;
      text.remove();
    }
    if (node === next) next = next.nextSibling;
    else shown.insertBefore(node, next);
  }
}

function show(page) {
  const focused = document.activeElement;
  const rows = [...document.querySelectorAll(".leaderboard tr[id]")];
  const tops = rows.map((row) => row.offsetTop);
  for (const part of document.querySelectorAll("#live, .live-too")) {
    const fresh = page.getElementById(part.id);
    if (fresh) update(part, fresh);
  }
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
  if (STILL.matches) return;
  const drops = rows.map((row, place) => tops[place] - row.offsetTop);
  rows.forEach((row, place) => {
    if (drops[place]) row.animate({ translate: [`0 ${drops[place]}px`, "0 0"] }, { duration: 700, easing: "ease-in-out" });
  });
}

// A button must not come to mean something else just as it is pressed, nor text change as it is selected.
function isInUse(live) {
  return live.querySelector("form :focus-visible, :active") || !getSelection().isCollapsed;
}

async function freshPage(stamp) {
  try {
    const answer = await fetch(location.href, { headers: stamp ? { "If-None-Match": `"${stamp}"` } : {} });
    return answer.ok ? new DOMParser().parseFromString(await answer.text(), "text/html") : null;
  } catch {
    return null; // the server may be starting again
  }
}

export async function keepFresh() {
  const live = document.getElementById("live");
  while (live?.dataset.live) {
    await new Promise((wake) => setTimeout(wake, live.dataset.live * 1000));
    if (document.hidden || isInUse(live)) continue;
    const page = await freshPage(live.dataset.stamp);
    if (page && !isInUse(live)) show(page);
  }
}
