"""Divides a budget of games into an equal share for each bot."""

import math
from typing import NamedTuple

from referee.tournament.budget import USUAL_GAMES_EACH
from referee.tournament.ratings.fit import SMALL_FIELD

FIRST_DEALS = 48
"""The most at a bot's first tables: a multiple of the orders in which up to five bots can sit."""
MOST_DEALS = 5 * FIRST_DEALS
"""Later tables grow to this, or quick bots would spend half their time being started."""
LONG_ENOUGH_DEALS = 24
"""Beyond a small field, every pair meets only if its match can have so many."""
_FEWEST_MATCHES = 10
_ORDERS_OF_FOUR = 6


class Share(NamedTuple):
    games: int = 0
    """For each bot."""
    match_deals: int = 0
    """The most in one match."""
    pair_deals: int = 0
    """For every pair, at two seats. It is 0 if not all pairs are to meet."""


def share_of(budget: float | None, bots: int, table_size: int, fewest_opponents: int) -> Share:
    """Each bot gets at least one deal. With no budget it gets its usual games."""
    if table_size < 2:
        return Share()
    games_each = USUAL_GAMES_EACH if budget is None else int(budget * table_size / bots)
    deals = max(1, games_each // table_size)
    share = _against_everyone(deals, bots, table_size)
    if bots <= SMALL_FIELD or share.match_deals >= LONG_ENOUGH_DEALS:
        return share
    return _against_a_sample(deals, table_size, fewest_opponents)


def _against_a_sample(deals: int, table_size: int, fewest_opponents: int) -> Share:
    """Few and long matches, since each begins by starting its bots."""
    matches = max(_FEWEST_MATCHES, math.ceil(fewest_opponents / (table_size - 1)))
    match_deals = min(max(1, deals // matches), FIRST_DEALS)
    if table_size > 2 and match_deals > _ORDERS_OF_FOUR:
        match_deals -= match_deals % _ORDERS_OF_FOUR
    return Share((deals - deals % match_deals) * table_size, match_deals)


def _against_everyone(deals: int, bots: int, table_size: int) -> Share:
    if table_size > 2:
        return _at_larger_tables(deals, bots, table_size)
    pair_deals = deals // (bots - 1)
    if not pair_deals:
        return Share(2 * deals, match_deals=1)
    matches_a_pair = math.ceil(pair_deals / MOST_DEALS)
    return Share(2 * pair_deals * (bots - 1), math.ceil(pair_deals / matches_a_pair), pair_deals)


def _at_larger_tables(deals: int, bots: int, table_size: int) -> Share:
    """Enough matches for every pair to meet about twice, if the budget allows."""
    all_sit_together = table_size == bots
    matches = 1 if all_sit_together else max(12, 2 * (bots - 1) // (table_size - 1))
    match_deals = min(max(1, deals // matches), MOST_DEALS)
    if match_deals > FIRST_DEALS:
        match_deals -= match_deals % FIRST_DEALS
    if not all_sit_together:
        deals -= deals % match_deals
    return Share(deals * table_size, match_deals)


def most_deals_after(games: int, table_size: int) -> int:
    """A bot's matches grow as its games mount up, so that its first rating comes soon."""
    return FIRST_DEALS * (1 + games // (4 * FIRST_DEALS * table_size))
