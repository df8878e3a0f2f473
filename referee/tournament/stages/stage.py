"""What every stage is given, and what it answers. A stage knows each bot by one name."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from referee.match.scoring import Scale
from referee.tournament.ratings import Outcome

StandingT = TypeVar("StandingT")


@dataclass(frozen=True)
class Entry:
    name: str
    owner: Hashable | None = None
    """Two bots with the same owner never share a rated table. None is nobody."""
    is_guest: bool = False
    """A slow yardstick. It is owed no games, and sits once with each other bot."""
    can_win: bool = True
    """A house bot can't take a prize."""


@dataclass(frozen=True, slots=True)
class Pairing:
    """A match that is owed."""

    lineup: tuple[str, ...]
    """The bots, in their order round the table."""
    deals: int
    seed: str | None = None
    """None if any fresh deals will do."""
    first_deal: int = 0
    has_guest: bool = False
    is_placement: bool = False
    """One of a new version's first few matches."""
    is_urgent: bool = False
    """Some version is still waiting for its very first match."""
    is_for_spare_time: bool = False
    """It gives way to all other work, even once it has begun."""

    @property
    def games(self) -> int:
        return self.deals * len(self.lineup)


@dataclass(frozen=True, slots=True)
class Booking:
    """A match that has been played, or that is promised and so is no longer owed."""

    lineup: tuple[str, ...]
    deals: int
    """Once it is played, the number that it got through."""
    is_played: bool = False
    outcomes: Sequence[tuple[Outcome, int]] = ()
    seconds_each: Sequence[float] = ()
    """How long each bot took."""
    seed: str | None = None
    first_deal: int = 0
    points_by_deal: Sequence[float] = ()
    """The first bot's wins, or its scores in a game of points. Only grading keeps them."""
    totals_by_deal: Sequence[Sequence[float]] = ()
    """The same for each in the lineup. Only a cup keeps them."""

    @property
    def games(self) -> int:
        return self.deals * len(self.lineup)


def gaps_in(bookings: Iterable[Booking], deals: range) -> list[range]:
    """The deals that none of the matches has. They come in order, and any may stop short."""
    gaps = []
    reached = deals.start
    for booking in bookings:
        gaps.append(range(reached, min(booking.first_deal, deals.stop)))
        reached = max(reached, booking.first_deal + booking.deals)
    gaps.append(range(reached, deals.stop))
    return [gap for gap in gaps if gap]


@dataclass(frozen=True, kw_only=True)
class Stage(ABC, Generic[StandingT]):
    entries: Sequence[Entry]
    """In order of arrival."""
    bookings: Sequence[Booking] = ()
    """In the order in which they were made. They may name bots that have left."""
    seats: int
    """For bots, so in a partnership game it is the number of teams."""
    scale: Scale | None = None
    """In a game of points."""

    @abstractmethod
    def owed(self) -> Iterator[Pairing]:
        """The matches that would complete the stage, the most urgent first."""

    @abstractmethod
    def standings(self) -> list[StandingT]:
        """The entries' standings, from the matches that have been played."""

    def wants(self, booking: Booking) -> bool:
        """Whether a match that is still to be played is worth playing."""
        return self.names.issuperset(booking.lineup)

    def counts(self, booking: Booking) -> bool:
        return booking.is_played or self.wants(booking)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(entry.name for entry in self.entries)

    @cached_property
    def counted_bookings(self) -> list[Booking]:
        return list(filter(self.counts, self.bookings))

    @property
    def is_complete(self) -> bool:
        is_all_played = all(each.is_played for each in self.counted_bookings)
        return is_all_played and next(self.owed(), None) is None
