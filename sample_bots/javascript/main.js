// A Referee bot that plays any game at random. Start from choose().
const readline = require("node:readline");

// Math.random can't be seeded, and a seeded bot's games can be repeated.
let state = 0;
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

// turn.view is the position; the game's page lists its keys.
function choose(turn) {
  return turn.legal[Math.floor(random() * turn.legal.length)];
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log(JSON.stringify({ ready: true }));
  else if (message.type === "start") state = message.seed;
  else if (message.type === "turn") console.log(JSON.stringify({ move: choose(message) }));
});
