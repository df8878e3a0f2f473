"""Counted outcomes as arrays, with a row for each table of each distinct outcome."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from referee.match.scoring import Scale
from referee.tournament.ratings.outcomes import Counted, TableScore, worth_of_each

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


@dataclass(frozen=True)
class OutcomeArrays:
    names: list[str]
    index: dict[str, int]
    counts: Floats
    """How many deals had each distinct outcome, less those that only repeat other games."""
    games_played: int
    """With the repeats."""
    outcome: Ints
    """Which of those each row belongs to."""
    games: Floats
    """Each row's games in one deal."""
    # These have a column for each side.
    taken: NDArray[np.bool_]
    """Which sides exist, where tables differ in size."""
    bots: Ints
    points: Floats
    scores: Floats
    """Zeros, unless it is a game of points."""
    faults: Floats
    """Zeros too, unless it is one."""
    first: NDArray[np.bool_]
    """Each bot's first side at the table."""

    @classmethod
    def of(cls, counted: Counted, scale: Scale | None = None) -> Self:
        outcomes = [(outcome, count) for outcome, count in counted if outcome]
        rows = [TableScore(*row) for outcome, _ in outcomes for row in outcome]
        names = sorted({name for row in rows for name in row.bots})
        index = {name: number for number, name in enumerate(names)}
        sizes = np.array([len(row.bots) for row in rows], int)[:, None]
        games = np.array([row.games for row in rows], float)
        taken = np.arange(sizes.max(initial=1)) < sizes
        bots = np.zeros(taken.shape, np.intp)
        bots[taken] = [index[name] for row in rows for name in row.bots]
        scores = np.zeros(taken.shape)
        faults = np.zeros(taken.shape)
        if scale:
            scores[taken] = list(chain.from_iterable(row.scores for row in rows))
            faults[taken] = [each for row in rows for each in row.faults or [0] * len(row.bots)]
            shared = scores + faults * scale.fault_surcharge  # the fit charges that part later
            leads = shared - shared.sum(axis=1, keepdims=True) / sizes
            points = taken * (games[:, None] / sizes + leads / ((sizes - 1) * scale.width))
        else:
            points = np.zeros(taken.shape)
            points[taken] = list(chain.from_iterable(row.wins for row in rows))
        first = taken.copy()
        first[:, 1:] &= bots[:, 1:] != bots[:, :-1]
        counts = np.array([count for _, count in outcomes], float)
        outcome = np.repeat(np.arange(len(outcomes)), [len(each) for each, _ in outcomes])
        return cls(
            names=names,
            index=index,
            counts=counts * worth_of_each(outcomes),
            games_played=round(counts[outcome] @ games),
            outcome=outcome,
            games=games,
            taken=taken,
            bots=bots,
            points=points,
            scores=scores,
            faults=faults,
            first=first,
        )

    @property
    def sides(self) -> int:
        """At the largest table."""
        return int(self.taken.shape[1])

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

    def by_deal(self, per_seat: Floats) -> tuple[Ints, Ints, Floats]:
        """For each bot in each outcome: the outcome, the bot, and the sum over its sides."""
        keys = (self.outcome[:, None] * self.size + self.bots)[self.taken]
        keys, merged = np.unique(keys, return_inverse=True)
        outcome, bot = np.divmod(keys, max(self.size, 1))
        return outcome, bot, sums(merged, per_seat[self.taken], len(keys))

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


def sums(places: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), size).astype(float)


def pair_sums(bots: Ints, left: Floats, right: Floats, size: int) -> Floats:
    total = np.zeros(size * size)
    for seat in range(bots.shape[1]):
        total += sums(bots[:, seat, None] * size + bots, left[:, seat, None] * right, size * size)
    return total.reshape(size, size)
