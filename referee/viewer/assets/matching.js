// Works out which card of one drawing became which card of the next. It sees only what was drawn, so a
// face-down card has no identity that could give it away: one back is as good as another.

// Where every card and heap is now, measured from the felt's corner.
export function survey(felt) {
  const corner = felt.getBoundingClientRect();
  function spotOf(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return { x: left + width / 2 - corner.left, y: top + height / 2 - corner.top, width: element.offsetWidth };
  }
  const all = (selector) => [...felt.querySelectorAll(selector)];
  const cards = all("[data-place]").map((element) => ({
    ...spotOf(element),
    element,
    face: element.dataset.face ?? null,
    place: element.dataset.place,
    seat: element.closest(".seat")?.dataset.seat ?? null,
    duel: element.closest(".duel"),
    isOnHeap: element.closest(".heap") !== null,
    isInTrick: element.closest(".trick") !== null,
  }));
  return {
    cards,
    heaps: all(".heap").map((heap) => ({ ...spotOf(heap.querySelector(".heap-cards > .card")), count: Number(heap.dataset.count) })),
    seats: new Map(all(".seat").map((seat) => [Number(seat.dataset.seat), spotOf(seat)])),
    centre: spotOf(felt.querySelector(".middle")),
    texts: all(".lines").map((lines) => lines.textContent),
    gauges: all(".gauge").map((gauge) => gauge.style.getPropertyValue("--full")),
  };
}

// Gives the pairs [old, new], the cards that only one drawing has, and any heap that shrank or grew.
export function matchCards(before, after) {
  const stock = after.heaps.find((heap, at) => heap.count < before.heaps[at]?.count);
  const discard = after.heaps.find((heap, at) => heap.count > before.heaps[at]?.count);
  // A fight shows copies of cards that lie elsewhere too, so those of the last one become nothing.
  const left = new Set(before.cards.filter((old) => !old.duel));
  const arrived = new Set(after.cards);
  const pairs = [];

  function pairUp(isSame) {
    for (const fresh of arrived) {
      for (const old of left) {
        if (!isSame(old, fresh)) continue;
        pairs.push([old, fresh]);
        left.delete(old);
        arrived.delete(fresh);
        break;
      }
    }
  }

  const turnsOver = (old, fresh) => old.face === null || fresh.face === null;
  const foughtFrom = new Set(after.cards.filter((each) => each.duel).map((each) => each.place));
  const isDrawn = (fresh) => stock && fresh.seat !== null;
  const isDiscarded = (old) => discard && old.seat === null;
  pairUp((old, fresh) => fresh.duel && old.place === fresh.place && old.face === fresh.face);
  pairUp((old, fresh) => fresh.duel && old.place === fresh.place && old.face === null);
  pairUp((old, fresh) => old.place === fresh.place && old.face === fresh.face);
  pairUp((old, fresh) => old.face !== null && old.face === fresh.face && old.seat === fresh.seat);
  pairUp((old, fresh) => old.face !== null && old.face === fresh.face && !foughtFrom.has(fresh.place));
  pairUp((old, fresh) => old.place === fresh.place && turnsOver(old, fresh));
  pairUp((old, fresh) => old.face === null && old.seat === fresh.seat);
  pairUp((old, fresh) => turnsOver(old, fresh) && !old.isInTrick && !isDrawn(fresh) && !isDiscarded(old));
  return { pairs, arrived: [...arrived], left: [...left, ...before.cards.filter((old) => old.duel)], stock, discard };
}
