"""Whether a bot reaches a score against a house bot, or only had the luck.

Its games are looked at a few times, each time with twice as many. Play stops at the first look
whose interval holds no threshold. The looks share one 5% chance that an interval misses the true
score, so stopping early flatters nobody.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from referee.match.scoring import Scale
from referee.tournament.ratings.scores import Z95, as_mean_score, mean_score_of
from referee.tournament.sequential import ERROR_RATE, LEAST_DEALS_OF_SCORES

_LEAST_DEALS_OF_WINS = 20
_DISASTERS_MISSED = 3
_DOUBT = 1
"""Added to a sum of squares, so that a few deals that agree don't pass for certainty."""


class MeasuredScore(NamedTuple):
    """A bot's share of the wins against a house bot, or its mean score in a game of points."""

    score: float
    interval: Sequence[float] | None = None
    """None for an estimate from the ladder."""
    games: int = 0

    def straddles(self, threshold: float) -> bool:
        return self.interval is not None and self.interval[0] < threshold <= self.interval[1]


def looks_between(usual_deals: int, most_deals: int, scale: Scale | None) -> list[int]:
    """The number of deals at each look."""
    looks = [max(usual_deals, LEAST_DEALS_OF_SCORES if scale else _LEAST_DEALS_OF_WINS)]
    while looks[-1] < most_deals:
        looks.append(min(2 * looks[-1], most_deals))
    return looks


def measure_of(
    totals: Sequence[float], games_a_deal: int, worth: float, scale: Scale | None, looks: int
) -> MeasuredScore:
    """From the bot's total in each deal. `worth` is what a deal counts for."""
    z = NormalDist().inv_cdf(1 - ERROR_RATE / 2 / looks)
    games = len(totals) * games_a_deal
    score = round(round(math.fsum(totals), 6) / games, 4)
    by_deal = [each / games_a_deal for each in totals]
    if not scale:
        return MeasuredScore(score, _wilson(by_deal, worth, z), games)
    low, high = mean_score_of(totals, games_a_deal, worth, scale).interval
    error = max(score - low, high - score) / Z95
    # A lucky run lacks disasters, so it seems steady just when play would stop at it.
    wildest = max(abs(each - score) for each in by_deal) / (worth * len(by_deal))
    margin = z * math.sqrt(error**2 + _DISASTERS_MISSED * wildest**2)
    return MeasuredScore(score, as_mean_score(score, margin, scale).interval, games)


def _wilson(shares: Sequence[float], worth: float, z: float) -> tuple[float, float]:
    """Wilson's interval. A deal counts as one game, or as more where the deals agree."""
    mean = fmean(shares)
    deals = worth * len(shares)
    squares = worth * math.fsum((each - mean) ** 2 for each in shares)
    trials = deals * (deals * mean * (1 - mean) + _DOUBT) / (squares + _DOUBT)
    middle = (trials * mean + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(trials * mean * (1 - mean) + z**2 / 4) / (trials + z**2)
    return round(max(0, middle - margin), 4), round(min(1, middle + margin), 4)
