// Puts the scene for each state of the evening on the page, for the projector and the phones alike.
import { isRevealing } from "./motion.js";
import { fitText } from "./parts.js";
import * as bracket from "./scenes/bracket.js";
import * as game from "./scenes/game.js";
import * as podium from "./scenes/podium.js";
import * as result from "./scenes/result.js";
import * as standings from "./scenes/standings.js";
import * as tie from "./scenes/tie.js";
import * as title from "./scenes/title.js";

const SCENES = { title, standings, bracket, tie, game, result, podium };
const HAVE_OWN_HEADING = ["title", "game"];
export const wantsLessMotion = matchMedia("(prefers-reduced-motion: reduce)");
const part = (id) => document.getElementById(id);

export class Stage {
  // `startGame(scene, state)` fills a game's table, and gives something with a `destroy` method.
  constructor(startGame) {
    this.startGame = startGame;
    addEventListener("resize", () => fitText(document.body));
  }

  // Says whether it drew a new scene. A game that only moves on is left playing.
  show(state, { withSuspense }) {
    const content = JSON.stringify({ ...state, game: null });
    if (content === this.content) return false;
    this.content = content;
    const { draw, reveal, inWords } = SCENES[state.kind];
    this.game?.destroy();
    this.scene = draw(state);
    document.body.dataset.scene = state.kind;
    part("heading").textContent = HAVE_OWN_HEADING.includes(state.kind) ? "" : state.heading;
    part("spoken").textContent = inWords(state);
    part("scene").replaceChildren(this.scene);
    fitText(this.scene);
    this.game = state.kind === "game" ? this.startGame(this.scene, state) : null;
    if (withSuspense && !wantsLessMotion.matches) reveal(this.scene, state);
    return true;
  }

  // A game's cards are nearly always moving, and that must not hold up a key.
  get isRevealing() {
    return !this.game && isRevealing(this.scene);
  }
}
