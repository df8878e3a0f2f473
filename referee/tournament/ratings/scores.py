"""What is special in a game of points: mean scores, heavy tails, and the size of an Elo point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, Swing, sums

Z95 = 1.959964
_WILDEST_AGAIN = 0.25
"""How much of the wildest deal's square is added once more, for the tail that was not seen."""
_FEW_DEALS = 4


@dataclass(frozen=True)
class MeanScore:
    mean: float
    interval: tuple[float, float]
    unit: str


def magnification(scale: Scale | None, sides: int) -> float:
    """How many times further a win moves a side's share than a typical score does.

    Elo gaps are magnified by this. Otherwise a game with a wide range would leave all at 1500.
    """
    if not scale or sides < 2:
        return 1
    win_spread = math.sqrt(sides - 1) / sides
    return win_spread * (sides - 1) * scale.width / scale.spread


class Strays(NamedTuple):
    """How far each group's deals strayed from what was expected."""

    squares: Floats
    wildest: Floats
    """The greatest of the squares."""
    deals: Floats
    """About how many deals strayed at all."""

    @classmethod
    def of(cls, group: Ints, stray: Floats, swing: Swing, repeats: Floats, size: int) -> "Strays":
        squares = sums(group, repeats * (stray**2 + swing.deviation**2), size)
        furthest = np.maximum(abs(stray + swing.lowest), abs(stray + swing.highest))
        wildest = np.zeros(size)
        np.maximum.at(wildest, group, np.minimum(repeats, 1) * furthest**2)
        distances = sums(group, repeats * np.hypot(stray, swing.mean_distance), size)
        return cls(squares, wildest, distances**2 / np.maximum(squares, 1e-300))

    def unseen(self, typical_square: Floats) -> Floats:
        has_strayed = self.squares > 1e-12 * typical_square  # and not only by rounding
        return unseen_variance(self.wildest, self.deals * has_strayed, typical_square)


def unseen_variance(
    wildest_square: float | Floats, strayed_deals: float | Floats, typical_square: float | Floats
) -> Floats:
    """Extra variance, for the strays that the deals so far have failed to show.

    While hardly any deal has strayed, that includes two typical deals of random play.
    """
    doubt = (_FEW_DEALS / np.maximum(strayed_deals, _FEW_DEALS)) ** 3
    return np.asarray(_WILDEST_AGAIN * wildest_square + 2 * doubt * typical_square)


def means_and_margins(
    group: Ints,
    totals: Floats,
    swing: Swing,
    games: Floats,
    repeats: Floats,
    size: int,
    scale: Scale,
) -> tuple[Floats, Floats]:
    """Each group's mean score and half its interval, from each deal's total score and games."""
    all_games = np.maximum(sums(group, repeats * games, size), 1e-300)
    means = sums(group, repeats * totals, size) / all_games
    strays = Strays.of(group, totals - games * means[group], swing, repeats, size)
    games_a_deal = all_games / np.maximum(sums(group, repeats, size), 1e-300)
    variance = strays.squares + strays.unseen((games_a_deal * scale.spread) ** 2)
    return means, np.minimum(Z95 * np.sqrt(variance), scale.width * all_games) / all_games


def as_mean_score(mean: float, margin: float, scale: Scale) -> MeanScore:
    ends = max(mean - margin, scale.low), min(mean + margin, scale.high)
    mean, low, high = (round(float(each), 4) + 0.0 for each in (mean, *ends))
    return MeanScore(mean, (low, high), scale.unit)


def mean_score_of(
    totals: Sequence[float], games_a_deal: int, worth: float, scale: Scale
) -> MeanScore:
    """One bot's, from its total in each deal. `worth` is what a deal counts for."""
    ones = np.ones(len(totals))
    means, margins = means_and_margins(
        np.zeros(len(totals), np.intp),
        np.array(totals),
        Swing(),
        games_a_deal * ones,
        worth * ones,
        1,
        scale,
    )
    return as_mean_score(means[0], margins[0], scale)


def fault_surcharges(arrays: OutcomeArrays, scale: Scale) -> tuple[Floats, Floats]:
    """The strength that each bot loses for the rest of its faults' cost, and its variance.

    If the others at the table gained it, one rare fault could decide the order of sound bots.
    """
    sides = max(arrays.sides, 2)
    cost = scale.fault_surcharge / scale.width * (sides / (sides - 1)) ** 2
    outcome, bot, faults = arrays.by_deal(arrays.faults * arrays.first)
    games = arrays.by_deal(arrays.games[:, None] * arrays.first)[2]
    repeats = arrays.counts[outcome]
    all_games = sums(bot, repeats * games, arrays.size)
    rate = sums(bot, repeats * faults, arrays.size) / all_games
    squares = sums(bot, repeats * (faults - games * rate[bot]) ** 2, arrays.size)
    return cost * rate, cost**2 * squares / all_games**2


def mean_scores(arrays: OutcomeArrays, scale: Scale) -> list[MeanScore]:
    """Each bot's."""
    outcome, bot, totals = arrays.by_deal(arrays.scores * arrays.first)
    games = arrays.by_deal(arrays.games[:, None] * arrays.first)[2]
    swing = Swing()
    if arrays.variation:
        swing = arrays.swing_by_deal(arrays.variation.scores * arrays.first[:, :, None])
    repeats = arrays.counts[outcome]
    found = means_and_margins(bot, totals, swing, games, repeats, arrays.size, scale)
    return [as_mean_score(mean, margin, scale) for mean, margin in zip(*found, strict=True)]


def _written(number: float, interval: Sequence[float]) -> str:
    """With as many decimals as the interval deserves."""
    margin = (interval[1] - interval[0]) / 2
    places = min(4, max(0, 1 - math.floor(math.log10(margin)))) if margin > 0 else 2
    return f"{round(number, places) + 0.0:,.{places}f}"


def figures(mean: float, interval: Sequence[float]) -> list[str]:
    """A mean and the ends of its interval, as text."""
    return [_written(number, interval) for number in (mean, *interval)]


def mean_with_margin(mean: float, interval: Sequence[float]) -> str:
    margin = max(mean - interval[0], interval[1] - mean)
    return f"{_written(mean, interval)} ±{_written(margin, interval)}"
