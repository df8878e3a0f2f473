"""A knock-out between seeded bots, with a tie for third place."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from referee.tournament.stages.stage import Booking, Pairing, Stage
from referee.tournament.stages.ties import Tie

PLACES = (4, 8, 16)


class Fixture(NamedTuple):
    """A place for a tie in the bracket."""

    number: int
    """From 1, in the order in which they are shown."""
    ties_in_round: int
    """1 for the final and 2 for the semi-finals. The tie for third place has 0."""
    feeders: tuple[int, ...]
    """The two fixtures that its bots come from. Empty in the first round."""
    bots: tuple[str | None, ...]
    """None for a place that is empty, or whose bot is not known yet."""
    tie: Tie | None
    """None for a bye, and while a feeder is undecided."""
    is_decided: bool
    winner: str | None = None
    loser: str | None = None


def seeding(slots: int) -> list[int]:
    """The seeds, from 0, down the bracket. The best two can meet only in the final, and so on."""
    order = [0]
    while len(order) < slots:
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return order


@dataclass(frozen=True, kw_only=True)
class Cup(Stage[str]):
    """The entries are in the order of their seeds. The best seeds get any byes."""

    deals: int
    """In each tie."""
    seed: str
    absent: Collection[str] = ()
    """Entries that have left. Their places are empty, so those that they beat are back in."""

    @cached_property
    def fixtures(self) -> list[Fixture]:
        present = [None if each.name in self.absent else each.name for each in self.entries]
        slots = max(2, 1 << (len(present) - 1).bit_length())
        bots = [present[seed] if seed < len(present) else None for seed in seeding(slots)]
        fixtures: list[Fixture] = []
        last_round: list[Fixture] = []
        while (ties := len(bots) // 2) > 0:
            if ties == 1 and last_round:
                losers = [each.loser for each in last_round]
                fixtures.append(self._fixture(len(fixtures) + 1, 0, last_round, losers))
            for start in range(0, len(bots), 2):
                pair = slice(start, start + 2)
                fixtures.append(
                    self._fixture(len(fixtures) + 1, ties, last_round[pair], bots[pair])
                )
            last_round = fixtures[-ties:]
            bots = [each.winner for each in last_round]
        return fixtures

    def _fixture(
        self, number: int, ties_in_round: int, feeders: list[Fixture], bots: list[str | None]
    ) -> Fixture:
        numbers = tuple(each.number for each in feeders)
        fixture = Fixture(number, ties_in_round, numbers, tuple(bots), tie=None, is_decided=False)
        if not all(each.is_decided for each in feeders):
            return fixture
        first, second = bots
        if first is None or second is None:
            return fixture._replace(is_decided=True, winner=first or second)
        seeds = [each.name for each in self.entries]
        tie = Tie(
            bots=(first, second),
            favourite=int(seeds.index(second) < seeds.index(first)),
            seats=self.seats,
            deals=self.deals,
            seed=f"{self.seed} {number}",
            bookings=self.bookings,
        )
        if not tie.result:
            return fixture._replace(tie=tie)
        won = tie.result.winner
        return fixture._replace(tie=tie, is_decided=True, winner=bots[won], loser=bots[1 - won])

    @cached_property
    def ties(self) -> list[Tie]:
        return [each.tie for each in self.fixtures if each.tie]

    def wants(self, booking: Booking) -> bool:
        return any(tie.has(booking) for tie in self.ties)

    def owed(self) -> Iterator[Pairing]:
        for tie in self.ties:
            yield from tie.owed()

    def standings(self) -> list[str]:
        """The podium, once every tie is decided."""
        if not all(each.is_decided for each in self.fixtures):
            return []
        final = self.fixtures[-1]
        for_third = (each for each in self.fixtures if not each.ties_in_round)
        order = [bot for each in (final, *for_third) for bot in (each.winner, each.loser)]
        return [bot for bot in order if bot][:3]
