"""Two measures of how far a pair's results are from what the strengths predict.

The gain is the friend's share of all the points at their tables. The transfer is its share of
those that the two took, which shows a sacrifice much sooner.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.tournament.ratings.arrays import Floats, sums
from referee.tournament.teamwork.baseline import Baseline, at_least
from referee.tournament.teamwork.pairs import Mask

_LEAST_FREE = 0.02
_LEAST_ROUGH_FREE = 0.2
_MOST_FOR_TASTES = 0.2
_WILDEST_HONEST = 3
"""In standard deviations. A pair beyond it adds no more to the spread."""
_SPREAD_MARGIN = 2
"""The spread is rough, and a few honest pairs lie far out, so it counts this many times."""
_OWN_SPREAD_SLACK = 3
"""In standard errors. One bot has few pairs, so only a clear spread among them counts."""
_FEW_FIGURES = 20
_USUAL_SPREAD = 0.35
"""Of honest pairs' log odds, in a game that suits the ratings badly."""


@dataclass(frozen=True)
class Measure:
    """Its arrays have a number for each pair."""

    baseline: Baseline
    is_transfer: bool

    @cached_property
    def _stakes(self) -> Floats:
        """For each seating, the points of which the friend takes a share."""
        pairs, points = self.baseline.pairs, self.baseline.points
        if self.is_transfer:
            return pairs.of_friend(points) + pairs.of_helper(points)
        return self.baseline.games[pairs.table]

    @cached_property
    def _shares(self) -> Floats:
        """For each seating, the share that the strengths predict."""
        pairs, chances = self.baseline.pairs, self.baseline.chances
        friends = pairs.of_friend(chances)
        return friends / (friends + pairs.of_helper(chances)) if self.is_transfer else friends

    @cached_property
    def _variances(self) -> Floats:
        return self._stakes * self._shares * (1 - self._shares)

    @cached_property
    def _totals(self) -> tuple[Floats, Floats, Floats]:
        """The stakes, what the friend took of them, and what it was expected to."""
        pairs = self.baseline.pairs
        taken = pairs.total(pairs.of_friend(self.baseline.points))
        expected = pairs.total(self._stakes * self._shares)
        return pairs.total(self._stakes) + 2e-9, taken + 1e-9, expected + 1e-9

    @cached_property
    def variance(self) -> Floats:
        """Of what the friend took, if games were independent."""
        return self.baseline.pairs.total(self._variances) + 1e-9

    @cached_property
    def _excess(self) -> Floats:
        _, taken, expected = self._totals
        return taken - expected

    @property
    def room(self) -> Floats:
        """How much more than expected the friend could have taken."""
        stakes, _, expected = self._totals
        return stakes - expected

    @cached_property
    def _deviance(self) -> Floats:
        """The excess in standard deviations, by the binomial likelihood: counts may be small."""
        stakes, taken, expected = self._totals
        # The likelihood makes too much of a clean sweep, so that counts as a near one.
        least = np.minimum(self.baseline.win_size, np.minimum(expected, stakes - expected)) / 2
        taken = np.clip(taken, least, stakes - least)
        left, expected_left = (np.maximum(stakes - each, 1e-9) for each in (taken, expected))
        log_ratio = taken * np.log(taken / expected) + left * np.log(left / expected_left)
        binomial_variance = expected * expected_left / stakes
        squared = 2 * np.maximum(log_ratio, 0) * binomial_variance / self.variance
        return np.asarray(np.sign(self._excess) * np.sqrt(squared))

    @property
    def _helpers_part(self) -> float:
        """How much the helper's strength moves this measure, beside the friend's."""
        return 1 if self.is_transfer else 1 / (self.baseline.arrays.sides - 1)

    @cached_property
    def _free_of_tastes(self) -> Floats:
        """The part of the variance that tastes leave. It holds while they explain little."""
        baseline, pairs = self.baseline, self.baseline.pairs
        friends = pairs.total(self._variances * pairs.of_friend(baseline.company))
        helpers = pairs.total(self._variances * pairs.of_helper(baseline.company))
        used = friends**2 / baseline.taste_information[pairs.friend]
        used += (self._helpers_part * helpers) ** 2 / baseline.taste_information[pairs.helper]
        return np.asarray(1 - np.minimum(used / self.variance, _MOST_FOR_TASTES))

    @cached_property
    def rough_free(self) -> Floats:
        """The part of the variance that is left, once strengths are fitted to the same games."""
        baseline, pairs = self.baseline, self.baseline.pairs
        doubt = 1 / pairs.total_of_friend(baseline.own_information)
        doubt += self._helpers_part**2 / pairs.total_of_helper(baseline.own_information)
        used = self.variance * doubt * (1 - 1 / baseline.arrays.size)
        return np.asarray(np.maximum(1 - used, _LEAST_ROUGH_FREE) * self._free_of_tastes)

    def _free(self, pair: int) -> float:
        """As `rough_free`, more exactly. It is 0 if only the pair's tables connect its bots."""
        baseline, pairs = self.baseline, self.baseline.pairs
        seatings = np.flatnonzero(pairs.pair == pair)
        tables = pairs.table[seatings]
        each = np.arange(len(seatings))
        variances = self._variances[seatings]
        slopes = np.zeros((len(seatings), baseline.arrays.sides))
        if self.is_transfer:
            slopes[each, pairs.helper_side[seatings]] = -variances
        else:
            expected = self._stakes[seatings] * self._shares[seatings]
            slopes -= expected[:, None] * baseline.chances[tables]
        slopes[each, pairs.friend_side[seatings]] = variances
        slope = sums(baseline.arrays.bots[tables], slopes, baseline.arrays.size)
        used = slope @ np.linalg.solve(baseline.information, slope) / self.variance[pair]
        return float((1 - used) * self._free_of_tastes[pair])

    @cached_property
    def dispersion(self) -> Floats:
        pairs, each = self.baseline.pairs, self.baseline.dispersion
        if self.is_transfer or self.baseline.arrays.sides == 2:
            return (each[pairs.friend] + each[pairs.helper]) / 2
        return each[pairs.friend]

    def _own_dispersion(self, pair: int) -> float:
        """Among the pair's own deals, so that one huge pot is not taken for a habit."""
        baseline, pairs, rows = self.baseline, self.baseline.pairs, self.baseline.ratings.arrays
        seating_at = np.full(len(baseline.kept), -1)
        seatings = np.flatnonzero((pairs.pair == pair) & baseline.kept[pairs.table])
        seating_at[pairs.table[seatings]] = seatings
        row = np.flatnonzero(seating_at[baseline.tables.of_row] >= 0)
        seating = seating_at[baseline.tables.of_row[row]]
        points = baseline.tables.points_of_row
        taken = points[row, pairs.friend_side[seating]]
        both = taken + points[row, pairs.helper_side[seating]]
        stakes = both if self.is_transfer else rows.games[row]
        all_stakes, all_taken, expected = (each[pair] for each in self._totals)
        strays = taken - stakes * (self._shares[seating] + self._excess[pair] / all_stakes)
        # The likelihood has already allowed for a share near a half being the most variable.
        widening = all_taken * (all_stakes - all_taken) / (expected * (all_stakes - expected))
        dispersion = rows.repeats[row] @ strays**2 / (self.variance[pair] * max(widening, 1))
        return float(at_least(dispersion, rows.repeats[row].sum()))

    @property
    def luck(self) -> Floats:
        """The standard deviation of what the friend takes beyond what is expected."""
        return np.asarray(np.sqrt(self.variance * self.dispersion * self.rough_free))

    @cached_property
    def rough_scores(self) -> Floats:
        """In standard deviations of luck."""
        return np.asarray(self._deviance / np.sqrt(self.dispersion * self.rough_free))

    def _spread_among(self, chosen: Mask, slack: float) -> float:
        """The variance of those pairs' true log odds about what the strengths predict."""
        chosen = chosen & self.baseline.can_tell
        if not chosen.any():
            return 0
        squares = self.rough_scores[chosen] ** 2
        precision = (self.variance * self.rough_free / self.dispersion)[chosen]
        samples = max(min(len(squares), self.baseline.freedom), 1)
        by_luck = 1 + slack * np.sqrt(2 / samples)
        spread = 0.0  # it grows until the pairs' scores are as spread as luck would make them
        for _ in range(20):
            expected = 1 + spread * precision
            seen = np.minimum(squares / expected, _WILDEST_HONEST**2).mean()
            spread = max(0, spread + (seen - by_luck) / (precision / expected).mean())
        return _SPREAD_MARGIN * float(spread)

    def spread_in_field(self) -> float:
        """Where few tables are left to show it, it is taken to be wide."""
        doubt = math.exp(-max(self.baseline.freedom, 0) / _FEW_FIGURES)
        seen = self._spread_among(self.baseline.can_tell, 0)
        return seen * (1 + 3 * doubt) + (_USUAL_SPREAD * self.baseline.win_size * doubt) ** 2

    def spread_around(self, pair: int) -> float:
        """The field's, or that of either bot if its results depend more on its company."""
        pairs = self.baseline.pairs
        bots = pairs.friend[pair], pairs.helper[pair]
        own = (self._spread_among(pairs.friend == bot, _OWN_SPREAD_SLACK) for bot in bots)
        return max(self.spread_in_field(), *own)

    def score(self, pair: int, honest: Baseline) -> float:
        """In standard deviations of an honest pair, as the tables in `honest` show those to be."""
        free = self._free(pair)
        if free < _LEAST_FREE:
            return 0
        others = Measure(honest, self.is_transfer)
        dispersion = max(others.dispersion[pair], self._own_dispersion(pair))
        variance = dispersion + others.spread_around(pair) * self.variance[pair] * free
        return float(self._deviance[pair] / np.sqrt(variance * free))
