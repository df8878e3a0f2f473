"""Counted outcomes as arrays, with a row for each table of each distinct outcome."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from referee.tournament.outcomes import Counted

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Cell = tuple[float, int] | None


class Results:
    def __init__(self, counted: Counted) -> None:
        outcomes = [(outcome, count) for outcome, count in counted if outcome]
        rows = [row for outcome, _ in outcomes for row in outcome]
        self.names = sorted({name for table, _, _ in rows for name in table})
        self.size = len(self.names)
        self.index = {name: number for number, name in enumerate(self.names)}

        self.counts = np.array([count for _, count in outcomes], float)
        self.outcome = np.repeat(np.arange(len(outcomes)), [len(each) for each, _ in outcomes])
        self.repeats = self.counts[self.outcome]
        self.games = np.array([games for _, games, _ in rows], float)
        sizes = np.array([len(table) for table, _, _ in rows], int)
        self.taken = np.arange(sizes.max(initial=1)) < sizes[:, None]
        """Which seats exist, where tables differ in size."""
        self.bots = np.zeros(self.taken.shape, np.intp)
        self.bots[self.taken] = [self.index[name] for table, _, _ in rows for name in table]
        self.points = np.zeros(self.taken.shape)
        self.points[self.taken] = list(chain.from_iterable(points for _, _, points in rows))
        self.first = self.taken.copy()
        """Each bot's first seat at the table."""
        self.first[:, 1:] &= self.bots[:, 1:] != self.bots[:, :-1]

    @property
    def all_games(self) -> Floats:
        """Each row's games in all the deals that came out so, as a column."""
        return np.asarray(self.games * self.repeats)[:, None]

    def by_bot(self, per_seat: Floats) -> Floats:
        return sums(self.bots, per_seat * self.taken, self.size)

    def by_pair(self, left: Floats, right: Floats) -> Floats:
        """For each two bots, the sum over tables of one's `left` times the other's `right`."""
        return pair_sums(self.bots, left * self.taken, right * self.taken, self.size)

    def groups(self) -> Ints:
        """A number for each bot, shared by those that a chain of games connects."""
        met = self.by_pair(self.all_games, np.ones(1)) > 0
        group = np.full(self.size, -1, np.intp)
        for start in range(self.size):
            reached = np.array([start] if group[start] < 0 else [], np.intp)
            while reached.size:
                group[reached] = start
                reached = np.flatnonzero(met[reached].any(axis=0) & (group < 0))
        return group

    def pairs(self, names: Iterable[str]) -> tuple[Floats, Floats]:
        """For each pair, the first's share of the points that the two took, and their games.

        Points are counted seat for seat, so a bot gains nothing by having had more seats.
        """
        first = self.first.astype(float)
        games = self.by_pair(self.all_games * first, first)
        np.fill_diagonal(games, 0)
        points = self.by_pair(self.points * self.repeats[:, None] * first, first)
        both = points + points.T
        share = np.divide(points, both, np.full_like(both, 0.5), where=both > 0)
        chosen = np.array([self.index[name] for name in names], np.intp)
        cells = np.ix_(chosen, chosen)
        return share[cells], games[cells]

    def crosstable(self, names: Iterable[str]) -> list[list[Cell]]:
        return as_cells(*self.pairs(names))


def as_cells(shares: Floats, games: Floats) -> list[list[Cell]]:
    return [
        [
            (round(share, 4), int(count)) if count else None
            for share, count in zip(*row, strict=True)
        ]
        for row in zip(shares.tolist(), games.tolist(), strict=True)
    ]


def sums(places: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), size).astype(float)


def pair_sums(bots: Ints, left: Floats, right: Floats, size: int) -> Floats:
    total = np.zeros(size * size)
    for seat in range(bots.shape[1]):
        total += sums(bots[:, seat, None] * size + bots, left[:, seat, None] * right, size * size)
    return total.reshape(size, size)
