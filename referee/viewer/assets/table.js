// Draws a whole table. Its areas are the parts in the middle, and then those in front of each seat.
import { el } from "./dom.js";
import { drawPart } from "./parts.js";

const TEAM_COLOURS = 4;

function seatBadges(table, seat) {
  const team = table.teams.findIndex((each) => each.includes(seat));
  const isPartner = seat !== table.seat && table.teams[team]?.includes(table.seat);
  return [
    team >= 0 && el(`span.badge.team-${team % TEAM_COLOURS}`, {}, `team ${team + 1}${isPartner ? ", partner" : ""}`),
    table.faulted.includes(seat) && el("span.badge.bad", {}, "faulted"),
    table.scores?.[seat] && el("span.badge.final-score", {}, table.scores[seat]),
    table.winners?.includes(seat) && el("span.badge.gold", {}, "wins"),
  ];
}

// The other seats in the order of play, then the middle, then the watcher's own seat.
export function drawTable([middle, ...seats], table) {
  const { names, clickable = (key, element) => element } = table;
  const drawn = (parts, owner) => parts.map((part) => drawPart(part, { names, clickable: (key, element) => clickable(key, element, owner) }));

  function drawSeat(seat) {
    const parts = seats[seat] ?? [];
    const counters = drawn(parts.filter((part) => part.kind === "counter"), seat);
    return el(
      `.seat.${seat === table.next ? "to-move" : ""}.${seat === table.seat ? "own" : ""}`,
      {},
      el(".seat-name", {}, el("strong", {}, names[seat]), counters, seatBadges(table, seat)),
      drawn(parts.filter((part) => part.kind !== "counter"), seat),
    );
  }

  const near = table.seat ?? 0;
  const others = names.slice(1).map((_, step) => (near + step + 1) % names.length);
  return el(
    `.felt.${names.length > 2 ? "crowded" : ""}`,
    {},
    el(".seats", {}, others.map(drawSeat)),
    el(".middle", {}, drawn(middle, null)),
    el(".seats", {}, drawSeat(near)),
  );
}

export function drawScores(sides) {
  return sides.length ? el("dl.scores", {}, sides.map(([name, score]) => [el("dt", {}, name), el("dd", {}, score)])) : "";
}

export function drawNotices(notices) {
  return notices.map((text) => el("p.remark.warn", {}, text));
}
