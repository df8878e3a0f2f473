"""How far ratings are bent by uneven meetings, where one bot's style suits another's.

If A beats B, B beats C and C beats A, then a rating depends on whom the bot has met most. No
interval allows for that, so a schedule that is uneven on purpose must keep it small.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from referee.tournament.ratings.arrays import Floats, sums
from referee.tournament.ratings.elo import Ratings

_CLEARLY = 2
"""In standard errors."""


def bend_of(ratings: Ratings, names: Sequence[str]) -> float:
    """A rating's squared bias as a part of its variance, on average over those bots."""
    bots = [ratings.arrays.index[name] for name in names]
    surprise, surprise_squared, information, information_squared = (
        each[np.ix_(bots, bots)] for each in _sums_by_pair(ratings)
    )
    # Luck doesn't last from one deal of a pair to another, so what lasts is style.
    lasting = (surprise**2 - surprise_squared).sum()
    weight = (information**2 - information_squared).sum()
    if weight <= 0 or lasting <= _CLEARLY * 2 * np.linalg.norm(surprise_squared):
        return 0.0
    strength = ratings.fit.strength[bots]
    chance = _chance_against(strength[:, None], strength)
    if_even = chance * (1 - chance) * (information > 0)
    unevenness = ((_shares(information) - _shares(if_even)) ** 2).sum(axis=1)
    return float(lasting / weight * (unevenness / ratings.fit.own_variance[bots]).mean())


def _sums_by_pair(ratings: Ratings) -> list[Floats]:
    """Over each two bots' deals: the row's surprise and its square, and the same of information."""
    arrays = ratings.arrays
    strength = ratings.fit.strength[arrays.bots]
    size = arrays.size
    totals = np.zeros((4, size, size))
    for ours, theirs in combinations(range(arrays.sides), 2):
        chance = _chance_against(strength[:, ours], strength[:, theirs])
        at_stake = arrays.points[:, ours] + arrays.points[:, theirs]
        surprise = arrays.points[:, ours] - chance * at_stake
        information = at_stake * chance * (1 - chance)
        deals = arrays.repeats * arrays.first[:, ours] * arrays.first[:, theirs]
        pair = arrays.bots[:, ours] * size + arrays.bots[:, theirs]
        parts = surprise, surprise**2, information, information**2
        for total, part in zip(totals, parts, strict=True):
            total += sums(pair, deals * part, size * size).reshape(size, size)
    return [totals[0] - totals[0].T, *(total + total.T for total in totals[1:])]


def _chance_against(ours: Floats, theirs: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(theirs - ours)))


def _shares(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-12))
