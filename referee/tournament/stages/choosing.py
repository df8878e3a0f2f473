"""Picks who sits with whom, so that all meet evenly. A table here is a list of bots' numbers."""

from itertools import islice, permutations

import numpy as np

from referee.tournament.stages.meetings import Bots, Meetings, neighbours

_ORDERS_TRIED = 24


def with_fewest_games(meetings: Meetings, bots: Bots) -> int:
    return int(bots[np.argmin(meetings.games[bots])])


def least_met(meetings: Meetings, table: list[int], candidates: Bots, table_size: int) -> int:
    cost = meetings.together[table][:, candidates].sum(axis=0)
    if table_size > 2:  # meeting evenly doesn't then mean playing evenly, or being neighbours
        new_neighbours = (meetings.followed[table][:, candidates] == 0).sum(axis=0)
        cost = cost + meetings.games[candidates] / 2 - new_neighbours / 2
    # Ties are broken at random, or the first round would fall into islands.
    luck = np.random.default_rng([meetings.all_matches, len(table)]).random(candidates.size)
    return int(candidates[np.lexsort((luck, meetings.games[candidates], cost))[0]])


def filled(meetings: Meetings, table: list[int], table_size: int) -> list[int]:
    table = table.copy()
    while len(table) < table_size:
        table.append(least_met(meetings, table, meetings.free_to_join(table), table_size))
    return table


def in_best_order(meetings: Meetings, table: list[int], deals: int) -> tuple[str, ...]:
    """The order, of a few, that puts most bots after one that they have seldom sat after."""
    orders = ([table[0], *rest] for rest in islice(permutations(table[1:]), _ORDERS_TRIED))

    def repeats(order: list[int]) -> tuple[int, int]:
        followed = meetings.followed[neighbours(order, deals)]
        return int(np.count_nonzero(followed)), int(followed.sum())

    return meetings.lineup_of(min(orders, key=repeats))
