"""Counted outcomes as arrays, with a row for each table of each distinct outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from referee.match.scoring import Scale
from referee.tournament.ratings.outcomes import Counted, TableScore, worth_of_each

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


class Swing(NamedTuple):
    """How far the deals of pooled rows lay from their means."""

    deviation: Floats | float = 0
    mean_distance: Floats | float = 0
    lowest: Floats | float = 0
    highest: Floats | float = 0


class Variation(NamedTuple):
    """How the deals that are pooled in each row differ."""

    covariance: Floats
    """Of the points of each two sides."""
    points: Floats
    """In a game of points, each side's `Swing`."""
    scores: Floats

    def of_sum(
        self, side: int, weight: Floats | int, other: int, its_weight: Floats | int
    ) -> Floats:
        """The variance of a weighted sum of two sides' points."""
        of = self.covariance
        own = weight**2 * of[:, side, side] + its_weight**2 * of[:, other, other]
        return np.asarray(own + 2 * weight * its_weight * of[:, side, other])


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
    variation: Variation | None = None
    """If rows are pooled, their points and scores are means, and this is the rest."""

    @classmethod
    def of(cls, counted: Counted, scale: Scale | None = None) -> Self:
        outcomes = [(outcome, count) for outcome, count in counted if outcome]
        rows = [row for outcome, _ in outcomes for row in outcome]
        seated = list(_column(rows, "bots"))
        names = sorted(set(chain.from_iterable(seated)))
        index = {name: number for number, name in enumerate(names)}
        sizes = np.fromiter(map(len, seated), int)[:, None]
        games = np.fromiter(_column(rows, "games"), float)
        taken = np.arange(sizes.max(initial=1)) < sizes
        bots = np.zeros(taken.shape, np.intp)
        bots[taken] = np.fromiter(map(index.get, chain.from_iterable(seated)), np.intp)
        scores = np.zeros(taken.shape)
        faults = np.zeros(taken.shape)
        if scale:
            scores[taken] = np.fromiter(chain.from_iterable(_column(rows, "scores")), float)
            for number, row in enumerate(rows):
                if len(row) == len(TableScore._fields):
                    faults[number, taken[number]] = TableScore(*row).faults
            shared = scores + faults * scale.fault_surcharge  # the fit charges that part later
            leads = shared - shared.sum(axis=1, keepdims=True) / sizes
            points = taken * (games[:, None] / sizes + leads / ((sizes - 1) * scale.width))
        else:
            points = np.zeros(taken.shape)
            points[taken] = np.fromiter(chain.from_iterable(_column(rows, "wins")), float)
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

    @cached_property
    def _bots_of_deals(self) -> tuple[Ints, Ints]:
        keys = (self.outcome[:, None] * self.size + self.bots)[self.taken]
        return np.unique(keys, return_inverse=True)

    def by_deal(self, per_seat: Floats) -> tuple[Ints, Ints, Floats]:
        """For each bot in each outcome: the outcome, the bot, and the sum over its sides."""
        keys, merged = self._bots_of_deals
        outcome, bot = np.divmod(keys, max(self.size, 1))
        return outcome, bot, sums(merged, per_seat[self.taken], len(keys))

    def swing_by_deal(self, swings: Floats) -> Swing:
        """Some of `variation`, in the order of `by_deal`."""
        return Swing(*(self.by_deal(part)[2] for part in np.moveaxis(swings, -1, 0)))

    def by_pair(self, left: Floats, right: Floats) -> Floats:
        """For each two bots, the sum over tables of one's `left` times the other's `right`."""
        return pair_sums(self.bots, left * self.taken, right * self.taken, self.size)


def _column(rows: Sequence[Sequence[Any]], field: str) -> Iterator[Any]:
    """One field of each TableScore. Making a million of those would take a second."""
    return map(itemgetter(TableScore._fields.index(field)), rows)


def sums(places: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(places.ravel(), values.ravel(), size).astype(float, copy=False)


def pair_sums(bots: Ints, left: Floats, right: Floats, size: int) -> Floats:
    total = np.zeros(size * size)
    for seat in range(bots.shape[1]):
        total += sums(bots[:, seat, None] * size + bots, left[:, seat, None] * right, size * size)
    return total.reshape(size, size)
