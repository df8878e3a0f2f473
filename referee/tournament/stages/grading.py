"""Each finalist takes one seat against each house bot, on the same deals as the others."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from referee.tournament.ratings.outcomes import mean_worth
from referee.tournament.ratings.scores import MeanScore, mean_score_of
from referee.tournament.stages.stage import Booking, Pairing, Stage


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
    """The entries are the finalists. In a lineup the finalist comes first."""

    house: Sequence[str]
    games: int
    """For each finalist against each house bot. If it is lowered, only the first deals count."""
    seed: str
    """For finalists that have not begun. One that has keeps its own, so its score stands."""

    @property
    def deals(self) -> int:
        return math.ceil(self.games / self.seats)

    def wants(self, booking: Booking) -> bool:
        finalist, house_bot, *_ = booking.lineup
        is_needed = booking.first_deal + booking.deals <= self.deals
        return is_needed and finalist in self.names and house_bot in self.house

    @cached_property
    def _by_pair(self) -> dict[tuple[str, str], list[Booking]]:
        """Each finalist's matches against each house bot, in the order of their deals."""
        by_pair = defaultdict(list)
        for booking in sorted(self.counted_bookings, key=lambda each: each.first_deal):
            by_pair[booking.lineup[0], booking.lineup[1]].append(booking)
        return dict(by_pair)

    def owed(self) -> Iterator[Pairing]:
        seeds = {booking.lineup[0]: booking.seed for booking in self.counted_bookings}
        for house_bot in self.house:
            for entry in self.entries:
                lineup = (entry.name, *[house_bot] * (self.seats - 1))
                seed = seeds.get(entry.name, self.seed)
                for gap in self._gaps(self._by_pair.get((entry.name, house_bot), [])):
                    yield Pairing(lineup, len(gap), seed, gap.start)

    def _gaps(self, bookings: list[Booking]) -> list[range]:
        """The deals that are neither played nor promised. A match may stop short of its own."""
        gaps = []
        reached = 0
        for booking in bookings:
            gaps.append(range(reached, min(booking.first_deal, self.deals)))
            reached = max(reached, booking.first_deal + booking.deals)
        gaps.append(range(reached, self.deals))
        return [gap for gap in gaps if gap]

    def standings(self) -> list[Grade]:
        grades = []
        for entry in self.entries:
            scores = {house_bot: self._score(entry.name, house_bot) for house_bot in self.house}
            played = {house_bot: score for house_bot, score in scores.items() if score.games}
            grades.append(Grade(entry.name, played))
        return grades

    def _score(self, finalist: str, house_bot: str) -> Score:
        bookings = self._by_pair.get((finalist, house_bot), [])
        by_deal = {
            deal: points
            for booking in bookings
            for deal, points in enumerate(booking.points_by_deal, booking.first_deal)
            if deal < self.deals
        }
        totals = list(by_deal.values())
        mean_score = None
        if self.scale and totals:
            worth = mean_worth([each for booking in bookings for each in booking.outcomes])
            mean_score = mean_score_of(totals, self.seats, worth, self.scale)
        return Score(round(math.fsum(totals), 6), len(totals) * self.seats, mean_score)
