"""The history of a ladder with many uploads, between imagined bots. It is quick to make."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from referee.tournament.ratings import Pin, pooled, rate
from referee.tournament.ratings.fit import ELO

_AT_ONCE = 1000


@dataclass
class LongLadder:
    """Version 0 is a house bot. Each upload replaces a bot's version, and is a little better."""

    bots: int
    versions: int
    seats: int
    games: int
    match_games: int = 96
    style_elo: float = 0
    """At two seats, the most that a bot's place on a circle of styles is worth against another."""
    seed: int = 0
    first_id: int = 0

    def __post_init__(self):
        rng = self._rng = np.random.default_rng([self.seed, self.versions, self.seats])
        keenness = rng.exponential(size=self.bots - 1)
        uploads = 1 + rng.choice(
            self.bots - 1, self.versions - self.bots, p=keenness / sum(keenness)
        )
        self.bot_of = np.concatenate([np.arange(self.bots), uploads])
        self.elo = rng.normal(0, 150, self.versions)
        self.elo[0] = 0
        self._style = rng.uniform(0, 2 * np.pi, self.versions)
        self.playing = np.arange(self.bots)
        matches = -(-self.games // self.match_games)
        self.lineups = []
        for version, bot in enumerate(self.bot_of):
            if version >= self.bots:
                self.elo[version] = self.elo[self.playing[bot]] + rng.normal(10, 40)
                self.playing[bot] = version
            while len(self.lineups) < matches * (version + 1) / self.versions:
                others = bot + 1 + rng.choice(self.bots - 1, self.seats - 1, replace=False)
                table = [version, *self.playing[others % self.bots].tolist()]
                self.lineups.append(sorted(table, key=self.name))

    def name(self, version):
        return str(self.first_id + version)

    def outcomes(self, lineups):
        """For each of those matches. A seat keeps its luck through a deal six times in ten."""
        seats = self.seats
        tables = np.array(lineups)
        strength = self.elo[tables] / ELO
        if self.style_elo:
            strength[:, 0] += self.style_elo / ELO * np.sin(np.diff(self._style[tables])[:, 0])
        shape = len(tables), self.match_games // seats, seats, seats
        kept = self._rng.gumbel(size=(*shape[:2], 1, seats))
        is_kept = self._rng.random((*shape[:3], 1)) < 0.6
        luck = np.where(is_kept, kept, self._rng.gumbel(size=shape))
        sitting = (np.arange(seats)[:, None] + np.arange(seats)) % seats
        best_seat = (strength[:, None, sitting] + luck).argmax(axis=3)
        winners = (best_seat + np.arange(seats)) % seats
        base = seats + 1
        for table, codes in zip(lineups, (base**winners).sum(axis=2), strict=True):
            names = tuple(map(self.name, table))
            counts = np.bincount(codes)
            yield [
                (((names, seats, [code // base**seat % base for seat in range(seats)]),), count)
                for code, count in enumerate(counts.tolist())
                if count
            ]

    def matches(self):
        """Each one's lineup and outcomes."""
        for start in range(0, len(self.lineups), _AT_ONCE):
            lineups = self.lineups[start : start + _AT_ONCE]
            yield from zip(lineups, self.outcomes(lineups), strict=True)

    def pools(self):
        matches = self.matches()
        pools = []
        while some := list(islice(matches, _AT_ONCE)):
            pools.append(pooled([each for _, outcomes in some for each in outcomes], None))
        return pools

    def rated(self, pools):
        """On the scale of the true ratings."""
        return rate([], [Pin(self.name(0), 0)], pools=pools)

    def coverage(self, standings):
        truths = (self.elo[int(each.name) - self.first_id] for each in standings)
        intervals = (each.interval for each in standings)
        return np.mean(
            [low <= true <= high for true, (low, high) in zip(truths, intervals, strict=True)]
        )
