"""A tie: two bots on the same deals, from every seat, until one of them is ahead."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from referee.tournament.ratings.outcomes import mean_worth
from referee.tournament.stages.stage import Booking, Pairing, gaps_in

EXTRA_DEALS = 20
"""For the tie-break. They are always played, so that the number of matches gives nothing away."""
_SHUFFLES = 10_000
_DIGITS = 6
"""Totals that agree this far are level, however their fractions were added up."""


class Decider(StrEnum):
    DEALS = "deals"
    EXTRA_DEALS = "extra deals"
    SEED = "seed"


class TieResult(NamedTuple):
    winner: int
    """0 or 1."""
    scores: tuple[float, float]
    """Each bot's wins, or its total score in a game of points."""
    deals: int
    """Those that count, extra ones included."""
    decided_by: Decider


@dataclass(frozen=True, kw_only=True)
class Tie:
    bots: tuple[str, str]
    favourite: int
    """Which of them has the better seed."""
    seats: int
    deals: int
    seed: str
    """Of the deals."""
    bookings: Sequence[Booking]
    """Any that are another tie's are passed over."""

    @cached_property
    def lineups(self) -> list[tuple[str, ...]]:
        """The two fill the table, so no third bot can favour either.

        At more than two seats, each deal is played again with each bot in the other's seats.
        """
        orders = [self.bots] if self.seats == 2 else [self.bots, self.bots[::-1]]
        return [tuple(order[place % 2] for place in range(self.seats)) for order in orders]

    def has(self, booking: Booking) -> bool:
        return booking.seed == self.seed and booking.lineup in self.lineups

    @cached_property
    def _own(self) -> list[Booking]:
        return sorted(filter(self.has, self.bookings), key=lambda each: each.first_deal)

    def _missing(self, bookings: Sequence[Booking]) -> Iterator[Pairing]:
        # The extra deals have matches of their own, so that the others add up to the score.
        for deals in (range(self.deals), range(self.deals, self.deals + EXTRA_DEALS)):
            for lineup in self.lineups:
                theirs = (each for each in bookings if each.lineup == lineup)
                for gap in gaps_in(theirs, deals):
                    yield Pairing(lineup, len(gap), self.seed, gap.start)

    def owed(self) -> Iterator[Pairing]:
        return self._missing(self._own)

    @cached_property
    def _totals(self) -> list[list[float]]:
        """Each bot's, in each deal."""
        totals = [[0.0, 0.0] for _ in range(self.deals + EXTRA_DEALS)]
        for booking in self._own:
            for deal, by_place in enumerate(booking.totals_by_deal, booking.first_deal):
                for name, total in zip(booking.lineup, by_place, strict=True):
                    totals[deal][self.bots.index(name)] += total
        return totals

    @cached_property
    def leads(self) -> list[float]:
        """The first bot's over the second, in each deal."""
        return [round(first - second, _DIGITS) for first, second in self._totals]

    @cached_property
    def result(self) -> TieResult | None:
        """None until all is played. If they are level, the first extra deal that isn't decides."""
        if any(self._missing([each for each in self._own if each.is_played])):
            return None
        for deals in range(self.deals, self.deals + EXTRA_DEALS + 1):
            first, second = (
                round(math.fsum(each), _DIGITS) for each in zip(*self._totals[:deals], strict=True)
            )
            if first != second:
                how = Decider.DEALS if deals == self.deals else Decider.EXTRA_DEALS
                return TieResult(int(second > first), (first, second), deals, how)
        return TieResult(self.favourite, (first, second), deals, Decider.SEED)

    def luck(self) -> float:
        """How often two equally good bots would be at least this far apart after the set deals."""
        in_the_set = (each for each in self._own if each.first_deal < self.deals)
        worth = mean_worth([outcome for each in in_the_set for outcome in each.outcomes])
        return chance_of_such_a_lead(self.leads[: self.deals], worth)


def chance_of_such_a_lead(leads: Sequence[float], worth: float = 1) -> float:
    """Between equal bots each deal's lead could as well be the other's, so toss a coin for each.

    `worth` is below 1 if games repeated each other, and then the lead is that much less evidence.
    """
    sizes = Counter(abs(lead) for lead in leads if lead)
    counts = np.array(list(sizes.values()), dtype=int)
    heads = np.random.default_rng(0).binomial(counts, 0.5, (_SHUFFLES, len(sizes)))
    tossed = np.abs((2 * heads - counts) @ np.array(list(sizes), dtype=float))
    real = abs(math.fsum(leads)) * math.sqrt(worth)
    return (1 + int((tossed >= real - 10**-_DIGITS * len(leads)).sum())) / (1 + _SHUFFLES)
