"""A round robin that versions join and leave as it runs. Each gets a share of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from referee.tournament.budget import USUAL_GAMES_EACH
from referee.tournament.ratings import Standing
from referee.tournament.ratings.elo import SETTLED_DEALS
from referee.tournament.stages.choosing import filled, in_best_order, least_met, with_fewest_games
from referee.tournament.stages.meetings import Bots, Meetings
from referee.tournament.stages.rated import RatedStage, guest_pairing
from referee.tournament.stages.stage import Booking, Pairing
from referee.tournament.stages.turns import REMEMBERED_MATCHES, UNKNOWN_SECONDS, Turns

PLACEMENT_MATCHES = 7
LEAD_SECONDS = 30
"""An owner who has lately taken so much more time than one who is owed games sits out."""
PART_FOR_A_PLACE = 0.9
"""Of its share. A little less than all, since a share changes as versions come and go."""
GUEST_SETTLING_GAMES = 100
# Where in the field a newcomer's first opponents stand, from the weakest to the strongest.
_SPREAD = (0.5, 0.85, 0.15, 0.67, 0.33, 1.0, 0.0)
_SPREAD_REACH = 1 / 40
"""So much of the field, either way, will do as well. Or a few bots would meet every newcomer."""


@dataclass(frozen=True, kw_only=True)
class Ladder(RatedStage):
    fewest_opponents = 10  # no prize hangs on it, and it plays far more matches than a final

    def standings(self) -> list[Standing]:
        """A version that has not had its games is provisional, and comes after all that have.

        Otherwise an entrant could upload until a lucky start put them first.
        """
        return self._placed + self._provisional

    @cached_property
    def _bookings_of_entries(self) -> list[Booking]:
        """On an old ladder, most matches are between versions that have since retired."""
        return [each for each in self.bookings if not self.names.isdisjoint(each.lineup)]

    @cached_property
    def _placed(self) -> list[Standing]:
        games: Counter[str] = Counter()
        for booking in self._bookings_of_entries:
            games.update(dict.fromkeys(booking.lineup, booking.games * booking.is_played))
        ready = [
            each
            for each in super().standings()
            if each.group == 1
            and each.deals >= SETTLED_DEALS
            and games[each.name] >= self._games_for_a_place(each.name)
        ]
        # Their ranges still allow for the provisional, who may turn out to be better.
        among_themselves = self.ratings.standings([each.name for each in ready], with_ranks=False)
        return [
            replace(each, provisional=False, ahead_of_next=placed.ahead_of_next)
            for each, placed in zip(ready, among_themselves, strict=True)
        ]

    @cached_property
    def _provisional(self) -> list[Standing]:
        placed = {each.name for each in self._placed}
        rest = (each for each in super().standings() if each.name not in placed)
        return [replace(each, provisional=True, ahead_of_next=None) for each in rest]

    def _games_for_a_place(self, name: str) -> float:
        if name in self.guests:
            return self._guest_games
        return PART_FOR_A_PLACE * min(self.share.games, USUAL_GAMES_EACH)

    @property
    def _guest_games(self) -> int:
        enough = max(GUEST_SETTLING_GAMES, SETTLED_DEALS * (self._seats_beside_a_guest + 1))
        return min(self.share.games, enough)

    def expected_seconds(self, lineup: Sequence[str]) -> list[float]:
        """What each bot took in its latest match."""
        return [self._latest_seconds.get(name, UNKNOWN_SECONDS) for name in lineup]

    @cached_property
    def _latest_seconds(self) -> dict[str, float]:
        return {
            name: seconds
            for booking in self._bookings_of_entries
            for name, seconds in zip(booking.lineup, booking.seconds_each, strict=False)
        }

    @cached_property
    def _elo(self) -> np.ndarray:
        rated = {each.name: each.elo for each in self.standings()}
        return np.array([rated.get(name, np.nan) for name in self._meetings_so_far.names])

    def _games_owed(self, meetings: Meetings) -> np.ndarray:
        """One that has had its share is still owed a deal with each rival that it has not met."""
        owed: np.ndarray = np.maximum(self.share.games - meetings.games, 0)
        if self.share.pair_deals:
            for bot in np.flatnonzero(owed == 0):
                others = meetings.together[bot, meetings.owner != meetings.owner[bot]]
                owed[bot] = 2 * np.count_nonzero(others == 0)
        return owed

    def _turns_so_far(self, meetings: Meetings) -> Turns:
        owner_of = {
            entry.name: meetings.owner_numbers[entry.owner]
            for entry in self.former
            if entry.owner in meetings.owner_numbers
        }
        owner_of.update(zip(meetings.names, meetings.owner.tolist(), strict=True))
        forgotten = max(len(self.counted_bookings) - REMEMBERED_MATCHES, 0)
        turns = Turns(owner_of, len(meetings.names), count=forgotten)
        for booking in self.counted_bookings[forgotten:]:
            if meetings.has_met_guest.keys().isdisjoint(booking.lineup):
                turns.add(
                    booking.lineup, booking.seconds_each or self.expected_seconds(booking.lineup)
                )
        return turns

    def _pairings(self, meetings: Meetings) -> Iterator[Pairing]:
        turns = self._turns_so_far(meetings)
        while pairing := self._next(meetings, turns):
            turns.add(pairing.lineup, self.expected_seconds(pairing.lineup))
            yield pairing
        for guest in self.guests if meetings.names else ():
            yield from self._for_a_guest(meetings, guest)

    def _for_a_guest(self, meetings: Meetings, guest: str) -> Iterator[Pairing]:
        """In spare time it meets each version once, and then the better ones until it settles."""
        games = [each.games for each in self.counted_bookings if guest in each.lineup]
        best = np.argsort(-np.nan_to_num(self._elo), kind="stable")[: 1 + len(meetings.names) // 4]
        while (unmet := np.flatnonzero(~meetings.has_met_guest[guest])).size or sum(
            games
        ) < self._guest_games:
            first = unmet[0] if unmet.size else best[len(games) % len(best)]
            table = filled(meetings, [int(first)], self._seats_beside_a_guest)
            pairing = replace(guest_pairing(meetings, table, guest), is_for_spare_time=True)
            games.append(pairing.games)
            yield pairing

    def _next(self, meetings: Meetings, turns: Turns) -> Pairing | None:
        owed = self._games_owed(meetings)
        is_short = meetings.games < self.share.games
        lead = _lead_in_time(meetings, turns, is_short)
        is_urgent = bool((is_short & (meetings.matches == 0)).any())
        waiting = np.flatnonzero(is_short & (lead == 0) if is_short.any() else owed)
        if not waiting.size:
            return None
        # The bot with the fewest games is the newest. So that no stream of uploads can starve the
        # rest, every other match goes to the owner who has waited longest instead.
        if _goes_to_longest_wait(turns):
            latest = turns.latest[meetings.owner[waiting]]
            waiting = waiting[latest == latest.min()]
        first = with_fewest_games(meetings, waiting)
        table = self._table(meetings, turns, lead, first, self.table_size)
        games = int(owed[first])
        if (lacking := 2 * self.share.pair_deals - meetings.together[first, table[1]]) > 0:
            games = int(lacking)
        deals = self._deals_for(meetings, table, games)
        return Pairing(
            in_best_order(meetings, table, deals),
            deals,
            is_placement=bool(meetings.matches[first] < PLACEMENT_MATCHES),
            is_urgent=is_urgent,
        )

    def _table(
        self, meetings: Meetings, turns: Turns, lead: np.ndarray, first: int, size: int
    ) -> list[int]:
        """Those who lead in time are left out, even if the others must then take several seats."""
        table = [int(first)]
        while len(table) < size:
            free = meetings.free_to_join(table)
            least_lead = lead[free].min()
            if least_lead and len(table) > 1:
                break
            table.append(self._companion(meetings, turns, table, free[lead[free] == least_lead]))
        return table

    def _companion(self, meetings: Meetings, turns: Turns, table: list[int], free: Bots) -> int:
        is_new = meetings.matches < PLACEMENT_MATCHES
        if _goes_to_longest_wait(turns):
            has_just_sat = turns.latest[meetings.owner[free]] == turns.count
            others = free[~(has_just_sat & is_new[free])]
            free = others if others.size else free
        if is_new[table[0]]:
            strangers = free[meetings.together[table[0], free] == 0]
            rated = strangers[np.isfinite(self._elo[strangers])]
            if rated.size:
                ranked = rated[np.argsort(self._elo[rated], kind="stable")]
                place = _SPREAD[(meetings.matches[table[0]] + len(table) - 1) % len(_SPREAD)]
                spot = round(place * (len(ranked) - 1))
                reach = int(_SPREAD_REACH * len(ranked))
                return with_fewest_games(meetings, ranked[max(spot - reach, 0) : spot + reach + 1])
        return least_met(meetings, table, free, self.table_size)


def _goes_to_longest_wait(turns: Turns) -> bool:
    return turns.count % 2 == 1


def _lead_in_time(meetings: Meetings, turns: Turns, is_short: np.ndarray) -> np.ndarray:
    """By how much each bot's owner has lately taken more than their share of time, or else 0."""
    if not is_short.any():
        return np.zeros(len(meetings.names))
    taken = turns.recent_seconds()[meetings.owner]
    lead = np.maximum(taken - taken[is_short].min() - LEAD_SECONDS, 0)
    return np.where(meetings.matches == 0, 0, lead)  # a new version always gets its first match
