"""How the errors of the strengths go together. docs/methods.md explains the method.

Beyond a thousand bots, those that games tie most tightly together form a cohort. A bot's error is
then its cohort's, which is worked out in full, plus one of its own. In a smaller field each bot is
a cohort, and the result is exact.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from referee.tournament.ratings import network
from referee.tournament.ratings.arrays import Floats, Ints, sums
from referee.tournament.ratings.network import SparseMatrix, groups_linked

_RINGS = 4


class Cohorts(NamedTuple):
    of_bot: Ints
    size: int


def cohorts_in(information: SparseMatrix) -> Cohorts:
    """Joins the tightest links, a few at a time, until few enough cohorts are left."""
    size = information.network.size
    of_bot = np.arange(size)
    first = information.network.first
    second = information.network.second
    stiffness = -information.links
    own = information.diagonal
    while size > network.MOST_FOR_A_MATRIX and first.size:
        count = min(size - network.MOST_FOR_A_MATRIX, size // 3, first.size)
        tightness = stiffness / np.sqrt(own[first] * own[second])
        joined = np.argpartition(-tightness, count - 1)[:count]
        groups = groups_linked(size, first[joined], second[joined])
        leaders, merged = np.unique(groups, return_inverse=True)
        size = len(leaders)
        of_bot = merged[of_bot]
        own = sums(merged, own, size)
        ends = np.sort([merged[first], merged[second]], axis=0)
        are_apart = ends[0] != ends[1]
        keys, link = np.unique((ends[0] * size + ends[1])[are_apart], return_inverse=True)
        first, second = np.divmod(keys, size)
        stiffness = sums(link, stiffness[are_apart], len(keys))
    # More are left only if no games connect them, and then their ratings can't be compared anyway.
    size = min(size, network.MOST_FOR_A_MATRIX)
    return Cohorts(of_bot % max(size, 1), size)


@dataclass(frozen=True)
class Covariance:
    cohort: Ints
    shared: Floats
    """For each two cohorts."""
    private: Floats
    """What each bot's variance has beyond that."""

    @classmethod
    def sandwich(
        cls, cohorts: Cohorts, information: SparseMatrix, scatter: Floats, own_variance: Floats
    ) -> Self:
        """`scatter` has a row for each cohort."""
        inverse = np.linalg.inv(information.dense(*cohorts))
        shared = inverse @ scatter @ inverse
        if cohorts.size == len(own_variance):
            return cls(cohorts.of_bot, shared, np.zeros(cohorts.size))
        private = own_variance * information.diagonal / _net_information(information)
        # The mean of its members' own errors is in a cohort's error already.
        counted_twice = 1 / sums(cohorts.of_bot, 1 / private, cohorts.size)
        return cls(cohorts.of_bot, shared - np.diag(counted_twice), private)

    def between(self, first: Ints, second: Ints) -> Floats:
        """For each two bots that the arrays pair up."""
        shared = self.shared[self.cohort[first], self.cohort[second]]
        return np.asarray(shared + (first == second) * self.private[first])

    def of_difference(self, first: Ints, second: Ints) -> Floats:
        own = self.between(first, first) + self.between(second, second)
        return np.maximum(own - 2 * self.between(first, second), 0)

    def times(self, weights: Floats) -> Floats:
        """Each bot's covariance with a weighted sum of all the bots."""
        by_cohort = sums(self.cohort, weights, len(self.shared))
        return np.asarray((self.shared @ by_cohort)[self.cohort] + self.private * weights)


def _net_information(information: SparseMatrix) -> Floats:
    """Each bot's, less what is lost since its opponents' strengths are not known either.

    Each round takes in one more ring of opponents' opponents. This is belief propagation.
    """
    links = information.network
    squares = information.links**2
    net = information.diagonal
    first_loses = second_loses = np.zeros(len(squares))
    for _ in range(_RINGS):
        first_loses, second_loses = (
            squares / (net[links.second] + second_loses),
            squares / (net[links.first] + first_loses),
        )
        net = information.diagonal - links.by_bot(first_loses, second_loses)
    return net
