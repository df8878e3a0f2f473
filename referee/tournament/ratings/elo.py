"""A fit on the Elo scale: intervals, ranks and chances."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays
from referee.tournament.ratings.crosstable import PairResults
from referee.tournament.ratings.fit import ELO, Fit, fit_strengths
from referee.tournament.ratings.outcomes import Counted
from referee.tournament.ratings.scores import Z95, MeanScore, magnification, mean_scores

MEAN = 1500
MOST_BOTS = 5000
SETTLED_DEALS = 30
SETTLED_INFORMATION = 5
"""About what five losses give a bot that wins all its other games."""
SETTLED_WILDEST_PART = 1 / 2
"""In a game of points, the most of a bot's variance that one deal may account for."""
_BARELY_KNOWN = 3
"""A bot is that if its rating is so many times less sure than the median bot's."""


@dataclass
class Standing:
    name: str
    elo: float
    interval: tuple[float, float]
    games: int
    deals: int
    score: float
    provisional: bool
    ranks: tuple[int, int]
    """The best and the worst that it could hold. All bots' ranges hold together 19 times in 20."""
    ahead_of_next: float | None
    """The chance that it is better than the next bot down. None if no games connect them."""
    group: int
    """From 1. Bots in different groups are not connected by games, so they are in no order."""
    mean_score: MeanScore | None = None
    """In a game of points."""


@dataclass
class Difference:
    elo: float
    interval: tuple[float, float]
    chance: float
    """That the first is the better."""


class Pin(NamedTuple):
    name: str
    elo: float


def rate(counted: Counted, pins: Iterable[Pin] = (), scale: Scale | None = None) -> "Ratings":
    """The first of `pins` that has games is held at its rating. Otherwise the mean is 1500.

    With a scale, ratings follow the scores and not the wins.
    """
    arrays = OutcomeArrays.of(counted, scale)
    pin = next((each for each in pins if each.name in arrays.index), None)
    return Ratings(arrays, fit_strengths(arrays, scale), pin, scale)


def _skewed(variance: Floats, stretch: Floats, own: Floats) -> Floats:
    """A standard deviation, with the part that comes from the bot's own games stretched."""
    return np.asarray(np.sqrt(variance + (stretch**2 - 1) * np.minimum(variance, own)))


@dataclass(frozen=True)
class Ratings:
    arrays: OutcomeArrays
    fit: Fit
    pin: Pin | None
    scale: Scale | None

    @cached_property
    def elo_unit(self) -> float:
        """The Elo points in one unit of the fit's strengths."""
        return ELO * magnification(self.scale, self.arrays.sides)

    @cached_property
    def _mean_scores(self) -> list[MeanScore]:
        return mean_scores(self.arrays, self.scale) if self.scale else []

    @cached_property
    def _group(self) -> Ints:
        return self.arrays.groups()

    @cached_property
    def _doubt(self) -> Floats:
        """How far the row's lead over the column might be overstated, as a standard deviation."""
        fit = self.fit
        variance = np.diag(fit.covariance)
        apart = np.maximum(variance[:, None] + variance - 2 * fit.covariance, 0)
        first = _skewed(apart, fit.stretch_down[:, None], fit.own_variance[:, None])
        second = _skewed(apart, fit.stretch_up, fit.own_variance)
        return np.where(abs(first - apart**0.5) > abs(second - apart**0.5), first, second)

    @cached_property
    def _elo(self) -> Floats:
        strength = self.fit.strength
        if self.pin:
            return self.pin.elo + self.elo_unit * (
                strength - float(strength[self.arrays.index[self.pin.name]])
            )
        return MEAN + self.elo_unit * (strength - float((strength + self.fit.surcharge).mean()))

    @cached_property
    def _spread(self) -> tuple[Floats, Floats]:
        """Each bot's standard deviation downwards and upwards, from the pin or else the field."""
        if self.pin:
            anchor = self.arrays.index[self.pin.name]
            return self._doubt[:, anchor], self._doubt[anchor]
        fit = self.fit
        field = self._field()
        # The mean is taken before any surcharge, so one bot's faults don't move the others.
        means = (fit.covariance - np.diag(fit.surcharge_variance))[:, field].mean(axis=1)
        centred = np.maximum(np.diag(fit.covariance) - 2 * means + means[field].mean(), 0)
        below = _skewed(centred, fit.stretch_down, fit.own_variance)
        above = _skewed(centred, fit.stretch_up, fit.own_variance)
        return below, above

    def _field(self) -> NDArray[np.bool_]:
        """The bots whose mean intervals are measured from.

        One newcomer with three games would otherwise make everybody's interval wide.
        """
        own = self.fit.own_variance
        is_known = own <= _BARELY_KNOWN**2 * median(own.tolist())
        return np.asarray(is_known | (self._group != self._group[0]).any())

    @property
    def games(self) -> int:
        """A game that was repeated move for move counts once."""
        return round(float(self.arrays.all_games.sum()))

    @property
    def repeated_games(self) -> int:
        return self.arrays.games_played - self.games

    def crosstable(self, names: Iterable[str]) -> PairResults:
        return PairResults.of(self.arrays, list(names), self.scale)

    def estimates(self, names: Iterable[str]) -> tuple[Floats, Floats]:
        """Those bots' ratings and their covariance, in Elo, measured from their own mean."""
        bots = [self.arrays.index[name] for name in names]
        covariance = self.fit.covariance[np.ix_(bots, bots)] * self.elo_unit**2
        centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1)[:, None]
        return self._elo[bots] - self._elo[bots].mean(), centred + covariance.mean()

    def __contains__(self, name: str) -> bool:
        return name in self.arrays.index

    def difference(self, first: str, second: str) -> Difference | None:
        """How much better the first is. None if no games connect them."""
        if first not in self or second not in self:
            return None
        a, b = self.arrays.index[first], self.arrays.index[second]
        if self._group[a] != self._group[b]:
            return None
        lead = float(self.fit.strength[a] - self.fit.strength[b])
        below, above = float(self._doubt[a, b]), float(self._doubt[b, a])
        z = lead / ((below if lead > 0 else above) or 1)
        unit = self.elo_unit
        interval = _rounded(unit * (lead - Z95 * below)), _rounded(unit * (lead + Z95 * above))
        return Difference(_rounded(unit * lead), interval, round((1 + math.erf(z / 2**0.5)) / 2, 4))

    def standings(self, names: Iterable[str] | None = None) -> list[Standing]:
        """Those bots, or all: best first, and the largest group first where there are several."""
        index = self.arrays.index
        fit = self.fit
        chosen = [index[name] for name in (index if names is None else names) if name in index]
        sizes = np.bincount(self._group[chosen])
        chosen.sort(
            key=lambda bot: (
                -sizes[self._group[bot]],
                self._group[bot],
                -round(float(self._elo[bot]), 4),
                bot,
            )
        )
        strength = fit.strength[chosen]
        group = self._group[chosen]
        beats = (
            strength[:, None] - strength
            > _z_for_ranks(len(chosen)) * self._doubt[np.ix_(chosen, chosen)]
        )
        beats &= group[:, None] == group
        numbers = {each: number for number, each in enumerate(dict.fromkeys(group.tolist()), 1)}
        order = [self.arrays.names[bot] for bot in chosen]
        standings = []
        for place, bot in enumerate(chosen):
            elo = self._elo[bot]
            below, above = self._spread
            low = elo - Z95 * self.elo_unit * below[bot]
            high = elo + Z95 * self.elo_unit * above[bot]
            lead = self.difference(*order[place : place + 2]) if place + 1 < len(order) else None
            settled = (
                fit.deals[bot] >= SETTLED_DEALS
                and fit.information[bot] >= SETTLED_INFORMATION
                and fit.wildest_part[bot] <= SETTLED_WILDEST_PART
            )
            standings.append(
                Standing(
                    name=order[place],
                    elo=_rounded(elo),
                    interval=(_rounded(low), _rounded(high)),
                    games=round(fit.games[bot]),
                    deals=round(fit.deals[bot]),
                    score=round(float(fit.points[bot] / fit.games[bot]), 4),
                    provisional=not settled or len(numbers) > 1,
                    ranks=(1 + int(beats[:, place].sum()), len(chosen) - int(beats[place].sum())),
                    ahead_of_next=lead.chance if lead else None,
                    group=numbers[group[place]],
                    mean_score=self._mean_scores[bot] if self.scale else None,
                )
            )
        return standings


def _z_for_ranks(bots: int) -> float:
    """How many standard errors make one bot clearly better than another, in so large a field.

    The worst case is a field of nearly equal bots. Each false lead then has 2 chances in `bots`
    of shutting out a true rank, and there are `bots` × (`bots` − 1) leads.
    """
    return NormalDist().inv_cdf(1 - 0.025 / max(bots - 1, 1))


def _rounded(elo: float) -> float:
    return round(float(elo), 1) + 0.0  # never -0.0
