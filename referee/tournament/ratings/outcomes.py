"""What ratings need to know of a deal. Most deals come out alike, so they are counted."""

from collections.abc import Iterable, Sequence

TableScore = tuple[tuple[str, ...], int, tuple[float, ...]]
"""The bots at a table, sorted; its number of games; and each seat's points.

A bot in several seats has its points spread evenly over them.
"""
Outcome = tuple[TableScore, ...]
Counted = Iterable[tuple[Outcome, int]]


def outcome_of(games: Iterable[tuple[Sequence[str], Sequence[int]]]) -> Outcome:
    """Sums up a deal from its games' seats and winners. A game with no winner is not rated."""
    tables: dict[tuple[str, ...], list[float]] = {}
    for seats, winners in games:
        if winners:
            table = tuple(sorted(seats))
            totals = tables.setdefault(table, [0.0] * (len(table) + 1))
            totals[-1] += 1
            for winner in winners:
                first = table.index(seats[winner])
                copies = table.count(seats[winner])
                for seat in range(first, first + copies):
                    totals[seat] += 1 / (len(winners) * copies)
    return tuple(
        (table, int(totals[-1]), tuple([round(points, 9) for points in totals[:-1]]))
        for table, totals in sorted(tables.items())
    )
