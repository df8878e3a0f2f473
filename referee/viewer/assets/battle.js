import { around, card, seatPanel, spot } from "./cards.js";
import { el } from "./dom.js";

export const battle = {
  clicks(move, seat) {
    const [verb, pile, second, third] = move.split(" ");
    if (verb === "attack") return [`${seat}:${pile}`, `${second}:${third}`];
    if (verb === "reinforce") return [`${seat}:${pile}`, `${seat}:${second}`];
    return verb === "deploy" ? [`${seat}:${pile}`] : [];
  },

  label: (move) =>
    move.startsWith("attack") ? `Attack${move.includes("+") ? `, adding ${move.split(" ")[4]}` : " card for card"}` : null,

  draw(view, table) {
    function drawRow(seat, row) {
      const piles = view.seats[seat][row].map(({ pile, cards }) => {
        const drawn = el("span.pile", {}, el("span.pile-cards", {}, cards.map((value) => card(value))), el("span.caption", {}, `pile ${pile}`));
        return table.clickable(`${seat}:${pile}`, drawn);
      });
      return piles.length > 0 && el(`.row.${row}`, {}, el(".caption.row-name", {}, row), el(".piles", {}, piles));
    }

    function drawSeat(seat) {
      const rows = (seat === (table.seat ?? 0) ? ["front", "base"] : ["base", "front"]).map((row) => drawRow(seat, row));
      const attacks = `${view.attacks_left} attack${view.attacks_left === 1 ? "" : "s"} left`;
      const badges = [seat === view.active && !table.winners && attacks, !rows.some(Boolean) && "out"];
      return seatPanel(table, seat, badges, rows);
    }

    function drawSide(side, seat) {
      const lost = [...table.event.lost[side]];
      const fell = (value) => lost.includes(value) && lost.splice(lost.indexOf(value), 1);
      return spot(table.names[seat], table.event.cards[side].map((value) => card(value, fell(value) ? "lost" : "")));
    }

    const fight = table.event?.lost
      ? [drawSide(0, table.event.seat), el(".caption", {}, "attacks"), drawSide(1, Number(table.event.move.split(" ")[2]))]
      : el(".caption", {}, `${view.removed.length} cards lost so far`);
    return around(table, drawSeat, el(".middle", {}, el(".battlefield", {}, fight)));
  },
};
