// A spectator's page: the presenter's scene, and tabs to look back at what has been revealed.
import { dataIn } from "../../viewer/dom.js";
import { ask, sleep } from "./connection.js";
import { FollowedGame } from "./followed-game.js";
import { fitText } from "./parts.js";
import { draw as drawBracket } from "./scenes/bracket.js";
import { drawList } from "./scenes/standings.js";
import { Stage, wantsLessMotion } from "./stage.js";

const POLL_MS = 1500;
// About how long the projector keeps the hall waiting for these.
const SUSPENSE_MS = { standings: 2000, result: 3000 };

const part = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("[data-opens]")];
const stage = new Stage((scene) => new FollowedGame(scene));
let turn = null;

function open(wanted) {
  for (const tab of tabs) {
    tab.setAttribute("aria-pressed", tab === wanted);
    part(tab.dataset.opens).hidden = tab !== wanted;
  }
  fitText(document.body);
  scrollTo(0, 0);
}

function fillTab(id, content) {
  const tab = tabs.find((each) => each.dataset.opens === id);
  tab.disabled = !content;
  part(id).lastElementChild.replaceChildren(content || "");
  if (!content && !part(id).hidden) open(tabs[0]);
  fitText(part(id));
}

async function show(state) {
  const withSuspense = turn !== null && turn !== state.turn;
  turn = state.turn;
  // A phone that shows no suspense of its own must not be first with the news.
  if (withSuspense && (wantsLessMotion.matches || part("now").hidden)) await sleep(SUSPENSE_MS[state.kind] ?? 0);
  if (stage.show(state, { withSuspense })) {
    if (!part("now").hidden) scrollTo(0, 0);
    fillTab("standings", state.standings.length > 0 && drawList(state.standings));
    fillTab("bracket", state.bracket && drawBracket(state));
    part("result").hidden = !state.result_url;
    part("result").href = state.result_url ?? "";
  }
  if (state.game) await stage.game.catchUp(state.game);
}

for (const tab of tabs) tab.addEventListener("click", () => open(tab));

await show(dataIn("state"));
for (;;) {
  await sleep(POLL_MS);
  const state = !document.hidden && (await ask(document.body.dataset.stateUrl));
  if (state) await show(state);
}
