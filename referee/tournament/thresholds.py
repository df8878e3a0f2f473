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
    if scale:
        low, high = mean_score_of(totals, games_a_deal, worth, scale).interval
        margin = max(score - low, high - score) * z / Z95
        return MeasuredScore(score, as_mean_score(score, margin, scale).interval, games)
    return MeasuredScore(score, _wilson([each / games_a_deal for each in totals], worth, z), games)


def _wilson(shares: Sequence[float], worth: float, z: float) -> tuple[float, float]:
    """Wilson's interval, with the deals' own spread, since the games of a deal share its cards."""
    mean = fmean(shares)
    deals = worth * len(shares)
    squares = worth * math.fsum((each - mean) ** 2 for each in shares)
    middle = (deals * mean + z**2 / 2) / (deals + z**2)
    margin = z * math.sqrt(squares + z**2 / 4) / (deals + z**2)
    return round(max(0, middle - margin), 4), round(min(1, middle + margin), 4)
