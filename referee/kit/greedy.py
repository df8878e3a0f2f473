"""The best move that can be seen without looking ahead. It is quick enough for playouts."""

from collections.abc import Sequence

from referee.games import View
from referee.kit.turn import Turn, rules_named


def values(game: str, seat: int, view: View, legal: list[str]) -> Sequence[float]:
    """How good each legal move looks. In a game that has no `move_values`, all look alike."""
    rules = rules_named(game)
    return rules.move_values(seat, view, legal) if rules else [0.0] * len(legal)


def greedy(turn: Turn) -> str:
    looks = list(turn.values())
    return turn.legal[looks.index(max(looks))]
