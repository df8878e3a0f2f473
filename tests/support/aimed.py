"""Plays real stages between imagined bots. It draws counts of outcomes, so big fields are quick."""

from collections import Counter
from dataclasses import replace
from functools import cache, cached_property
from itertools import combinations, product
from random import Random

import numpy as np

from referee.games.battle.rules import Battle
from referee.match.deals import Deal, seating
from referee.tournament.ratings import outcome_of, rate
from referee.tournament.ratings.fit import ELO
from referee.tournament.stages import Booking, Entry, Final


@cache
def _splits(size):
    """Each way to share out a deal's wins, and in how many orders it can come about."""
    orders = product(range(size), repeat=size)
    ways = Counter(tuple(winners.count(bot) for bot in range(size)) for winners in orders)
    return list(ways), np.array(list(ways)), np.array(list(ways.values()))


@cache
def _first_step(entries, seats, **settings):
    """It depends on no result, so all worlds can share it."""
    return list(Final(entries=entries, seats=seats, **settings).owed())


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

    @cached_property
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
        stage = Final(entries=tuple(self.entries), seats=seats, **settings)
        opening = _first_step(stage.entries, seats, **settings)
        stage = replace(stage, bookings=[self.played(pairing) for pairing in opening])
        return self.play_out(stage) if stage.is_aimed else stage

    def coverage(self, standings):
        truth = self.truth
        return np.mean([s.interval[0] <= truth[int(s.name)] <= s.interval[1] for s in standings])


def _endless_ratings(outcomes):
    standings = rate((outcome, 1e6 * share) for outcome, share in outcomes).standings()
    return np.array([each.elo for each in sorted(standings, key=lambda each: int(each.name))])


class CircularWorld(World):
    """For two seats. Each bot has a style on a circle, worth up to `edge` Elo against another's."""

    def __init__(self, seed, bots, spread, edge):
        rng = np.random.default_rng(seed)
        super().__init__(rng, rng.normal(0, spread, bots))
        style = rng.uniform(0, 2 * np.pi, bots)
        lead = self.elo[:, None] - self.elo + edge * np.sin(style[:, None] - style)
        self._beats = 1 / (1 + np.exp(-lead / ELO))

    def chances(self, bots):
        return self._beats[bots, bots[::-1]]

    @cached_property
    def truth(self):
        pairs = combinations(sorted(entry.name for entry in self.entries), 2)
        return _endless_ratings(
            (((pair, 1, tuple(self.chances([int(name) for name in pair]))),), 1) for pair in pairs
        )


class BattleWorld(World):
    """Draws from real deals of Battle, between bots that are `greedy` but for some random moves."""

    def __init__(self, seed, bots, seats, deals_a_table):
        super().__init__(np.random.default_rng(seed), np.zeros(bots))
        self._bank = _battle_bank(bots, seats, deals_a_table)

    def outcomes(self, names, deals):
        shares = self._bank[names]
        counts = self.rng.multinomial(deals, list(shares.values())).tolist()
        return [(outcome, count) for outcome, count in zip(shares, counts, strict=True) if count]

    @cached_property
    def truth(self):
        return _endless_ratings(each for shares in self._bank.values() for each in shares.items())


@cache
def _battle_bank(bots, seats, deals):
    """For each table, the share of its deals that had each outcome."""
    slips = {str(bot): 0.7 * bot / bots for bot in range(bots)}
    bank = {}
    for table in combinations(sorted(slips), seats):
        counts = Counter(_battle_deal(table, slips, number) for number in range(deals))
        bank[table] = {outcome: count / deals for outcome, count in counts.items()}
    return bank


def _battle_deal(table, slips, number):
    seats = len(table)
    deal = Deal(Battle, seats, " ".join(table), number)
    rng = Random(deal.id)
    results = []
    for rotation in range(seats):
        names = [table[bot] for bot in seating(seats, seats, number, rotation)]
        game = Battle(seats, deal.deck, Battle.read_options({}))
        while legal := game.legal:
            if rng.random() < slips[names[game.seat]]:
                game.apply(rng.choice(legal))
            else:
                looks = Battle.move_values(game.seat, game.view(game.seat), legal)
                game.apply(legal[looks.index(max(looks))])
        results.append((names, game.winners))
    return outcome_of(results)
