"""Who has met whom. In a large contest few pairs have, so nothing here is kept for every pair."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, sums

MOST_FOR_A_MATRIX = 1000
"""A square matrix takes time that grows with the cube of its rows, so none has many more."""
_CLOSE_ENOUGH = 1e-3
"""The part of an equation's error that may remain. Newton's next step removes it."""


@dataclass(frozen=True)
class Network:
    """A link for each two bots that have shared a table. A duel is two sides of one table."""

    size: int
    # These have an item for each link.
    first: Ints
    second: Ints
    # These have an item for each of a table's duels.
    ours: Ints
    theirs: Ints
    link: Ints
    """For each duel in each of the outcomes' rows. It is past the end if a bot faces itself."""

    @classmethod
    def of(cls, arrays: OutcomeArrays) -> Self:
        ours, theirs = np.triu_indices(arrays.sides, 1)
        left = arrays.bots[:, ours]
        right = arrays.bots[:, theirs]
        is_real = arrays.taken[:, theirs] & (left != right)
        keys, of_duel = np.unique((left * arrays.size + right)[is_real], return_inverse=True)
        link = np.full(is_real.shape, len(keys))
        link[is_real] = of_duel
        first, second = np.divmod(keys, max(arrays.size, 1))
        return cls(arrays.size, first, second, ours, theirs, link)

    @property
    def is_complete(self) -> bool:
        return 2 * len(self.first) == self.size * (self.size - 1)

    def by_link(self, per_duel: Floats) -> Floats:
        return sums(self.link, per_duel, len(self.first) + 1)[:-1]

    def by_bot(self, for_first: Floats, for_second: Floats | None = None) -> Floats:
        """Each bot's sum over its links. Both ends get the same, unless two are given."""
        for_second = for_first if for_second is None else for_second
        return sums(self.first, for_first, self.size) + sums(self.second, for_second, self.size)

    def springs(self, stiffness: Floats) -> "SparseMatrix":
        """The matrix in which each link ties its two bots together that firmly."""
        return SparseMatrix(self, self.by_bot(stiffness), -stiffness)

    @cached_property
    def groups(self) -> Ints:
        return groups_linked(self.size, self.first, self.second)


def groups_linked(size: int, first: Ints, second: Ints) -> Ints:
    """For each of so many bots, the lowest-numbered one that a chain of those links leads to."""
    group = np.arange(size)
    while (group[first] != group[second]).any():
        ends = group[first], group[second]
        np.minimum.at(group, np.maximum(*ends), np.minimum(*ends))
        while (group[group] != group).any():
            group = group[group]
    return group


@dataclass(frozen=True)
class SparseMatrix:
    """A symmetric matrix, with a row for each bot and zeros for the pairs that have not met."""

    network: Network
    diagonal: Floats
    links: Floats

    def __add__(self, other: Self) -> Self:
        return replace(
            self, diagonal=self.diagonal + other.diagonal, links=self.links + other.links
        )

    def plus_diagonal(self, added: Floats | float) -> Self:
        return replace(self, diagonal=self.diagonal + added)

    def scaled(self, factor: Floats) -> Self:
        """With each bot's own part multiplied by its factor."""
        of_link = np.sqrt(factor[self.network.first] * factor[self.network.second])
        return replace(self, diagonal=self.diagonal * factor, links=self.links * of_link)

    def times(self, vector: Floats) -> Floats:
        network = self.network
        from_links = network.by_bot(
            self.links * vector[network.second], self.links * vector[network.first]
        )
        return self.diagonal * vector + from_links

    def dense(self, row_of: Ints, size: int) -> Floats:
        """As an ordinary matrix. Bots that are given the same row are added together."""
        cells = row_of[self.network.first] * size + row_of[self.network.second]
        half = sums(cells, self.links, size * size).reshape(size, size)
        return half + half.T + np.diag(sums(row_of, self.diagonal, size))

    def solve(self, target: Floats) -> Floats:
        """The vector that it turns into the target. A large one uses conjugate gradients."""
        size = self.network.size
        if size <= MOST_FOR_A_MATRIX:
            return np.asarray(np.linalg.solve(self.dense(np.arange(size), size), target))
        answer = np.zeros(size)
        left = target
        direction = left / self.diagonal
        error = first_error = left @ direction
        while error > _CLOSE_ENOUGH**2 * first_error:
            moved = self.times(direction)
            length = error / (direction @ moved)
            answer += length * direction
            left = left - length * moved
            last_error = error
            error = left @ (left / self.diagonal)
            direction = left / self.diagonal + error / last_error * direction
        return answer
