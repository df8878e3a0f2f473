"""Counted outcomes as arrays, with a row for each table of each distinct outcome."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from referee.tournament.ratings.outcomes import Counted

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Cell = tuple[float, int] | None


@dataclass(frozen=True)
class OutcomeArrays:
    names: list[str]
    index: dict[str, int]
    counts: Floats
    """How many deals had each distinct outcome."""
    outcome: Ints
    """Which of those each row belongs to."""
    games: Floats
    """Each row's games in one deal."""
    # These have a column for each seat.
    taken: NDArray[np.bool_]
    """Which seats exist, where tables differ in size."""
    bots: Ints
    points: Floats
    first: NDArray[np.bool_]
    """Each bot's first seat at the table."""

    @classmethod
    def of(cls, counted: Counted) -> Self:
        outcomes = [(outcome, count) for outcome, count in counted if outcome]
        rows = [row for outcome, _ in outcomes for row in outcome]
        names = sorted({name for table, _, _ in rows for name in table})
        index = {name: number for number, name in enumerate(names)}
        sizes = np.array([len(table) for table, _, _ in rows], int)
        taken = np.arange(sizes.max(initial=1)) < sizes[:, None]
        bots = np.zeros(taken.shape, np.intp)
        bots[taken] = [index[name] for table, _, _ in rows for name in table]
        points = np.zeros(taken.shape)
        points[taken] = list(chain.from_iterable(each for _, _, each in rows))
        first = taken.copy()
        first[:, 1:] &= bots[:, 1:] != bots[:, :-1]
        return cls(
            names=names,
            index=index,
            counts=np.array([count for _, count in outcomes], float),
            outcome=np.repeat(np.arange(len(outcomes)), [len(each) for each, _ in outcomes]),
            games=np.array([games for _, games, _ in rows], float),
            taken=taken,
            bots=bots,
            points=points,
            first=first,
        )

    @property
    def size(self) -> int:
        return len(self.names)

    @cached_property
    def repeats(self) -> Floats:
        """How many deals each row stands for."""
        return self.counts[self.outcome]

    @property
    def all_games(self) -> Floats:
        """A column of each row's games, multiplied by the number of deals that it stands for."""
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
