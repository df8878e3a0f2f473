// Keeps the command under a replay on the visitor's own seat, and on the move that they are looking at.
import { dataIn } from "../viewer/dom.js";
import { followMoves } from "../viewer/viewer.js";

const section = document.getElementById("debug");
const [{ frames, faults, names, own_seats: ownSeats }] = dataIn("replays");

// The seat's next move, or else its last. Nothing was sent to it after a fault.
function moveToStopAt(frame, seat) {
  const next = frames.findIndex((each, at) => at > frame && each.seat === seat);
  const move = next > 0 ? next : frames.findLastIndex((each) => each.seat === seat);
  return Math.min(move > 0 ? move : Infinity, ...faults.filter((fault) => fault.seat === seat).map(({ at }) => at + 1));
}

followMoves((frame, watched) => {
  const seat = ownSeats.length && !ownSeats.includes(watched) ? ownSeats[0] : (watched ?? 0);
  const move = frame ? moveToStopAt(frame, seat) : Infinity;
  const stops = Number.isFinite(move);
  section.querySelector("code").textContent = `${section.dataset.command} --seat ${seat}${stops ? ` --move ${move}` : ""}`;
  section.querySelector("p").textContent = `This sends your bot what ${names[seat]} was sent, ${stops ? `up to move ${move}` : "through the whole game"}.`;
});
