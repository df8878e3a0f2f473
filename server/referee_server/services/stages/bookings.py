"""Turns a stage's rows into what `referee.tournament.stages` is given."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from sys import intern
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from referee.tournament.ratings import Pin
from referee.tournament.stages import Booking, Entry, RatedStage
from referee_server.db import Match, MatchKind, MatchState, StoredStage, Version, rated_name

RatedT = TypeVar("RatedT", bound=RatedStage)
_ROWS_AT_ONCE = 500


class BookedMatch(NamedTuple):
    id: int
    kind: MatchKind
    is_queued: bool
    """Waiting or running. One that is set aside is not."""
    is_fitted: bool
    is_for_spare_time: bool
    seconds: float
    booking: Booking


def booked_matches(
    db: Session, stage: StoredStage, *conditions: ColumnElement[bool]
) -> Iterator[BookedMatch]:
    """A stage's matches, read in one statement so that none is missed as it ends."""
    query = select(
        Match.id,
        Match.kind,
        Match.state,
        Match.lineup,
        Match.seed,
        Match.first_deal,
        Match.deals,
        Match.games,
        Match.seconds,
        Match.seconds_each,
        Match.outcomes,
        Match.points_by_deal,
        Match.totals_by_deal,
        Match.fit_number,
        Match.is_for_spare_time,
    )
    query = query.filter_by(stage_id=stage.id).where(*conditions).order_by(Match.fit_number)
    return map(_booked, db.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)))


def _booked(row: Any) -> BookedMatch:
    lineup = tuple([intern(rated_name(each)) for each in row.lineup])
    is_played = row.state == MatchState.DONE
    seconds_each = row.seconds_each or ()
    if is_played and not seconds_each:  # format 0001 kept only the whole match's time
        seconds_each = [row.seconds / len(lineup)] * len(lineup)
    booking = Booking(
        lineup=lineup,
        deals=row.games // len(lineup) if is_played else row.deals,
        is_played=is_played,
        outcomes=row.outcomes or (),
        seconds_each=tuple(seconds_each),
        seed=row.seed,
        first_deal=row.first_deal,
        points_by_deal=row.points_by_deal or (),
        totals_by_deal=row.totals_by_deal or (),
    )
    is_queued = row.state in (MatchState.WAITING, MatchState.RUNNING)
    is_fitted = row.fit_number is not None
    return BookedMatch(
        row.id, row.kind, is_queued, is_fitted, row.is_for_spare_time, row.seconds, booking
    )


def in_order(matches: Iterable[BookedMatch]) -> list[BookedMatch]:
    return sorted(matches, key=attrgetter("id"))


def barred_among(versions: Iterable[Version]) -> set[str]:
    return {rated_name(each.id) for each in versions if each.bot.is_disqualified}


def without(barred: set[str], matches: Iterable[BookedMatch]) -> list[BookedMatch]:
    return [match for match in matches if barred.isdisjoint(match.booking.lineup)]


def entries_of(versions: Iterable[Version]) -> list[Entry]:
    return [
        Entry(rated_name(each.id), each.bot.entrant_id, each.bot.is_guest, not each.bot.is_house)
        for each in versions
    ]


def _pins_of(playing: Sequence[Version], former: Sequence[Version]) -> list[Pin]:
    """The pinned bot's playing version, and then its others, the latest first."""
    return [
        Pin(rated_name(each.id), each.bot.pinned_elo)
        for each in (*playing, *reversed(former))
        if each.bot.pinned_elo is not None
    ]


def rated_stage(
    kind: type[RatedT],
    stored: StoredStage,
    versions: Sequence[Version],
    playing: Sequence[Version],
    matches: Iterable[BookedMatch],
    budget: float | None,
) -> RatedT:
    """`versions` are all of the contest's, and `playing` those that are in this stage."""
    entered = set(playing)
    former = [each for each in versions if each not in entered]
    return kind(
        entries=entries_of(playing),
        former=entries_of(former),
        bookings=[each.booking for each in matches],
        seats=stored.rules.sides,
        scale=stored.rules.edition.scale,
        prize_places=stored.contest.prize_places,
        budget=budget,
        pins=_pins_of(playing, former),
    )


def newly_played(matches: Iterable[BookedMatch]) -> list[int]:
    return [each.id for each in matches if each.booking.is_played and not each.is_fitted]
