"""Counts who has played how much, and with whom."""

from collections.abc import Hashable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from referee.match.deals import seating
from referee.tournament.stages.stage import Entry

Bots = NDArray[np.intp]
"""Bots by their numbers."""


@cache
def _places_after(size: int, deals: int) -> list[tuple[int, int]]:
    orders = (seating(size, size, deal, 0) for deal in range(deals))
    return sorted({(order[seat], order[seat - 1]) for order in orders for seat in range(size)})


def neighbours(table: Sequence[int], deals: int) -> tuple[list[int], list[int]]:
    """Each bot, and the one that it sits after, over a match's deals. It indexes `followed`."""
    places = _places_after(len(table), deals)
    return [table[after] for after, _ in places], [table[before] for _, before in places]


class Meetings:
    """Counts for the entries that are not guests. Each is numbered by its place in `names`."""

    def __init__(self, entries: Sequence[Entry], guests: Sequence[str]) -> None:
        regulars = [entry for entry in entries if not entry.is_guest]
        count = len(regulars)
        self.names = [entry.name for entry in regulars]
        self.numbers = {name: bot for bot, name in enumerate(self.names)}
        self.owner_numbers: dict[Hashable, int] = {}
        """An owner goes by the number of their first bot."""
        self.owner = np.arange(count)
        for bot, entry in enumerate(regulars):
            if entry.owner is not None:
                self.owner[bot] = self.owner_numbers.setdefault(entry.owner, bot)
        self.games = np.zeros(count, int)
        self.matches = np.zeros(count, int)
        self.together = np.zeros((count, count), np.int32)
        """Each two bots' games at the same table."""
        self.followed = np.zeros((count, count), np.int32)
        """The matches in which the row's bot sat just after the column's."""
        self.has_met_guest = {guest: np.zeros(count, bool) for guest in guests}
        self.all_matches = 0
        self.all_games = 0
        """Without those with a guest, which come out of nobody's share."""

    def add(self, lineup: Sequence[str], games: int) -> None:
        self.all_matches += 1
        here = [self.numbers[name] for name in lineup if name in self.numbers]
        if guests := self.has_met_guest.keys() & lineup:
            for guest in guests:
                self.has_met_guest[guest][here] = True
            return
        self.all_games += games
        if len(here) == len(lineup) > 2:
            self.followed[neighbours(here, games // len(here))] += 1
        for bot in here:
            self.games[bot] += games
            self.matches[bot] += 1
            for other in here:
                self.together[bot, other] += games

    def free_to_join(self, table: Sequence[int]) -> Bots:
        """The bots whose owner has no bot at the table."""
        is_seated = np.zeros(len(self.owner), bool)
        is_seated[self.owner[list(table)]] = True
        return np.flatnonzero(~is_seated[self.owner])

    def lineup_of(self, table: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.names[bot] for bot in table)
