"""What ratings need to know of a deal. Most deals come out alike, so they are counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

from referee.games.options import OPENING_MOVES
from referee.match.scoring import Result


class TableScore(NamedTuple):
    """One table's games in one deal. A bot on several sides has its totals spread over them."""

    bots: Sequence[str]
    """Sorted, with one for each side."""
    games: int
    wins: Sequence[float]
    scores: Sequence[float] = ()
    courses: Sequence[str] = ()
    """Of the games that could be played again move for move."""
    faults: Sequence[float] = ()
    """In a game of points, if there were any."""


_COURSES = TableScore._fields.index("courses")
Outcome = tuple[tuple[Any, ...], ...]
"""The fields of a TableScore for each table, without the empty ones at the end."""
Counted = Iterable[tuple[Outcome, int]]


def outcome_of(games: Iterable[Result]) -> Outcome:
    """Sums up a deal from its games. A game with no winner is not rated."""
    tables: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    for game in games:
        result = Result(*game)
        if result.winners:
            tables[tuple(sorted(result.sides))].append(result)
    return tuple(_table_score(bots, results) for bots, results in sorted(tables.items()))


def _table_score(bots: tuple[str, ...], results: list[Result]) -> tuple[Any, ...]:
    wins = dict.fromkeys(bots, 0.0)
    scores = dict.fromkeys(bots, 0.0)
    faults = dict.fromkeys(bots, 0.0)
    courses = []
    for result in results:
        for winner in result.winners:
            wins[result.sides[winner]] += 1 / len(result.winners)
        for name, score in zip(result.sides, result.scores, strict=False):
            scores[name] += score
        for side in result.faulted:
            faults[result.sides[side]] += 1
        if result.course:
            order = ".".join(str(bots.index(name)) for name in result.sides)
            courses.append(f"{order} {result.course}")

    def by_side(totals: dict[str, float]) -> tuple[float, ...]:
        return tuple([round(totals[name] / bots.count(name), 9) for name in bots])

    table = TableScore(
        bots,
        len(results),
        by_side(wins),
        by_side(scores) if results[0].scores else (),
        tuple(sorted(courses)),
        by_side(faults) if any(faults.values()) else (),
    )
    return table[: 6 if table.faults else 5 if table.scores or table.courses else 3]


def could_repeat(counted: Counted) -> bool:
    """Whether any of the games could be played again move for move."""
    rows = chain.from_iterable(map(itemgetter(0), counted))
    return any(row[_COURSES] for row in rows if len(row) > _COURSES)


def worth_of_each(outcomes: Sequence[tuple[Outcome, int]]) -> list[float]:
    """What one deal of each outcome counts for, since a repeated game is no new evidence.

    All the deals between the same bots are scaled down alike, until they weigh as much as their
    distinct games. Dropping the repeats would make a rare game look as usual as a common one.
    """
    if not could_repeat(outcomes):
        return [1.0] * len(outcomes)
    pairings = [tuple(tuple(row[0]) for row in outcome) for outcome, _ in outcomes]
    played: Counter[object] = Counter()
    always_new: Counter[object] = Counter()
    distinct: dict[object, set[tuple[int, str]]] = defaultdict(set)
    for pairing, (outcome, count) in zip(pairings, outcomes, strict=True):
        for place, row in enumerate(outcome):
            table = TableScore(*row)
            played[pairing] += count * table.games
            always_new[pairing] += count * (table.games - len(table.courses))
            distinct[pairing].update((place, course) for course in table.courses)
    return [(always_new[each] + len(distinct[each])) / max(played[each], 1) for each in pairings]


def mean_worth(outcomes: Sequence[tuple[Outcome, int]]) -> float:
    rated = [(outcome, count) for outcome, count in outcomes if outcome]
    counts = [count for _, count in rated]
    return fmean(worth_of_each(rated), counts) if rated else 1.0


def why_repeats_count_once(repeated: int, played: int) -> str:
    said = (
        f"{repeated:,} of the {played:,} games repeated an earlier game between the same bots, move"
        " for move. A repeat is no new evidence, so such games count once."
    )
    if repeated < played / 2:
        return said
    return (
        f"{said} The game has too little chance for more games to help. If it has the option"
        f" {OPENING_MOVES}, start each deal with a few random moves by setting {OPENING_MOVES}=4."
    )
