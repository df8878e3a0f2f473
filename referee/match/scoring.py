"""What ratings are told of a game: which bot had each side, and how each side did."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from referee.games import Card
from referee.games.points import Teams, scores_by_side, winning_sides

_FEW_ORDERS = math.log(10**9)
"""A deck with more orders than this hardly ever comes twice, so its games are not compared."""


@dataclass(frozen=True)
class Scale:
    """What the scores in a game of points are like."""

    low: float
    high: float
    unit: str
    spread: float
    """How far a side's score typically is from its table's mean, when all play at random."""

    @property
    def width(self) -> float:
        return self.high - self.low


class Result(NamedTuple):
    sides: Sequence[str]
    winners: Sequence[int]
    """Sides, not seats."""
    scores: Sequence[float] = ()
    course: str = ""
    """The same for games with the same deck and moves. Empty if chance makes each game new."""


def result_of(
    seats: Sequence[str], winners: Sequence[int], scores: Sequence[float], teams: Teams, course: str
) -> Result:
    """`teams` is empty if each seat plays alone."""
    if not teams:
        return Result(tuple(seats), tuple(winners), tuple(scores), course)
    sides = tuple(seats[team[0]] for team in teams)
    by_side = tuple(scores_by_side(teams, scores)) if scores else ()
    return Result(sides, tuple(winning_sides(teams, winners)), by_side, course)


def without(result: Result, forfeiters: Collection[str]) -> Result:
    """A forfeit says nothing new about anybody, so the game is rated among the others, if any."""
    kept = [side for side, name in enumerate(result.sides) if name not in forfeiters]
    if len(kept) == len(result.sides):
        return result
    sides = tuple(result.sides[side] for side in kept)
    if len(set(sides)) < 2:
        return Result(result.sides, ())
    winners = tuple(kept.index(side) for side in result.winners if side in kept)
    scores = tuple(result.scores[side] for side in kept) if result.scores else ()
    return Result(sides, winners, scores, result.course)


def course_of(deck: Sequence[Card], chance: str, moves: Sequence[str]) -> str:
    if chance or not moves:
        return ""
    repeats = sum(math.lgamma(count + 1) for count in Counter(deck).values())
    if math.lgamma(len(deck) + 1) - repeats > _FEW_ORDERS:
        return ""
    return hashlib.blake2b(orjson.dumps([deck, moves]), digest_size=6).hexdigest()
