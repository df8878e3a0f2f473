// Asks for the game's review until a worker has made it, and hands it to the viewer.
import { showReview } from "../viewer/viewer.js";

const note = document.getElementById("review");
const WORDS = {
  waiting: "The chart of each side's chance of winning is coming. It waits for a free worker.",
  running: "The chart of each side's chance of winning is being worked out.",
  busy: note.dataset.busy,
};

function tell(text, isWorking) {
  note.hidden = false;
  note.classList.toggle("working", isWorking);
  if (note.textContent !== text) note.textContent = text;
}

// The first wait spares the workers the games that someone only leafs through.
for (let wait = 700; ; wait = Math.min(wait * 1.15, 15_000)) {
  await new Promise((wake) => setTimeout(wake, wait));
  if (document.hidden) continue;
  const answer = await fetch(note.dataset.url, { method: "POST" }).catch(() => null);
  if (!answer || answer.status >= 500) continue;
  if (!answer.ok || answer.redirected) break;
  const { state, error, review } = await answer.json();
  if (review) {
    showReview(review);
    break;
  }
  if (error) {
    note.after(Object.assign(document.createElement("p"), { className: "soft", textContent: `This game has no chart. ${error}` }));
    break;
  }
  tell(WORDS[state], state !== "busy");
}
note.remove();
