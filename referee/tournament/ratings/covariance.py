"""How the errors of the strengths go together. docs/methods.md explains the method.

Beyond a thousand bots, those that played at about the same time form a cohort. A bot's error is
then its cohort's, which is worked out in full, plus one of its own. In a smaller field each bot is
a cohort, and the result is exact.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from referee.tournament.ratings import network
from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, sums
from referee.tournament.ratings.network import SparseMatrix

_MOST_GROUPS_APART = 200


class Cohorts(NamedTuple):
    of_bot: Ints
    size: int


def cohorts_in(arrays: OutcomeArrays, groups: Ints) -> Cohorts:
    members = math.ceil(arrays.size / network.MOST_FOR_A_MATRIX)
    if members <= 1:
        return Cohorts(np.arange(arrays.size), arrays.size)
    rows = np.arange(len(arrays.bots), dtype=float)[:, None]
    mid_life = arrays.by_bot(rows) / arrays.by_bot(np.ones_like(rows))
    # Groups that no games connect share no cohort, unless there are very many.
    group_rank = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]
    place = np.argsort(np.lexsort((mid_life, group_rank)))
    keys = place // members + np.minimum(group_rank, _MOST_GROUPS_APART)
    distinct, of_bot = np.unique(keys, return_inverse=True)
    return Cohorts(of_bot, len(distinct))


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
    """Each bot's, less what is lost since its opponents' strengths are not known either."""
    links = information.network
    own = information.diagonal
    squares = information.links**2
    return own - links.by_bot(squares / own[links.second], squares / own[links.first])
