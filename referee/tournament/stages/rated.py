"""What the stages that are rated have in common."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from referee.tournament.ratings import (
    USUAL_PRIZE_PLACES,
    Pin,
    Pool,
    Prospects,
    Ratings,
    Standing,
    prospects_of,
    rate,
)
from referee.tournament.stages.meetings import Meetings
from referee.tournament.stages.share import Share, most_deals_after, share_of
from referee.tournament.stages.stage import Booking, Entry, Pairing, Stage

GUEST_GAMES = 16


@dataclass(frozen=True, kw_only=True)
class RatedStage(Stage[Standing]):
    fewest_opponents: ClassVar[int] = 20
    """For each bot, in a field that is too large for all to meet."""

    budget: float | None = None
    """In games. Without one, each bot gets its usual number."""
    former: Sequence[Entry] = ()
    """Bots that have left. Their games stay in the ratings."""
    pins: Sequence[Pin] = ()
    """The first of these that has rated games fixes the scale."""
    prize_places: int = USUAL_PRIZE_PLACES
    pools: Sequence[Pool] = ()
    """The outcomes of those bookings that no longer carry their own."""

    @abstractmethod
    def _pairings(self, meetings: Meetings) -> Iterator[Pairing]:
        """The matches owed. The caller adds each to `meetings` before asking for the next."""

    @abstractmethod
    def _games_owed(self, meetings: Meetings) -> np.ndarray:
        """How many games each bot is still owed."""

    def owed(self) -> Iterator[Pairing]:
        meetings = deepcopy(self._meetings_so_far)
        for pairing in self._pairings(meetings):
            meetings.add(pairing.lineup, pairing.games)
            yield pairing

    def standings(self) -> list[Standing]:
        return self._standings

    @cached_property
    def _standings(self) -> list[Standing]:
        return self.ratings.standings(entry.name for entry in self.entries)

    @cached_property
    def ratings(self) -> Ratings:
        outcomes = (each for booking in self.bookings for each in booking.outcomes)
        return rate(outcomes, self.pins, self.scale, self.pools)

    @property
    def contenders(self) -> list[str]:
        """The bots that could take a prize."""
        return [entry.name for entry in self.entries if entry.can_win]

    @cached_property
    def prospects(self) -> Prospects | None:
        return prospects_of(self.ratings, self.contenders, self.prize_places)

    @cached_property
    def _meetings_so_far(self) -> Meetings:
        return self._meetings_in(self.counted_bookings)

    def _meetings_in(self, bookings: Iterable[Booking]) -> Meetings:
        guests = [entry.name for entry in (*self.entries, *self.former) if entry.is_guest]
        meetings = Meetings(self.entries, guests)
        for booking in bookings:
            meetings.add(booking.lineup, booking.games)
        return meetings

    @cached_property
    def guests(self) -> list[str]:
        return [entry.name for entry in self.entries if entry.is_guest]

    @cached_property
    def table_size(self) -> int:
        """How many bots share a table. If that is fewer than the seats, they take several each."""
        return min(self.seats, len(set(self._meetings_so_far.owner.tolist())))

    @cached_property
    def share(self) -> Share:
        bots = len(self._meetings_so_far.names)
        return share_of(self._shared_budget, bots, self.table_size, self.fewest_opponents)

    @property
    def _shared_budget(self) -> float | None:
        """The games that are shared out equally."""
        return self.budget

    @property
    def games_left(self) -> int:
        """About how many games are owed, besides those that are booked."""
        owed = self._games_owed(self._meetings_so_far)
        return int(max(owed.sum() / max(self.table_size, 1), owed.max(initial=0)))

    def _deals_for(self, meetings: Meetings, table: list[int], games: int) -> int:
        """A match's length, when the first bot at its table is owed that many games there."""
        longest = most_deals_after(int(meetings.games[table[0]]), self.table_size)
        return max(1, min(math.ceil(games / len(table)), self.share.match_deals, longest))

    @property
    def _seats_beside_a_guest(self) -> int:
        return min(self.table_size, self.seats - 1)


def guest_pairing(meetings: Meetings, table: list[int], guest: str) -> Pairing:
    lineup = (*meetings.lineup_of(table), guest)
    return Pairing(lineup, max(1, GUEST_GAMES // len(lineup)), has_guest=True)
