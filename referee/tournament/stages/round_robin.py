"""A field that plays a budget of games, as evenly as it can."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from referee.tournament.stages.choosing import filled, in_best_order, least_met, with_fewest_games
from referee.tournament.stages.meetings import Meetings
from referee.tournament.stages.rated import RatedStage, guest_pairing
from referee.tournament.stages.stage import Pairing


@dataclass(frozen=True, kw_only=True)
class RoundRobin(RatedStage):
    """A bot that joins late gets its whole share, even if the others have used up the budget."""

    def _pairings(self, meetings: Meetings) -> Iterator[Pairing]:
        if self.share.pair_deals:
            yield from self._every_pair(meetings)
        else:
            yield from self._equal_shares(meetings)
        for guest in self.guests:
            while (waiting := np.flatnonzero(self._is_owed_guest(meetings, guest))).size:
                table = filled(meetings, [int(waiting[0])], self._seats_beside_a_guest)
                yield guest_pairing(meetings, table, guest)

    def _is_owed_guest(self, meetings: Meetings, guest: str) -> np.ndarray:
        return ~meetings.has_met_guest[guest]

    def _games_owed(self, meetings: Meetings) -> np.ndarray:
        if self.share.pair_deals:
            return np.asarray(self._games_owed_by_pair(meetings).sum(axis=1))
        return np.asarray(np.maximum(self._targets - meetings.games, 0))

    @property
    def _targets(self) -> np.ndarray | int:
        """The games that each bot should end with."""
        return self.share.games

    def _games_owed_by_pair(self, meetings: Meetings) -> np.ndarray:
        are_rivals = meetings.owner[:, None] != meetings.owner
        return np.asarray(np.maximum(2 * self.share.pair_deals - meetings.together, 0) * are_rivals)

    def _every_pair(self, meetings: Meetings) -> Iterator[Pairing]:
        by_pair = self._games_owed_by_pair(meetings)
        by_bot = by_pair.sum(axis=1)
        while (waiting := np.flatnonzero(by_bot)).size:
            first = with_fewest_games(meetings, waiting)
            second = least_met(meetings, [first], np.flatnonzero(by_pair[first]), 2)
            table = [first, second]
            deals = self._deals_for(meetings, table, int(by_pair[first, second]))
            by_pair[table, table[::-1]] -= 2 * deals
            by_bot[table] -= 2 * deals
            yield Pairing(meetings.lineup_of(table), deals)

    def _equal_shares(self, meetings: Meetings) -> Iterator[Pairing]:
        while (owed := self._games_owed(meetings)).any():
            first = with_fewest_games(meetings, np.flatnonzero(owed))
            table = filled(meetings, [first], self.table_size)
            deals = self._deals_for(meetings, table, int(owed[first]))
            # Shares seldom fill whole tables. The budget wins over a bot's last match.
            if owed[first] <= min(self.share.match_deals * len(table), meetings.games[first]):
                deals = int(min(deals, self._room(meetings) / len(table)))
            if deals < 1:
                return
            yield Pairing(in_best_order(meetings, table, deals), deals)

    def _room(self, meetings: Meetings) -> float:
        return math.inf if self.budget is None else self.budget - meetings.all_games
