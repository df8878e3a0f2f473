"""How often `referee rate --collusion` finds a helper, and how often it suspects honest bots.

make bench-collusion ARGS="real --runs 10" runs a part of it.
"""

from bisect import bisect
from collections import Counter

import click
import numpy as np

from tests.support.scored_simulation import GAMES
from tests.support.teamwork import (
    Simulation,
    elo_of_friend,
    poker_night,
    real_tournaments,
    suspects,
)

FIRST_SEED = 10_000
"""The method's constants were chosen on lower seeds."""
WORTHS = (20, 30, 40, 60)
HONEST = {
    "12 bots": Simulation(),
    "30 bots": Simulation(bots=30),
    "12 bots, two seats": Simulation(seats=2),
    "12 very unequal bots": Simulation(spread=400),
    "12 bots, shared luck": Simulation(shared_luck=0.6),
    "12 bots, styles of 10 Elo": Simulation(styles=10),
    "12 bots, styles of 20 Elo": Simulation(styles=20),
    "12 bots, styles of 20 Elo, 5,000 games each": Simulation(styles=20, games_each=5000),
}
HELPED = {
    "12 bots": Simulation(),
    "12 bots, shared luck": Simulation(shared_luck=0.6),
    "12 bots, at no cost to the helper": Simulation(is_sacrifice=False),
    "12 bots, two seats": Simulation(seats=2),
    "30 bots": Simulation(bots=30),
    "30 bots, at no cost to the helper": Simulation(bots=30, is_sacrifice=False),
}
# Each bot meets only some of the others, so many a helper never meets its friend.
LARGE = {
    "150 bots": Simulation(bots=150),
    "150 bots, two seats": Simulation(bots=150, seats=2),
    "150 bots, styles of 20 Elo": Simulation(bots=150, styles=20),
}


class Power:
    def __init__(self):
        self.runs = Counter()
        self.caught = Counter()
        self.wrongly_named = 0

    def add(self, outcomes, worth):
        found = suspects(outcomes)
        band = bisect(WORTHS, worth)
        self.runs[band] += 1
        self.caught[band] += ("0", "1") in found
        self.wrongly_named += any(each != ("0", "1") for each in found)

    def __str__(self):
        bands = enumerate(WORTHS, 1)
        caught = ", ".join(f"from {elo}: {self.caught[n]}/{self.runs[n]}" for n, elo in bands)
        return f"caught, by Elo, {caught}; another pair in {self.wrongly_named}/{self.runs.total()}"


def seeds(runs):
    return range(FIRST_SEED, FIRST_SEED + runs)


def count_alarms(simulations, runs):
    for name, simulation in simulations.items():
        alarms = sum(bool(suspects(simulation.play(seed)[0])) for seed in seeds(runs))
        print(f"{name}: false alarms in {alarms}/{runs}", flush=True)


def false_alarms(runs):
    count_alarms(HONEST, runs)
    for name in ("rare disasters", "four seats"):
        nights = (poker_night(seed, GAMES[name], 12) for seed in seeds(runs // 2))
        alarms = sum(bool(suspects(each)) for each in nights)
        print(f"12 bots, points, {name}: false alarms in {alarms}/{runs // 2}", flush=True)


def power(runs, simulations=HELPED):
    for name, simulation in simulations.items():
        tally = Power()
        most_zeal = 1 if simulation.is_sacrifice or simulation.bots > 12 else 0.4
        for seed in seeds(runs):
            zeal = most_zeal * np.random.default_rng(seed).uniform(0.3, 1)
            tally.add(*simulation.play(seed, zeal))
        print(f"{name}: {tally}", flush=True)


def large(runs):
    count_alarms(LARGE, runs)
    power(runs, {name: each for name, each in LARGE.items() if not each.styles})


def real(runs):
    for game, bots, count in (("durak", 12, runs), ("battle", 12, runs), ("durak", 30, runs // 4)):
        tally = Power()
        alarms = 0
        for seed in seeds(count):
            honest, *helped = real_tournaments(seed, game, bots, (0, 0.6, 1)).values()
            alarms += bool(suspects(honest.items()))
            for each in helped:
                tally.add(each.items(), elo_of_friend(each.items()) - elo_of_friend(honest.items()))
        print(f"{game}, {bots} bots: false alarms in {alarms}/{count}; {tally}", flush=True)


PARTS = {
    "alarms": (false_alarms, 2000),
    "power": (power, 500),
    "large": (large, 500),
    "real": (real, 50),
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--runs", type=click.IntRange(1), help="Tournaments for each figure.")
def main(parts, runs):
    for measure, usual_runs in map(PARTS.get, parts or PARTS):
        measure(runs or usual_runs)


if __name__ == "__main__":
    main()
