"""Picks the next table from what has been played, for the command line and for the server.

It holds no plan, so bots may come and go, and a tournament may stop and start.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import islice, permutations
from typing import NamedTuple

import numpy as np

from referee.match.deals import seating
from referee.tournament.budget import USUAL_GAMES_EACH
from referee.tournament.recent_time import LEAD_SECONDS, RecentTime

FIRST_DEALS = 48
"""The most at a bot's first tables: a multiple of the orders in which up to five bots can sit."""
MOST_DEALS = 5 * FIRST_DEALS
"""Later tables grow to this, or quick bots would spend half their time being started."""
PLACEMENT_TABLES = 7
GUEST_GAMES = 16
# Where in the field a newcomer's first opponents stand, from the weakest to the strongest.
_SPREAD = (0.5, 0.85, 0.15, 0.67, 0.33, 1.0, 0.0)


class Pairing(NamedTuple):
    bots: list[str]
    """In their order round the table."""
    deals: int
    is_placement: bool = False
    has_guest: bool = False

    @property
    def games(self) -> int:
        return self.deals * len(self.bots)


@cache
def _places_after(size: int, deals: int) -> list[tuple[int, int]]:
    orders = (seating(size, size, deal, 0) for deal in range(deals))
    return sorted({(order[seat], order[seat - 1]) for order in orders for seat in range(size)})


def _neighbours(table: Sequence[int], deals: int) -> tuple[list[int], list[int]]:
    """Each bot and the one that it sits after, over a match's deals, as an index."""
    places = _places_after(len(table), deals)
    return [table[after] for after, _ in places], [table[before] for _, before in places]


class Schedule:
    """`owners` has the bots in order of arrival. Two with one owner, unless None, never meet.

    `guests` are slow yardsticks: they are owed no games, and sit once with each other bot.
    `retired` has the owners of bots that have left, whose tables were their owners' turns too.
    """

    def __init__(
        self,
        owners: Mapping[str, Hashable],
        players: int,
        elo: Mapping[str, float] | None = None,
        *,
        is_ladder: bool = False,
        guests: Sequence[str] = (),
        retired: Mapping[str, Hashable] | None = None,
    ) -> None:
        self._names = list(owners)
        self._index = {name: bot for bot, name in enumerate(self._names)}
        count = len(self._names)
        codes: dict[Hashable, int] = {}
        self._owner = np.array(
            [
                bot if owner is None else codes.setdefault(owner, bot)
                for bot, owner in enumerate(owners.values())
            ],
            int,
        )
        self._owner_of = {
            name: codes[owner] for name, owner in (retired or {}).items() if owner in codes
        }
        self._owner_of.update(zip(self._names, self._owner.tolist(), strict=True))
        self._is_ladder, self._players = is_ladder, players
        self._met_guest = {guest: np.zeros(count, bool) for guest in guests}
        self._elo = np.array([(elo or {}).get(name, np.nan) for name in self._names])
        self._size = min(players, len(set(self._owner.tolist())))
        self._opponents = count - np.bincount(self._owner, minlength=count)[self._owner]
        self._games, self._tables, self._last_turn = np.zeros((3, count), int)
        self._met, self._followed = np.zeros((2, count, count), np.int32)
        self._turn = self.games = 0
        self._recent_time = RecentTime(count)
        self.set_budget(None)

    def set_budget(self, games: float | None) -> None:
        """Share that many games out among the bots. Each gets at least one deal."""
        size, count = self._size, len(self._names)
        if size < 2:
            self.share = 0
            return
        each = USUAL_GAMES_EACH if games is None else int(games * size / count)
        deals = each // size
        if size == 2:
            per_pair = deals // (count - 1)
            self._all_pairs = per_pair > 0 or games is None
            self._pair_deals = max(1, per_pair)
            deals = self._pair_deals * (count - 1) if self._all_pairs else max(1, deals)
            self._step = math.ceil(self._pair_deals / math.ceil(self._pair_deals / MOST_DEALS))
        else:
            # Enough tables for every pair to meet about twice, if the budget allows.
            tables = 1 if size == count else max(12, 2 * (count - 1) // (size - 1))
            step = min(max(1, deals // tables), MOST_DEALS)
            self._step = step - step % FIRST_DEALS or step
            deals = max(1, deals if size == count else deals - deals % self._step)
        self.share = deals * size

    def record(self, bots: Sequence[str], games: int, seconds: Sequence[float] = ()) -> None:
        """Count a table that has been played or promised. It may name bots that have left.

        A ladder that is told each bot's `seconds` shares out time as well as games.
        """
        self._turn += 1
        self.games += games
        here = [self._index[name] for name in bots if name in self._index]
        if guests := self._met_guest.keys() & set(bots):
            for guest in guests:
                self._met_guest[guest][here] = True
            return
        if self._is_ladder and seconds:
            timed = (each for each in zip(bots, seconds, strict=True) if each[0] in self._owner_of)
            self._recent_time.add_table([(self._owner_of[name], taken) for name, taken in timed])
        for name in self._owner_of.keys() & set(bots):
            self._last_turn[self._owner_of[name]] = self._turn
        if len(here) == len(bots) > 2:
            self._followed[_neighbours(here, games // len(here))] += 1
        for bot in here:
            self._games[bot] += games
            self._tables[bot] += 1
            for other in here:
                self._met[bot, other] += games

    def _shortfall(self) -> np.ndarray:
        """The games that each bot is still owed."""
        if self._size < 2:
            return np.zeros(len(self._names), int)
        owed: np.ndarray = np.maximum(self.share - self._games, 0)
        if self._size == 2 and self._all_pairs:
            for bot in np.flatnonzero(owed == 0):
                owed[bot] = 2 * (self._opponents[bot] - np.count_nonzero(self._met[bot]) + 1)
        return owed

    @property
    def games_left(self) -> int:
        owed = self._shortfall()
        return int(max(owed.sum() / max(self._size, 1), owed.max(initial=0)))

    def pick(self, most_deals: int | None = None) -> Pairing | None:
        """The next table, which `record` must then be told of, or None if nobody is owed games."""
        owed = self._shortfall()
        is_short = (owed > 0) & (self._games < self.share)
        lead = self._lead_in_time(is_short)
        is_placed = (self._tables >= PLACEMENT_TABLES) | (owed == 0)
        if pairing := self._guest_table(is_placed & (lead == 0), lead):
            return pairing
        waiting = np.flatnonzero(is_short & (lead == 0) if is_short.any() else owed > 0)
        if not waiting.size:
            return None
        # On a ladder the bot with the fewest games is the newest. Every other turn goes to the
        # owner who has waited longest instead, so that no stream of uploads can starve the rest.
        keys = [self._games[waiting]]
        if self._is_owners_turn:
            keys.append(self._last_turn[self._owner[waiting]])
        first = int(waiting[np.lexsort(keys)[0]])
        is_placement = self._is_ladder and self._tables[first] < PLACEMENT_TABLES

        table = self._table_round(first, self._size, lead, is_placement)
        deals = min(self._step, max(1, math.ceil(owed[first] / len(table))))
        if self._size == 2 and (lacking := self._pair_deals - self._met[first, table[1]] // 2) > 0:
            deals = min(self._step, lacking)
        grown = FIRST_DEALS * (1 + self._games[first] // (4 * FIRST_DEALS * self._size))
        deals = int(min(deals, grown, most_deals or deals))
        names = [self._names[bot] for bot in self._seated(table, deals)]
        return Pairing(names, deals, bool(is_placement))

    def _lead_in_time(self, is_short: np.ndarray) -> np.ndarray:
        """By how much each bot's owner has taken more than their share lately, or else 0."""
        if not is_short.any():
            return np.zeros(len(self._names))
        taken = self._recent_time.seconds()[self._owner]
        lead = np.maximum(taken - taken[is_short].min() - LEAD_SECONDS, 0)
        return np.where(self._tables == 0, 0, lead)  # a new version always gets its first match

    def _table_round(
        self, first: int, size: int, lead: np.ndarray, is_placement: bool
    ) -> list[int]:
        """Those who lead in time are left out, even if the others must then take several seats."""
        table = [first]
        while len(table) < size:
            free = np.flatnonzero(~np.isin(self._owner, self._owner[table]))
            least_lead = lead[free].min()
            if least_lead and len(table) > 1:
                break
            table.append(self._companion(table, free[lead[free] == least_lead], is_placement))
        return table

    def _guest_table(self, is_placed: np.ndarray, lead: np.ndarray) -> Pairing | None:
        for guest, met in self._met_guest.items():
            for first in np.flatnonzero(is_placed & ~met)[:1]:
                size = min(self._size, self._players - 1)
                table = self._table_round(int(first), size, lead, is_placement=False)
                names = [*(self._names[bot] for bot in table), guest]
                return Pairing(names, max(1, GUEST_GAMES // len(names)), has_guest=True)
        return None

    @property
    def _is_owners_turn(self) -> bool:
        return self._is_ladder and self._turn % 2 == 1

    def has_played(self, name: str) -> bool:
        return bool(self._tables[self._index[name]])

    def _companion(self, table: list[int], free: np.ndarray, is_placement: bool) -> int:
        if self._is_owners_turn:
            has_just_sat = self._last_turn[self._owner[free]] == self._turn
            others = free[~has_just_sat | (self._tables[free] >= PLACEMENT_TABLES)]
            free = others if others.size else free
        cost = self._met[table][:, free].sum(axis=0)
        if self._size > 2:  # meeting evenly doesn't then mean playing evenly, or being neighbours
            cost = cost + self._games[free] / 2
            cost = cost - 0.5 * (self._followed[table][:, free] == 0).sum(axis=0)
        if is_placement:
            strangers = free[self._met[table[0], free] == 0]
            rated = strangers[np.isfinite(self._elo[strangers])]
            if rated.size:
                ranked = rated[np.argsort(self._elo[rated], kind="stable")]
                place = _SPREAD[(self._tables[table[0]] + len(table) - 1) % len(_SPREAD)]
                return int(ranked[round(place * (len(ranked) - 1))])
        # Ties are broken at random, or the first round would fall into islands.
        luck = np.random.default_rng([self._turn, len(table)]).random(free.size)
        return int(free[np.lexsort((luck, self._games[free], cost))[0]])

    def _seated(self, table: list[int], deals: int) -> list[int]:
        """The order, of a few, that puts most bots after one that they have seldom sat after."""
        orders = ([table[0], *rest] for rest in islice(permutations(table[1:]), 24))

        def repeats(order: list[int]) -> tuple[int, int]:
            followed = self._followed[_neighbours(order, deals)]
            return int(np.count_nonzero(followed)), int(followed.sum())

        return min(orders, key=repeats)
