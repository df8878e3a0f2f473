// A browser may know a zone that the list lacks, and then the list's own choice stays.
const zones = document.querySelector("[data-takes-browser-zone] #time_zone");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some(({ value }) => value === here)) zones.value = here;

// Each game's fields are kept, so going back to a game brings back what was typed for it.
const games = document.getElementById("game");
const shown = () => document.getElementById("game-options");
const fieldsOf = new Map([[games.form.elements.options_of.value, shown()]]);

async function showOptions() {
  const game = games.value;
  if (!fieldsOf.has(game)) {
    const answer = await fetch(`${shown().dataset.from}?${new URLSearchParams({ game })}`);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fields = page.getElementById("game-options");
    if (!fields) return;
    fieldsOf.set(game, fields);
  }
  if (game === games.value && fieldsOf.get(game) !== shown()) shown().replaceWith(fieldsOf.get(game));
}
games.addEventListener("change", showOptions);
addEventListener("pageshow", showOptions); // "Back" may restore another game in the list
