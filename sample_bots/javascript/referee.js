// Talks to the referee, one JSON message a line. You need not change this file.
const readline = require("node:readline");

/**
 * One decision.
 * @typedef {object} Turn
 * @property {string} game such as "battle"
 * @property {object} options the game's options
 * @property {object} parameters those from the command line: turn.parameters.depth ?? 3
 * @property {number} seat yours, from 0
 * @property {number} players
 * @property {number[][]} teams the seats that win or lose together
 * @property {object} view the position as you see it; the game's rules list its keys
 * @property {object[]} events what was announced since your last turn
 * @property {string[]} legal the moves to choose from
 * @property {{move_ms: number, reserve_ms: number}} clock this move's allowance, and the reserve
 * @property {() => number} random like Math.random, but seeded, so a match can be repeated
 * @property {string} [note] set it to see a short text beside this move in the replay
 */

function seededRandom(state) {
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/**
 * Plays until the match is over.
 * @param {(turn: Turn) => string | Promise<string>} choose
 */
async function run(choose) {
  let hello, seating;
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    if (message.type === "hello") {
      hello = message;
      console.log(JSON.stringify({ ready: true }));
    } else if (message.type === "start") {
      const { seat, players, seed } = message;
      const teams = message.teams || Array.from({ length: players }, (_, alone) => [alone]);
      const random = seededRandom(seed);
      const { game, options, parameters = {} } = hello;
      seating = { game, options, parameters, seat, players, teams, random };
    } else if (message.type === "turn") {
      const { view, events, legal, clock } = message;
      const turn = { ...seating, view, events, legal, clock };
      console.log(JSON.stringify({ move: await choose(turn), note: turn.note }));
    }
  }
}

module.exports = { run };
