"""Deals in which every card can be traced to its place in a shuffle, and some change places."""

from collections import Counter
from collections.abc import Iterable, Mapping, MutableSequence, Sequence
from typing import Any, NamedTuple

from referee.games import Card
from referee.games.chance import Chance


class CardOrigin(NamedTuple):
    shuffle: int
    """0 for the deck, and then each shuffle of cards in the order in which they are made."""
    place: int


Swap = Mapping[CardOrigin, CardOrigin]
"""For each place that gets another card, the place in the same shuffle that it comes from."""

# These are equal to plain cards, but can carry their origin.
_MARKED: dict[type, type] = {kind: type("Marked", (kind,), {}) for kind in (str, int, float)}
_MARKED |= {marked: marked for marked in _MARKED.values()}


class TracingChance(Chance):
    """Draws as `Chance` does, and then swaps and marks the cards of each shuffle."""

    def __init__(self, key: str, deck: Sequence[Card] = (), swap: Swap | None = None) -> None:
        super().__init__(key)
        self._cards = frozenset(deck)
        self._swap = swap or {}
        self.shuffles: list[list[Card]] = []
        self.deck = self._traced(deck)

    def _traced(self, cards: Sequence[Card]) -> list[Card]:
        traced = []
        for place in range(len(cards)):
            origin = CardOrigin(len(self.shuffles), place)
            source = self._swap.get(origin, origin).place
            card = cards[source if source < len(cards) else place]
            if type(card) in _MARKED:
                card = _MARKED[type(card)](card)
                card.origin = origin
            traced.append(card)
        self.shuffles.append(traced)
        return list(traced)

    def _are_cards(self, items: Iterable[object]) -> bool:
        return all(isinstance(item, str | int | float) and item in self._cards for item in items)

    def shuffle(self, x: MutableSequence[Any]) -> None:
        super().shuffle(x)
        if self._are_cards(x):
            for place, card in enumerate(self._traced(list(x))):
                x[place] = card

    def sample(self, population: Sequence[Any], k: int, **keywords: Any) -> list[Any]:
        drawn = super().sample(population, k, **keywords)
        return self._traced(drawn) if k == len(population) and self._are_cards(drawn) else drawn

    def origins_of(self, cards: Iterable[Card]) -> set[CardOrigin]:
        """A card that has lost its mark is found by its value, if all its equals are here too."""
        origins = set()
        unmarked: Counter[Card] = Counter()
        for card in cards:
            if origin := getattr(card, "origin", None):
                origins.add(origin)
            else:
                unmarked[card] += 1
        for number in reversed(range(len(self.shuffles)) if unmarked else ()):
            counts = Counter(self.shuffles[number])
            for place, card in enumerate(self.shuffles[number]):
                if unmarked[card] >= counts[card]:
                    origins.add(CardOrigin(number, place))
            unmarked = Counter({card: n for card, n in unmarked.items() if card not in counts})
            if not unmarked:
                break
        return origins
