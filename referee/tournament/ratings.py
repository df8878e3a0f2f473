"""A fit on the Elo scale: intervals, ranks and chances."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from referee.tournament.fit import ELO, Z95, Fit
from referee.tournament.outcomes import Counted
from referee.tournament.results import Floats, Results

MEAN = 1500
MOST_BOTS = 5000
SETTLED_DEALS = 30
SETTLED_INFORMATION = 5
"""About what five losses give a bot that wins all its other games."""
_BARELY_KNOWN = 3
"""A bot is that if its rating is so many times less sure than the median bot's."""


@dataclass
class Standing:
    name: str
    elo: float
    interval: tuple[float, float]
    games: int
    score: float
    provisional: bool
    ranks: tuple[int, int]
    """The best and the worst that it could hold."""
    ahead_of_next: float | None
    """The chance that it is better than the next bot down. None if no games connect them."""
    group: int
    """From 1. Bots in different groups are not connected by games, so they are in no order."""


@dataclass
class Difference:
    elo: float
    interval: tuple[float, float]
    chance: float
    """That the first is the better."""


class Ratings:
    def __init__(self, counted: Counted) -> None:
        self.results = Results(counted)
        self._fit = fit = Fit(self.results)
        self._group = self.results.groups()
        variance = np.diag(fit.covariance)
        apart = np.maximum(variance[:, None] + variance - 2 * fit.covariance, 0)
        # How far the row's lead over the column might be overstated, as one standard deviation.
        first = self._skewed(apart, fit.stretch_down[:, None], fit.own_variance[:, None])
        second = self._skewed(apart, fit.stretch_up, fit.own_variance)
        self._doubt = np.where(abs(first - apart**0.5) > abs(second - apart**0.5), first, second)

        if self.results.size:
            self._elo = MEAN + ELO * (fit.strength - fit.strength.mean())
            field = self._field()
            means = fit.covariance[:, field].mean(axis=1)
            centred = np.maximum(variance - 2 * means + means[field].mean(), 0)
            self._below = self._skewed(centred, fit.stretch_down, fit.own_variance)
            self._above = self._skewed(centred, fit.stretch_up, fit.own_variance)

    def _field(self) -> NDArray[np.bool_]:
        """The bots whose mean intervals are measured from.

        One newcomer with three games would otherwise make everybody's interval wide.
        """
        own = self._fit.own_variance
        is_known = own <= _BARELY_KNOWN**2 * np.median(own)
        return np.asarray(is_known | (self._group != self._group[0]).any())

    def pin(self, name: str, elo: float) -> None:
        """Fix one bot's rating. The others' intervals are then for their distance from it."""
        anchor, strength = self.results.index[name], self._fit.strength
        self._elo = elo + ELO * (strength - strength[anchor])
        self._below, self._above = self._doubt[:, anchor], self._doubt[anchor]

    @staticmethod
    def _skewed(variance: Floats, stretch: Floats, own: Floats) -> Floats:
        """A standard deviation, with the part that comes from the bot's own games stretched."""
        return np.asarray(np.sqrt(variance + (stretch**2 - 1) * np.minimum(variance, own)))

    def __contains__(self, name: str) -> bool:
        return name in self.results.index

    def difference(self, first: str, second: str) -> Difference | None:
        """How much better the first is. None if no games connect them."""
        if first not in self or second not in self:
            return None
        a, b = self.results.index[first], self.results.index[second]
        if self._group[a] != self._group[b]:
            return None
        lead = float(self._fit.strength[a] - self._fit.strength[b])
        below, above = float(self._doubt[a, b]), float(self._doubt[b, a])
        z = lead / ((below if lead > 0 else above) or 1)
        interval = _rounded(ELO * (lead - Z95 * below)), _rounded(ELO * (lead + Z95 * above))
        return Difference(_rounded(ELO * lead), interval, round((1 + math.erf(z / 2**0.5)) / 2, 4))

    def standings(self, names: Iterable[str] | None = None) -> list[Standing]:
        """Those bots, or all: best first, and the largest group first where there are several."""
        index, fit = self.results.index, self._fit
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
        strength, group = fit.strength[chosen], self._group[chosen]
        beats = strength[:, None] - strength > Z95 * self._doubt[np.ix_(chosen, chosen)]
        beats &= group[:, None] == group
        numbers = {each: number for number, each in enumerate(dict.fromkeys(group.tolist()), 1)}
        order = [self.results.names[bot] for bot in chosen]
        standings = []
        for place, bot in enumerate(chosen):
            elo = self._elo[bot]
            low, high = elo - Z95 * ELO * self._below[bot], elo + Z95 * ELO * self._above[bot]
            lead = self.difference(*order[place : place + 2]) if place + 1 < len(order) else None
            settled = (
                fit.deals[bot] >= SETTLED_DEALS and fit.information[bot] >= SETTLED_INFORMATION
            )
            standings.append(
                Standing(
                    name=order[place],
                    elo=_rounded(elo),
                    interval=(_rounded(low), _rounded(high)),
                    games=round(fit.games[bot]),
                    score=round(float(fit.points[bot] / fit.games[bot]), 4),
                    provisional=not settled or len(numbers) > 1,
                    ranks=(1 + int(beats[:, place].sum()), len(chosen) - int(beats[place].sum())),
                    ahead_of_next=lead.chance if lead else None,
                    group=numbers[group[place]],
                )
            )
        return standings


def _rounded(elo: float) -> float:
    return round(float(elo), 1) + 0.0  # never -0.0
