"""Plays real stages between imagined bots. It draws counts of outcomes, so big fields are quick."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from referee.tournament.ratings.fit import ELO
from referee.tournament.stages import Booking, Entry, Final


@cache
def _splits(size):
    """Each way to share out a deal's wins, and in how many orders it can come about."""
    orders = product(range(size), repeat=size)
    ways = Counter(tuple(winners.count(bot) for bot in range(size)) for winners in orders)
    return list(ways), np.array(list(ways)), np.array(list(ways.values()))


class World:
    """Bots named by their numbers, which win by their ratings. A deal's games are independent."""

    def __init__(self, rng, elo):
        self.rng = rng
        self.elo = np.asarray(elo, float)
        self.entries = [Entry(str(bot)) for bot in range(len(elo))]

    @classmethod
    def normal(cls, seed, bots, spread):
        rng = np.random.default_rng(seed)
        return cls(rng, rng.normal(0, spread, bots))

    @property
    def truth(self):
        """The ratings that an endless balanced schedule would give."""
        return 1500 + self.elo - self.elo.mean()

    @property
    def true_order(self):
        return [str(bot) for bot in np.argsort(-self.truth)]

    def chances(self, bots):
        weights = np.exp(self.elo[bots] / ELO)
        return weights / weights.sum()

    def outcomes(self, names, deals):
        splits, wins, ways = _splits(len(names))
        chances = self.chances([int(name) for name in names])
        counts = self.rng.multinomial(deals, ways * (chances**wins).prod(axis=1)).tolist()
        return [
            (((names, len(names), split),), count)
            for split, count in zip(splits, counts, strict=True)
            if count
        ]

    def played(self, match):
        outcomes = self.outcomes(tuple(sorted(match.lineup)), match.deals)
        return Booking(match.lineup, match.deals, is_played=True, outcomes=outcomes)

    def play_out(self, stage):
        """The stage once it owes nothing more."""
        while step := [self.played(pairing) for pairing in stage.owed()]:
            stage = replace(stage, bookings=[*stage.bookings, *step])
        return stage

    def final(self, seats, **settings):
        return self.play_out(Final(entries=self.entries, seats=seats, **settings))

    def coverage(self, standings):
        truth = self.truth
        return np.mean([s.interval[0] <= truth[int(s.name)] <= s.interval[1] for s in standings])
