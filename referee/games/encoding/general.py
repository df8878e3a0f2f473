"""An encoding for any game, made by hashing. Trained bots depend on what it gives."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from referee.games.base import Event, View
from referee.games.encoding.base import Encoding
from referee.games.errors import RuleError
from referee.games.options import Options

USUAL_ACTIONS = 1024
_LONGEST_WORD = 8
"""Longer text may be a drawing of a board, where each letter's place matters."""

Fact = tuple[str, float]
"""A name, and how much it adds to the number that this name is hashed to."""


class GeneralEncoding(Encoding):
    """It needs nothing of the rules, so a bot has it for OpenSpiel's games too."""

    observation_size = 1024

    def __init__(self, players: int, options: Options, action_count: int = USUAL_ACTIONS) -> None:
        super().__init__(players, options)
        self.action_count = action_count

    def observation(self, seat: int, view: View, events: Sequence[Event]) -> list[float]:
        told = {"seat": seat, "view": view, "latest": list(events[-self.players :])[::-1]}
        totals = [0.0] * self.observation_size
        for name, amount in _facts(told, "", ""):
            totals[_hash(name) % self.observation_size] += amount
        return [total / (1 + abs(total)) for total in totals]

    def actions(self, seat: int, view: View, legal: list[str]) -> list[int]:
        """Each move has its own hash, or the next free action if another legal move has that."""
        if len(legal) > self.action_count:
            raise RuleError(
                f"This position has {len(legal)} legal moves, and there are only"
                f" {self.action_count} actions. Give a larger `actions`, and the same one to the"
                " environment and to `turn.encode`."
            )
        action_of = {}
        taken = set()
        for move in sorted(legal):
            action = _hash(move) % self.action_count
            while action in taken:
                action = (action + 1) % self.action_count
            taken.add(action)
            action_of[move] = action
        return [action_of[move] for move in legal]


def _hash(text: str) -> int:
    # A CRC is linear, so one clash would bring a whole family of them unless its bits were mixed.
    return crc32(text.encode()) * 0x9E3779B1 >> 20


def _facts(value: object, place: str, field: str) -> Iterator[Fact]:
    """`place` is the whole path to the value, and `field` leaves out its places in lists."""
    if isinstance(value, dict):
        for key in sorted(value):
            yield from _facts(value[key], f"{place}.{key}", f"{field}.{key}")
    elif isinstance(value, list | tuple):
        for number, item in enumerate(value):
            yield from _facts(item, f"{place}[{number}]", field)
    elif isinstance(value, str) and len(value) > _LONGEST_WORD:
        yield from _facts_in_text(value, place)
    else:
        yield f"{place}={value}", 1
        if field != place:  # a card is in a hand, wherever in the hand it is
            yield f"{field}={value}", 1
        if isinstance(value, int | float):
            yield place, value / 10


def _facts_in_text(text: str, place: str) -> Iterator[Fact]:
    for row, line in enumerate(text.splitlines()):
        for word in line.split():
            yield f"{place}/{row}={word}", 1
        for column, letter in enumerate(line):
            if letter not in " .":  # which is how boards show an empty cell
                yield f"{place}/{row}/{column}={letter}", 1
