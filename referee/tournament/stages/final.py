"""A round robin that ranks everybody, and that is reopened for no more than it must be."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from referee.tournament.stages.choosing import filled, in_best_order, least_met, with_fewest_games
from referee.tournament.stages.meetings import Meetings
from referee.tournament.stages.rated import guest_pairing
from referee.tournament.stages.round_robin import RoundRobin
from referee.tournament.stages.stage import Pairing

_REAL_CHANCE = 0.01
"""Of a prize. A late entry with less is no longer played as a contender."""


@dataclass(frozen=True, kw_only=True)
class Final(RoundRobin):
    settled: Mapping[str, int] = field(default_factory=dict)
    """`games_had` when standings were last made. Those bots are owed only what they have lost."""

    @property
    def games_had(self) -> dict[str, int]:
        """Each bot's games that count towards its share. A guest has no share."""
        meetings = self._meetings_so_far
        had = dict(zip(meetings.names, meetings.games.tolist(), strict=True))
        return dict.fromkeys(self.guests, 0) | had

    @cached_property
    def _is_settled(self) -> np.ndarray:
        return np.array([name in self.settled for name in self._meetings_so_far.names], bool)

    @cached_property
    def _targets(self) -> np.ndarray:
        had = [self.settled.get(name, self.share.games) for name in self._meetings_so_far.names]
        return np.asarray(np.minimum(np.array(had, int), self.share.games))

    def _games_owed_by_pair(self, meetings: Meetings) -> np.ndarray:
        are_both_settled = self._is_settled[:, None] & self._is_settled
        return np.asarray(super()._games_owed_by_pair(meetings) * ~are_both_settled)

    def _is_owed_guest(self, meetings: Meetings, guest: str) -> np.ndarray:
        is_owed = super()._is_owed_guest(meetings, guest)
        return is_owed & ~self._is_settled if guest in self.settled else is_owed

    def _room(self, meetings: Meetings) -> float:
        return math.inf if self.settled else super()._room(meetings)

    @cached_property
    def _is_closed(self) -> bool:
        """It has standings, and nobody has come or gone since."""
        has_anyone_left = any(had and name not in self.names for name, had in self.settled.items())
        return bool(self.settled and self._is_settled.all() and not has_anyone_left)

    def _room_to_aim(self, meetings: Meetings) -> int:
        return 0 if self._is_closed else super()._room_to_aim(meetings)

    @cached_property
    def _late_targets(self) -> np.ndarray:
        """In an aimed final, the games that each late entry gets whatever the limit is.

        That is what a typical bot had. While it may yet take a prize, it is the most that any had.
        """
        had = [games for games in self.settled.values() if games]
        if not had or self._is_settled.all():
            return np.zeros(len(self._is_settled), int)
        chances = self.prospects.prize if self.prospects and self._are_prizes_open else {}
        names = self._meetings_so_far.names
        is_in_reach = [chances.get(name, 0) >= _REAL_CHANCE for name in names]
        return np.asarray(np.where(is_in_reach, max(had), int(np.median(had))) * ~self._is_settled)

    def _owed_to_late_entries(self, meetings: Meetings) -> np.ndarray:
        return np.asarray(np.maximum(self._late_targets - meetings.games, 0))

    def _aimed_games_left(self, meetings: Meetings) -> int:
        late = int(self._owed_to_late_entries(meetings).sum())
        return max(super()._aimed_games_left(meetings), late)

    def _aimed(self, meetings: Meetings) -> Iterator[Pairing]:
        while (owed := self._owed_to_late_entries(meetings)).any():
            first = with_fewest_games(meetings, np.flatnonzero(owed))
            yield self._against_the_field(meetings, first, int(owed[first]))
        yield from super()._aimed(meetings)

    def _pairings(self, meetings: Meetings) -> Iterator[Pairing]:
        """A small budget can leave islands, between which there is no order. Those are joined."""
        islands = _Islands()
        for booking in self.counted_bookings:
            islands.join(booking.lineup)
        for pairing in super()._pairings(meetings):
            islands.join(pairing.lineup)
            yield pairing
        while bridge := self._bridge(meetings, islands):
            islands.join(bridge.lineup)
            yield bridge
        for guest in self.guests:
            if meetings.names and islands.of(guest) != islands.of(meetings.names[0]):
                table = filled(meetings, [0], self._seats_beside_a_guest)
                yield guest_pairing(meetings, table, guest)

    def _bridge(self, meetings: Meetings, islands: "_Islands") -> Pairing | None:
        island = np.array([islands.of(name) for name in meetings.names])
        if len(set(island)) < 2:
            return None
        for first in np.argsort(meetings.games, kind="stable").tolist():
            free = meetings.free_to_join([first])
            if (overseas := free[island[free] != island[first]]).size:
                second = least_met(meetings, [first], overseas, self.table_size)
                table = filled(meetings, [first, second], self.table_size)
                deals = self._deals_for(meetings, table, self.share.games)
                return Pairing(in_best_order(meetings, table, deals), deals)
        return None


class _Islands:
    """Sets of bots that a chain of matches connects. Each goes by the name of one of its bots."""

    def __init__(self) -> None:
        self._leader: dict[str, str] = {}

    def of(self, name: str) -> str:
        leader = name
        while leader in self._leader:
            leader = self._leader[leader]
        if leader != name:
            self._leader[name] = leader  # a short cut for the next time
        return leader

    def join(self, lineup: Sequence[str]) -> None:
        leader = self.of(lineup[0])
        for name in lineup[1:]:
            if (other := self.of(name)) != leader:
                self._leader[other] = leader
