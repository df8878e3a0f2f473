"""A fit on the Elo scale: intervals, ranks and chances."""

import math
from collections.abc import Iterable, Sequence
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
from referee.tournament.ratings.pooling import Pool, joined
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
_ROWS_AT_ONCE = 32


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


def rate(
    counted: Counted,
    pins: Iterable[Pin] = (),
    scale: Scale | None = None,
    pools: Sequence[Pool] = (),
) -> "Ratings":
    """The first of `pins` that has games is held at its rating. Otherwise the mean is 1500.

    With a scale, ratings follow the scores and not the wins. `pools` are further results.
    """
    arrays = joined(pools, OutcomeArrays.of(counted, scale))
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

    @property
    def _group(self) -> Ints:
        return self.fit.network.groups

    def _bots(self, names: Iterable[str]) -> Ints:
        return np.array([self.arrays.index[name] for name in names], np.intp)

    def _doubt(self, leader: Ints, other: Ints) -> Floats:
        """How far one bot's lead over another might be overstated, as a standard deviation."""
        fit = self.fit
        of_surcharges = fit.surcharge_variance[leader] + fit.surcharge_variance[other]
        apart = fit.covariance.of_difference(leader, other) + of_surcharges * (leader != other)
        first = _skewed(apart, fit.stretch_down[leader], fit.own_variance[leader])
        second = _skewed(apart, fit.stretch_up[other], fit.own_variance[other])
        even = np.sqrt(apart)
        return np.where(abs(first - even) > abs(second - even), first, second)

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
        everyone = np.arange(self.arrays.size)
        if self.pin:
            anchor = self._bots([self.pin.name])
            return self._doubt(everyone, anchor), self._doubt(anchor, everyone)
        fit = self.fit
        field = self._field()
        # The mean is taken before any surcharge, so one bot's faults don't move the others.
        means = fit.covariance.times(field / field.sum())
        variance = fit.covariance.between(everyone, everyone) + fit.surcharge_variance
        centred = np.maximum(variance - 2 * means + means[field].mean(), 0)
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
        bots = self._bots(names)
        covariance = self.fit.covariance.between(bots[:, None], bots)
        covariance = (covariance + np.diag(self.fit.surcharge_variance[bots])) * self.elo_unit**2
        centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1)[:, None]
        return self._elo[bots] - self._elo[bots].mean(), centred + covariance.mean()

    def __contains__(self, name: str) -> bool:
        return name in self.arrays.index

    def difference(self, first: str, second: str) -> Difference | None:
        """How much better the first is. None if no games connect them."""
        if first not in self or second not in self:
            return None
        return self.differences([first], [second])[0]

    def differences(self, firsts: Sequence[str], seconds: Sequence[str]) -> list[Difference | None]:
        """The same for many pairs of rated bots."""
        first = self._bots(firsts)
        second = self._bots(seconds)
        pairs = zip(
            (self._group[first] == self._group[second]).tolist(),
            (self.elo_unit * (self.fit.strength[first] - self.fit.strength[second])).tolist(),
            (self.elo_unit * self._doubt(first, second)).tolist(),
            (self.elo_unit * self._doubt(second, first)).tolist(),
            strict=True,
        )
        return [_difference(*lead) if is_connected else None for is_connected, *lead in pairs]

    def standings(
        self, names: Iterable[str] | None = None, *, with_ranks: bool = True
    ) -> list[Standing]:
        """Those bots, or all: best first, and the largest group first where there are several.

        Ranks take a look at every pair. Without them, each bot could hold any rank.
        """
        fit = self.fit
        chosen = self._bots(
            self.arrays.names if names is None else filter(self.__contains__, names)
        )
        if not chosen.size:
            return []
        group = self._group[chosen]
        sizes = np.bincount(group)[group]
        chosen = chosen[np.lexsort((chosen, -self._elo[chosen].round(4), group, -sizes))]
        groups = self._group[chosen].tolist()
        numbers = {each: number for number, each in enumerate(dict.fromkeys(groups), 1)}
        order = [self.arrays.names[bot] for bot in chosen]
        leads = [*self.differences(order[:-1], order[1:]), None]
        ranks = self._ranks(chosen) if with_ranks else [(1, len(chosen))] * len(chosen)
        below, above = self._spread
        lows = self._elo - Z95 * self.elo_unit * below
        highs = self._elo + Z95 * self.elo_unit * above
        is_settled = (
            (fit.deals >= SETTLED_DEALS)
            & (fit.information >= SETTLED_INFORMATION)
            & (fit.wildest_part <= SETTLED_WILDEST_PART)
        )
        return [
            Standing(
                name=order[place],
                elo=_rounded(self._elo[bot]),
                interval=(_rounded(lows[bot]), _rounded(highs[bot])),
                games=round(float(fit.games[bot])),
                deals=round(float(fit.deals[bot])),
                score=round(float(fit.points[bot] / fit.games[bot]), 4),
                provisional=not is_settled[bot] or len(numbers) > 1,
                ranks=ranks[place],
                ahead_of_next=lead.chance if lead else None,
                group=numbers[groups[place]],
                mean_score=self._mean_scores[bot] if self.scale else None,
            )
            for place, (bot, lead) in enumerate(zip(chosen.tolist(), leads, strict=True))
        ]

    def _ranks(self, bots: Ints) -> list[tuple[int, int]]:
        """The best and the worst rank that each could hold. They are given in order."""
        strength = self.fit.strength
        z = _z_for_ranks(len(bots))
        best = np.ones(len(bots), int)
        worst = np.full(len(bots), len(bots))
        for start in range(0, len(bots), _ROWS_AT_ONCE):
            leaders = bots[start : start + _ROWS_AT_ONCE, None]
            others = bots[start:]
            beats = strength[leaders] - strength[others] > z * self._doubt(leaders, others)
            beats &= self._group[leaders] == self._group[others]
            best[start:] += beats.sum(axis=0)
            worst[start : start + _ROWS_AT_ONCE] -= beats.sum(axis=1)
        return list(zip(best.tolist(), worst.tolist(), strict=True))


def _difference(lead: float, below: float, above: float) -> Difference:
    z = lead / ((below if lead > 0 else above) or 1)
    interval = _rounded(lead - Z95 * below), _rounded(lead + Z95 * above)
    return Difference(_rounded(lead), interval, round((1 + math.erf(z / 2**0.5)) / 2, 4))


def _z_for_ranks(bots: int) -> float:
    """How many standard errors make one bot clearly better than another, in so large a field.

    The worst case is a field of nearly equal bots. Each false lead then has 2 chances in `bots`
    of shutting out a true rank, and there are `bots` × (`bots` − 1) leads.
    """
    return NormalDist().inv_cdf(1 - 0.025 / max(bots - 1, 1))


def _rounded(elo: float) -> float:
    return round(float(elo), 1) + 0.0  # never -0.0
