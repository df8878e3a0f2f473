"""Each finalist takes one seat against each house bot, on the same deals as the others."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from referee.tournament.ratings.outcomes import mean_worth
from referee.tournament.ratings.scores import MeanScore, mean_score_of
from referee.tournament.stages.stage import Booking, Pairing, Stage, gaps_in
from referee.tournament.thresholds import MeasuredScore, looks_between, measure_of

Pair = tuple[str, str]
"""A bot that is graded, and a house bot."""


class Score(NamedTuple):
    points: float
    """Its wins, or in a game of points its total score."""
    games: int
    mean_score: MeanScore | None = None


class Grade(NamedTuple):
    name: str
    against: dict[str, Score]
    """By house bot."""


@dataclass(frozen=True, kw_only=True)
class Grading(Stage[Grade]):
    """The entries are the finalists. In a lineup the finalist comes first.

    What a pair plays depends on its own games alone, so nobody else's score ever moves.
    """

    house: Sequence[str]
    games: int
    """For each finalist against each house bot. If it is lowered, only the first deals count."""
    seed: str
    """For finalists that have not begun. One that has keeps its own, so its score stands."""
    thresholds: Mapping[Pair, Collection[float]] = field(default_factory=dict)
    """A pair plays on while it is too close to one of these. Its bot need not be a finalist."""
    most_games: int = 0
    """For a pair that plays on."""

    @property
    def deals(self) -> int:
        return math.ceil(self.games / self.seats)

    @cached_property
    def _deals_for(self) -> dict[Pair, int]:
        usual = {(each.name, bot): self.deals for bot in self.house for each in self.entries}
        return usual | {pair: self._look_reached(pair) for pair in self.thresholds}

    @cached_property
    def _looks(self) -> list[int]:
        return looks_between(self.deals, self.most_games // self.seats, self.scale)

    def _look_reached(self, pair: Pair) -> int:
        """The first that is still being played or that settles every threshold, or the last."""
        for deals in self._looks[:-1]:
            measure = self._measure(pair, deals)
            if not measure or not any(map(measure.straddles, self.thresholds[pair])):
                return deals
        return self._looks[-1]

    def wants(self, booking: Booking) -> bool:
        return booking.first_deal + booking.deals <= self._deals_for.get(_pair_of(booking), 0)

    @cached_property
    def _by_pair(self) -> dict[Pair, list[Booking]]:
        """Each pair's matches, in the order of their deals."""
        by_pair = defaultdict(list)
        for booking in sorted(self.bookings, key=lambda each: each.first_deal):
            by_pair[_pair_of(booking)].append(booking)
        return dict(by_pair)

    def owed(self) -> Iterator[Pairing]:
        seeds = {booking.lineup[0]: booking.seed for booking in self.counted_bookings}
        for (name, house_bot), deals in self._deals_for.items():
            lineup = (name, *[house_bot] * (self.seats - 1))
            bookings = filter(self.counts, self._by_pair.get((name, house_bot), []))
            for gap in gaps_in(bookings, range(deals)):
                yield Pairing(lineup, len(gap), seeds.get(name, self.seed), gap.start)

    def standings(self) -> list[Grade]:
        grades = []
        for entry in self.entries:
            scores = {house_bot: self._score((entry.name, house_bot)) for house_bot in self.house}
            played = {house_bot: score for house_bot, score in scores.items() if score.games}
            grades.append(Grade(entry.name, played))
        return grades

    def measures(self) -> dict[Pair, MeasuredScore]:
        """Of the pairs with thresholds, once they have played."""
        found = {pair: self._measure(pair, self._deals_for[pair]) for pair in self.thresholds}
        return {pair: measure for pair, measure in found.items() if measure}

    def _totals(self, pair: Pair, deals: int) -> list[float]:
        """The graded bot's, in each of the first deals that has been played."""
        by_deal = {
            deal: points
            for booking in self._by_pair.get(pair, [])
            for deal, points in enumerate(booking.points_by_deal, booking.first_deal)
            if deal < deals
        }
        return list(by_deal.values())

    def _worth(self, pair: Pair, deals: int) -> float:
        bookings = (each for each in self._by_pair[pair] if each.first_deal < deals)
        return mean_worth([each for booking in bookings for each in booking.outcomes])

    def _measure(self, pair: Pair, deals: int) -> MeasuredScore | None:
        played = (each for each in self._by_pair.get(pair, []) if each.is_played)
        if gaps_in(played, range(deals)) or not (totals := self._totals(pair, deals)):
            return None
        worth = self._worth(pair, deals)
        return measure_of(totals, self.seats, worth, self.scale, len(self._looks))

    def _score(self, pair: Pair) -> Score:
        deals = self._deals_for[pair]
        totals = self._totals(pair, deals)
        mean_score = None
        if self.scale and totals:
            mean_score = mean_score_of(totals, self.seats, self._worth(pair, deals), self.scale)
        return Score(round(math.fsum(totals), 6), len(totals) * self.seats, mean_score)


def _pair_of(booking: Booking) -> Pair:
    return booking.lineup[0], booking.lineup[1]
