"""Whether aiming at the prizes finds the right winner sooner, and whether the chances are honest.

Real stages are played out between imagined bots. Name parts to run only those.
"""

import sys
from collections import defaultdict
from functools import partial
from itertools import pairwise

import numpy as np

from referee.tournament.budget import USUAL_GAMES_EACH
from referee.tournament.stages import Final
from referee.tournament.stages.share import share_of
from tests.support.aimed import BattleWorld, CircularWorld, World

SPREAD = 200
TIGHT_SPREAD = 10
BALANCED = ("balanced", False, 1)
AIMED = ("aimed", True, 1)
AIMED_AT_HALF = ("aimed, half the games", True, 0.5)
BANDS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1.001)


def usual_games(bots, seats):
    """A budget near the usual one that a balanced schedule uses up, so that it is not cheated."""
    share = share_of(USUAL_GAMES_EACH * bots / seats, bots, seats, Final.fewest_opponents)
    return share.games * bots / seats


def measures(world, final):
    standings = final.standings()
    true_order = world.true_order
    true_place = {name: place for place, name in enumerate(true_order, 1)}
    shown_place = {each.name: place for place, each in enumerate(standings, 1)}
    top = list(enumerate(true_order[:10], 1))
    return {
        "games": sum(each.games for each in final.bookings),
        "wrong winner %": 100 * (standings[0].name != true_order[0]),
        "said %": 100 * (1 - final.prospects.first[standings[0].name]),
        "wrong prizes %": 100 * (final.prospects.order != true_order[: final.prize_places]),
        "top ten off by": np.mean([abs(shown_place[name] - place) for place, name in top]),
        "cover %": 100 * world.coverage(standings),
        "cover of top ten %": 100 * world.coverage(standings[:10]),
        "all ranks hold %": 100
        * all(each.ranks[0] <= true_place[each.name] <= each.ranks[1] for each in standings),
    }


def claims(world, final):
    """Each chance that was given, and whether it came true."""
    prospects = final.prospects
    winners = world.true_order[: final.prize_places]
    for name in prospects.first:
        yield "first", prospects.first[name], name == winners[0]
        yield "prize", prospects.prize[name], name in winners
    if prospects.is_settled:
        yield "settled", prospects.order_is_right, prospects.order == winners


def compare(title, make_world, seats, runs, schedules=(BALANCED, AIMED), places=3):
    """Prints each schedule's means, ± their standard errors. Returns the claims that were made."""
    made = defaultdict(list)
    for name, aims, part in schedules:
        found = []
        for seed in range(runs):
            world = make_world(seed)
            budget = part * usual_games(len(world.entries), seats)
            final = world.final(seats, budget=budget, aims_at_prizes=aims, prize_places=places)
            found.append(measures(world, final))
            for kind, chance, came_true in claims(world, final):
                made[kind, "aimed" if aims else "balanced"].append((chance, came_true))
        print(f"{title}, {seats} seats, {name}, {runs} runs")
        columns = {key: [each[key] for each in found] for key in found[0]}
        figures = (
            f"{key} {np.mean(values):.2f} ±{np.std(values) / runs**0.5:.2f}"
            for key, values in columns.items()
        )
        print("   ", ", ".join(figures), flush=True)
    return made


def print_calibration(comparisons):
    for key in sorted({key for made in comparisons for key in made}):
        chances, came_true = np.array([each for made in comparisons for each in made[key]]).T
        bands = []
        for low, high in pairwise((0, *BANDS)):
            if (chosen := (low <= chances) & (chances < high)).any():
                said, true = chances[chosen].mean(), came_true[chosen].mean()
                bands.append(f"{said:.1%} → {true:.1%} of {chosen.sum()}")
        print(f"{', '.join(key)}: {'; '.join(bands)}", flush=True)


def normal_fields(spread, runs_by_bots, schedules):
    comparisons = []
    for bots, runs in runs_by_bots.items():
        worlds = partial(World.normal, bots=bots, spread=spread)
        title = f"{bots} bots, spread {spread}"
        comparisons += [compare(title, worlds, seats, runs, schedules) for seats in (2, 4)]
    print_calibration(comparisons)


def spread_out():
    normal_fields(SPREAD, {150: 150, 30: 200}, (BALANCED, AIMED, AIMED_AT_HALF))


def ten_prizes():
    worlds = partial(World.normal, bots=150, spread=SPREAD)
    compare("150 bots, ten prizes", worlds, 4, 100, (AIMED_AT_HALF,), places=10)


def tight():
    normal_fields(TIGHT_SPREAD, {150: 30, 30: 100}, (BALANCED, AIMED))


def circles():
    for bots, runs in ((30, 60), (150, 12)):
        for edge in (50, 150):
            worlds = partial(CircularWorld, bots=bots, spread=SPREAD, edge=edge)
            compare(f"{bots} bots, a circle of {edge} Elo", worlds, 2, runs)


def battle():
    for bots, seats, deals in ((12, 2, 400), (7, 4, 240)):
        worlds = partial(BattleWorld, bots=bots, seats=seats, deals_a_table=deals)
        compare(f"{bots} bots of Battle", worlds, seats, 100)


PARTS = {part.__name__: part for part in (spread_out, ten_prizes, tight, circles, battle)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
