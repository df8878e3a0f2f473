// A Referee bot. Start from choose(), at the end. referee.js says what a turn holds.
const { run } = require("./referee.js");

function pileSize(turn, seat, number) {
  return turn.view.seats[seat].front.find((pile) => pile.pile === number).cards.length;
}

// How good a move such as "attack 0 1 3 7+5" looks.
function advantage(turn, move) {
  const [pile, enemy, target] = move.split(" ").slice(1).map(Number);
  const toSpare = pileSize(turn, turn.seat, pile) - pileSize(turn, enemy, target);
  return toSpare + (move.includes("+") ? 1 : 0);
}

// Battle: attack where we have the most cards to spare, and add two together if we may.
function bestAttack(turn) {
  const attacks = turn.legal.filter((move) => move.startsWith("attack"));
  return attacks.sort((a, b) => advantage(turn, b) - advantage(turn, a))[0];
}

// Durak: play the weakest card that we may. The hand is listed weakest first.
function weakestCard(turn) {
  for (const card of turn.view.hand) {
    for (const move of turn.legal) {
      if (move.endsWith(card)) return move; // such as "beat 9S"
    }
  }
}

// Return one of turn.legal. What you print with console.error goes to your log.
function choose(turn) {
  let move;
  if (turn.game === "battle") move = bestAttack(turn);
  if (turn.game === "durak") move = weakestCard(turn);
  return move || turn.legal[Math.floor(turn.random() * turn.legal.length)];
}

run(choose);
