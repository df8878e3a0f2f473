"""Battle as numbers, as docs/environments.md gives them. Trained bots depend on what it gives."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from referee.games import Event, Options, View
from referee.games.battle.fights import numbers_in
from referee.games.battle.rules import ATTACKS_A_TURN, FRONT_SIZE, Battle, Pile
from referee.games.encoding.base import Encoding

_VALUES = range(2, 14)
_LARGEST_PILE = 3
_NO_PILE = (0.0,) * 5
_PAIRS = ((0, 1), (0, 2), (1, 2))
"""The places in a pile of the two cards that an attack may add."""


class Meaning(NamedTuple):
    """What an action does. A pile is named by its slot in the observation."""

    verb: str
    pile: int = 0
    """The pile that is deployed, is reinforced or attacks."""
    owner: int = 0
    """Whose the other pile is, in seats to the right."""
    other: int = 0
    """The pile that reinforces or is attacked."""
    adding: int = 0
    """0 for nothing, or 1 to 3 for the pair of cards that is added."""


class BattleEncoding(Encoding):
    def __init__(self, players: int, options: Options) -> None:
        super().__init__(players, options)
        deck = Battle.cards(players)
        dealt = Battle(players, deck, {"open_cards": False})
        self._copies = len(deck) // len(_VALUES)
        self._slots = FRONT_SIZE + len(dealt.armies[0]["base"])
        front = range(FRONT_SIZE)
        base = range(FRONT_SIZE, self._slots)
        attacks = product(front, range(1, players), front, range(len(_PAIRS) + 1))
        self.meanings = [
            Meaning("end"),
            *(Meaning("deploy", pile) for pile in base),
            *(Meaning("reinforce", pile, 0, pair) for pile, pair in product(front, base)),
            *(Meaning("attack", *attack) for attack in attacks),
        ]
        self._action_of = {meaning: action for action, meaning in enumerate(self.meanings)}
        self.action_count = len(self.meanings)
        for_each_seat = self._slots * len(_NO_PILE) + 1
        self.observation_size = players * for_each_seat + len(_VALUES) + 2

    def observation(self, seat: int, view: View, events: Sequence[Event]) -> list[float]:
        seats = [(seat + step) % self.players for step in range(self.players)]
        numbers: list[float] = []
        for owner in seats:
            army = view["seats"][owner]
            piles = dict(enumerate(army["front"]))
            piles |= {FRONT_SIZE + pile["pile"]: pile for pile in army["base"]}
            for slot in range(self._slots):
                numbers += _described(piles[slot]) if slot in piles else _NO_PILE
        removed: Counter[int] = Counter(view["removed"])
        numbers += [removed[value] / self._copies for value in _VALUES]
        numbers += [float(owner == view["active"]) for owner in seats]
        numbers.append(view["attacks_left"] / ATTACKS_A_TURN)
        numbers.append(view["quiet_turns"] / self.players)
        return numbers

    def actions(self, seat: int, view: View, legal: list[str]) -> list[int]:
        return [self._action_of[self._meaning(seat, view, move)] for move in legal]

    def _meaning(self, seat: int, view: View, move: str) -> Meaning:
        verb = move.partition(" ")[0]
        numbers = numbers_in(move)
        if verb == "end":
            return Meaning(verb)
        if verb == "deploy":
            return Meaning(verb, FRONT_SIZE + numbers[0])
        front = view["seats"][seat]["front"]
        pile = _position(front, numbers[0])
        if verb == "reinforce":
            return Meaning(verb, pile, 0, FRONT_SIZE + numbers[1])
        _, enemy, target, *added = numbers
        other = _position(view["seats"][enemy]["front"], target)
        adding = 0
        if added:
            cards = front[pile]["cards"]
            adding = 1 + [[cards[high], cards[low]] for high, low in _PAIRS].index(added)
        return Meaning(verb, pile, (enemy - seat) % self.players, other, adding)


def _position(front: list[Pile], number: int) -> int:
    return [pile["pile"] for pile in front].index(number)


def _described(pile: Pile) -> list[float]:
    cards = pile["cards"]
    values = [card / _VALUES[-1] for card in cards if card]
    blanks = [0.0] * (_LARGEST_PILE - len(values))
    return [*values, *blanks, len(cards) / _LARGEST_PILE, cards.count(None) / _LARGEST_PILE]
