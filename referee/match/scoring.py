"""What ratings are told of a game: which bot had each side, and how each side did."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from referee.games import Card
from referee.games.points import Teams, scores_by_side, winning_sides

_CLEAR_SPREADS = 2
_FEW_ORDERS = 10**9
"""A deck with more orders than this hardly ever comes twice, so its games are not compared."""


@dataclass(frozen=True)
class Scale:
    """What the scores in a game of points are like."""

    low: float
    high: float
    unit: str
    mean: float
    """When all play at random."""
    spread: float
    """How far a side's score then typically is from its table's mean."""

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def clear_win(self) -> float:
        """What a bot scores when all the others have faulted. `high` could be a huge windfall."""
        return min(self.high, float(f"{self.mean + _CLEAR_SPREADS * self.spread:.3g}"))

    @property
    def fault_surcharge(self) -> float:
        """How much worse the lowest score is than a clear loss. Nobody else gains that part."""
        return max(0, self.mean - _CLEAR_SPREADS * self.spread - self.low)


class Result(NamedTuple):
    sides: Sequence[str]
    winners: Sequence[int]
    """Sides, not seats."""
    scores: Sequence[float] = ()
    course: str = ""
    """The same for games with the same deck and moves. Empty if chance makes each game new."""
    faulted: Sequence[int] = ()
    """The sides that have the lowest score for a fault."""


def result_of(
    seats: Sequence[str],
    winners: Sequence[int],
    scores: Sequence[float],
    teams: Teams,
    course: str,
    faults: Sequence[Mapping[str, Any]] = (),
) -> Result:
    """`teams` is empty if each seat plays alone."""
    result = Result(tuple(seats), tuple(winners), tuple(scores), course)
    if teams:
        sides = tuple(seats[team[0]] for team in teams)
        by_side = tuple(scores_by_side(teams, scores)) if scores else ()
        result = Result(sides, tuple(winning_sides(teams, winners)), by_side, course)
    if not faults:
        return result
    result = _without(result, {seats[each["seat"]] for each in faults if _is_forfeit(each)})
    faulty = {seats[each["seat"]] for each in faults} if result.scores else set()
    return result._replace(
        faulted=tuple(side for side, name in enumerate(result.sides) if name in faulty)
    )


def _is_forfeit(fault: Mapping[str, Any]) -> bool:
    """Release 0.1.0 said so only in the detail."""
    return bool(fault.get("forfeit")) or str(fault.get("detail")).startswith("It forfeited,")


def _without(result: Result, forfeiters: Collection[str]) -> Result:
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


def course_of(
    deck: Sequence[Card], chance: str, tosses: Sequence[int], moves: Sequence[str]
) -> str:
    if (chance and not tosses) or not moves or not _has_few_orders(deck):
        return ""
    return hashlib.blake2b(orjson.dumps([deck, tosses, moves]), digest_size=6).hexdigest()


def _has_few_orders(deck: Sequence[Card]) -> bool:
    # Most decks have too many even if all their spare cards are alike, which is quick to tell.
    if math.perm(len(deck), max(0, len(set(deck)) - 1)) > _FEW_ORDERS:
        return False
    repeats = math.prod(map(math.factorial, Counter(deck).values()))
    return math.factorial(len(deck)) // repeats <= _FEW_ORDERS
