"""A field that plays a budget of games, as evenly as it can or else aimed at the prizes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.tournament.ratings import StopReason, ending_of
from referee.tournament.ratings.bend import bend_of
from referee.tournament.ratings.prospects import SURE_ENOUGH_TO_STOP
from referee.tournament.stages import aiming
from referee.tournament.stages.choosing import filled, in_best_order, least_met, with_fewest_games
from referee.tournament.stages.meetings import Meetings
from referee.tournament.stages.rated import RatedStage, guest_pairing
from referee.tournament.stages.stage import Pairing


@dataclass(frozen=True, kw_only=True)
class RoundRobin(RatedStage):
    """A bot that joins late gets its whole share, even if the others have used up the budget."""

    aims_at_prizes: bool = False
    """Only an opening is then shared out, and the budget is a limit. What is owed after the opening
    depends on results, so `owed` gives one step of it, and must be asked again."""

    @cached_property
    def is_aimed(self) -> bool:
        """With fewer than two contenders there is nothing to aim at, and play is balanced."""
        regulars = set(self.contenders).difference(self.guests)
        return self.aims_at_prizes and len(regulars) > 1 and self.table_size > 1

    @property
    def ending(self) -> StopReason:
        return ending_of(self.prospects, is_aimed=self.is_aimed, is_over=self.is_complete)

    @property
    def games_left(self) -> int:
        """If it is aimed, this is the most that could be left."""
        if not self.is_aimed:
            return super().games_left
        return max(super().games_left, self._aimed_games_left(self._meetings_so_far))

    def _pairings(self, meetings: Meetings) -> Iterator[Pairing]:
        if self.share.pair_deals:
            yield from self._every_pair(meetings)
        else:
            yield from self._equal_shares(meetings)
        for guest in self.guests:
            while (waiting := np.flatnonzero(self._is_owed_guest(meetings, guest))).size:
                table = filled(meetings, [int(waiting[0])], self._seats_beside_a_guest)
                yield guest_pairing(meetings, table, guest)
        if self.is_aimed:
            yield from self._aimed(meetings)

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

    @property
    def _limit(self) -> float:
        if self.budget is None:
            return aiming.usual_limit(len(self._meetings_so_far.names), self.table_size)
        return self.budget

    @property
    def _opening(self) -> float:
        return aiming.opening_of(self._limit, len(self._meetings_so_far.names), self.table_size)

    @property
    def _shared_budget(self) -> float | None:
        return self._opening if self.is_aimed else self.budget

    @property
    def _are_prizes_open(self) -> bool:
        return not (self.prospects and self.prospects.order_is_right >= SURE_ENOUGH_TO_STOP)

    def _room_to_aim(self, meetings: Meetings) -> int:
        """In games, which make whole deals."""
        deals = max(self._limit - meetings.all_games, 0) // self.table_size
        return int(deals) * self.table_size if deals and self._are_prizes_open else 0

    def _aimed_games_left(self, meetings: Meetings) -> int:
        return self._room_to_aim(meetings)

    @cached_property
    def _meetings_played(self) -> Meetings:
        played = [each for each in self.bookings if each.is_played]
        is_all_played = len(played) == len(self.counted_bookings)
        return self._meetings_so_far if is_all_played else self._meetings_in(played)

    @cached_property
    def _aim(self) -> aiming.Aim | None:
        """None while the ratings are too few to aim by, or aiming has begun to bend them."""
        played = self._meetings_played
        best_first = self.prospects.first if self.prospects else ()
        ranked = [name for name in best_first if name in played.numbers]
        rated = [name for name in played.names if name in self.ratings]
        if len(ranked) < 2 or bend_of(self.ratings, rated) > aiming.MOST_BEND:
            return None
        return aiming.Aim(self.ratings, ranked, self.prize_places, played)

    def _aimed(self, meetings: Meetings) -> Iterator[Pairing]:
        end_of_step = aiming.GROWTH * self._meetings_played.all_games
        while meetings.all_games < end_of_step and (room := self._room_to_aim(meetings)):
            first = self._aim.next_bot(meetings) if self._aim else int(np.argmin(meetings.games))
            yield self._against_the_field(meetings, first, room)

    def _against_the_field(self, meetings: Meetings, bot: int, most_games: int) -> Pairing:
        table = aiming.against_the_field(meetings, bot, self.table_size)
        deals = aiming.aimed_deals(self._opening, meetings, self.table_size)
        deals = min(deals, math.ceil(most_games / self.table_size))
        return Pairing(in_best_order(meetings, table, deals), deals)
