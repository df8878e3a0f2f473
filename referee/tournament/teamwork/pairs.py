"""The tables that were played, and the pairs of bots that might have worked together at them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, sums

Mask = NDArray[np.bool_]
_Number = TypeVar("_Number", bound=np.generic)


@dataclass(frozen=True)
class Cast:
    """Who is behind the names in the games. By default each name is a bot."""

    bot_of: Mapping[str, str] = field(default_factory=dict)
    """For a version that has been replaced, the name of its bot's latest that has games."""
    house: Collection[str] = ()
    """Bots that neither help nor are helped."""

    def bot(self, name: str) -> str:
        return self.bot_of.get(name, name)


class SummedTables(NamedTuple):
    """One row for each set of bots that sat together."""

    arrays: OutcomeArrays
    deals: Floats
    of_row: Ints
    """The table of each row that was summed."""
    points_of_row: Floats

    @classmethod
    def of(cls, rows: OutcomeArrays) -> Self:
        lineups, of_row = np.unique(
            np.where(rows.taken, rows.bots, -1), axis=0, return_inverse=True
        )
        of_row = of_row.ravel()
        games = sums(of_row, rows.all_games, len(lineups))
        points = np.zeros(lineups.shape)
        np.add.at(points, of_row, rows.points * rows.repeats[:, None])
        tables = []
        for lineup, played, taken in zip(lineups, games, points, strict=True):
            names = [rows.names[bot] for bot in lineup if bot >= 0]
            tables.append((((names, played, taken[: len(names)]),), 1))
        deals = sums(of_row, rows.repeats, len(lineups))
        return cls(OutcomeArrays.of(tables), deals, of_row, per_bot(rows, rows.points))


def per_bot(arrays: OutcomeArrays, per_side: Floats) -> Floats:
    """Adds up the sides of a bot that has several, on the first of them."""
    same = arrays.bots[:, :, None] == arrays.bots[:, None, :]
    return np.asarray(np.einsum("rst,rt->rs", same, per_side * arrays.taken) * arrays.first)


@dataclass(frozen=True)
class Pairs:
    """Each ordered pair that met, and a seating for each table at which it did.

    A helper is all of a bot's versions. A friend with several is in two pairs with each helper:
    once with all of them, for more games, and once with the present one, which holds the rank.
    """

    bot_of: Ints
    """For each version, the present one."""
    # For each pair.
    helper: Ints
    friend: Ints
    is_present_only: Mask
    are_entrants: Mask
    """A pair with a house bot is never a suspect, but shows what honest pairs are like."""
    # For each seating.
    pair: Ints
    table: Ints
    helper_side: Ints
    friend_side: Ints

    @classmethod
    def of(cls, tables: OutcomeArrays, cast: Cast) -> Self:
        size = tables.size
        bot_of = np.array([tables.index[cast.bot(name)] for name in tables.names])
        is_entrant = np.array([name not in cast.house for name in tables.names])
        bots = bot_of[tables.bots]
        are_two = bots[:, :, None] != bots[:, None, :]
        seatings = np.argwhere(tables.first[:, :, None] & tables.first[:, None, :] & are_two)
        friend_version = tables.bots[seatings[:, 0], seatings[:, 2]]
        again = seatings[np.bincount(bot_of, minlength=size)[friend_version] > 1]
        is_again = np.repeat([0, 1], [len(seatings), len(again)])
        table, helper_side, friend_side = np.concatenate([seatings, again]).T
        keys = (bots[table, helper_side] * size + bots[table, friend_side]) * 2 + is_again
        keys, pair = np.unique(keys, return_inverse=True)
        helper, friend = np.divmod(keys // 2, size)
        return cls(
            bot_of=bot_of,
            helper=helper,
            friend=friend,
            is_present_only=keys % 2 == 1,
            are_entrants=is_entrant[helper] & is_entrant[friend],
            pair=pair,
            table=table,
            helper_side=helper_side,
            friend_side=friend_side,
        )

    @cached_property
    def size(self) -> int:
        return len(self.helper)

    def of_helper(self, per_side: NDArray[_Number]) -> NDArray[_Number]:
        return per_side[self.table, self.helper_side]

    def of_friend(self, per_side: NDArray[_Number]) -> NDArray[_Number]:
        return per_side[self.table, self.friend_side]

    def total(self, per_seating: Floats) -> Floats:
        return sums(self.pair, per_seating, self.size)

    def total_of_helper(self, per_version: Floats) -> Floats:
        return sums(self.bot_of, per_version, len(per_version))[self.helper]

    def total_of_friend(self, per_version: Floats) -> Floats:
        of_all = sums(self.bot_of, per_version, len(per_version))
        return np.where(self.is_present_only, per_version[self.friend], of_all[self.friend])

    def versions_of_friend(self, pair: int) -> Mask:
        versions = np.arange(len(self.bot_of)) if self.is_present_only[pair] else self.bot_of
        return np.asarray(versions == self.friend[pair])

    def tables_of(self, pair: int) -> Ints:
        return np.asarray(self.table[self.pair == pair])
