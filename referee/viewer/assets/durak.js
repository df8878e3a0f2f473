import { around, card, seatPanel, spot } from "./cards.js";
import { el } from "./dom.js";

export const durak = {
  clicks: (move) => move.split(" ").slice(1),

  draw(view, table) {
    const trump = view.trump_card[1];
    const sameColour = { C: "S", S: "C", D: "H", H: "D" }[trump];
    const show = (code) => card(code, code[1] === trump || code === `2${sameColour}` ? "trump" : "");

    function drawSeat(seat) {
      const faceUp = view.hands?.[seat] ?? (seat === table.seat ? view.hand : view.known[seat]);
      const faceDown = Array(view.hand_sizes[seat] - faceUp.length).fill(null);
      const cards = faceUp.map((code) => table.clickable(code, show(code)));
      const playing = !table.winners;
      const badges = [
        playing && seat === view.attacker && "attacker",
        playing && seat === view.defender && "defender",
      ];
      return seatPanel(table, seat, badges, el(".hand", {}, cards, faceDown.map(() => card(null))));
    }

    const pairs = view.table.map(([attack, cover]) => el(".pair", {}, show(attack), cover && show(cover)));
    const middle = el(
      ".middle",
      {},
      spot(
        view.stock ? `Stock: ${view.stock}` : "Trumps",
        view.stock > 1 && card(null),
        card(view.trump_card, view.stock ? "trump" : "gone"),
      ),
      el(".battlefield", {}, pairs.length ? pairs : el(".caption", {}, `Turn ${view.turn}`)),
      spot(`Discarded: ${view.discard.length}`, view.discard.length ? card(null) : el("span.card.empty")),
    );
    return around(table, drawSeat, middle);
  },
};
