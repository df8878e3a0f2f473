"""Durak as numbers, as docs/environments.md gives them. Trained bots depend on what it gives."""

from collections.abc import Sequence
from functools import cache

from referee.games import Event, Options, View
from referee.games.durak.cards import CARDS, RANKS
from referee.games.encoding.base import Encoding

_SUITS_FROM_TRUMP = {"C": "CSDH", "S": "SCDH", "D": "DHCS", "H": "HDCS"}
_WITHOUT_A_CARD = {"take": 2 * len(CARDS), "hold": 2 * len(CARDS) + 1}
_SHARED_SETS = 7
"""The sets of cards in an observation, apart from the one for each seat."""


@cache
def _card_numbers(trump: str) -> dict[str, int]:
    """Trumps come first, so that a number has the same strength in every deal."""
    cards = [rank + suit for suit in _SUITS_FROM_TRUMP[trump] for rank in RANKS]
    return {card: number for number, card in enumerate(cards)}


class DurakEncoding(Encoding):
    action_count = 2 * len(CARDS) + len(_WITHOUT_A_CARD)

    def __init__(self, players: int, options: Options) -> None:
        super().__init__(players, options)
        self.observation_size = (_SHARED_SETS + players) * len(CARDS) + 3 * players + 2

    def observation(self, seat: int, view: View, events: Sequence[Event]) -> list[float]:
        number_of = _card_numbers(view["trump_card"][1])
        seats = [(seat + step) % self.players for step in range(self.players)]
        unbeaten = [card for card, cover in view["table"] if not cover]
        sets = [
            view["hand"],
            unbeaten[:1],
            unbeaten[1:],
            [card for card, cover in view["table"] if cover],
            [cover for _, cover in view["table"] if cover],
            view["discard"],
            [view["trump_card"]],
            *(view["known"][owner] for owner in seats),
        ]
        numbers = [0.0] * (len(sets) * len(CARDS))
        for place, cards in enumerate(sets):
            for card in cards:
                numbers[place * len(CARDS) + number_of[card]] = 1.0
        numbers += [view["hand_sizes"][owner] / len(CARDS) for owner in seats]
        numbers += [float(owner == view["attacker"]) for owner in seats]
        numbers += [float(owner == view["defender"]) for owner in seats]
        numbers.append(view["stock"] / len(CARDS))
        numbers.append(view["turn"] / self.options["max_turns"])
        return numbers

    def actions(self, seat: int, view: View, legal: list[str]) -> list[int]:
        """A seat never has a choice between `attack`, `beat` and `add`, so they share actions."""
        number_of = _card_numbers(view["trump_card"][1])
        actions = []
        for move in legal:
            verb, _, card = move.partition(" ")
            if card:
                actions.append(number_of[card] + (len(CARDS) if verb == "pass" else 0))
            else:
                actions.append(_WITHOUT_A_CARD[verb])
        return actions
