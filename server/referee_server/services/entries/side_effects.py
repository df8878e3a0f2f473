"""What moving people does to deadlines and bots, in sentences for the staff."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Invitation, InvitationKind, Version, VersionStatus
from referee_server.services.contests.contests import deadline_for
from referee_server.services.contests.times import in_words
from referee_server.services.entries import entrants


class _Seat(NamedTuple):
    """Where one student stands."""

    name: str
    deadline: float | None
    has_entry: bool


class _Entry(NamedTuple):
    name: str
    owner: str


class _Snapshot(NamedTuple):
    seats: dict[tuple[str, int], _Seat]
    """By user and by row of the roster, since a change may join the two."""
    entries: dict[int, _Entry]
    """The bots in play, by id."""


def of(db: Session, contest: Contest, change: Callable[[], object]) -> list[str]:
    """Makes the change. For a preview, roll it back afterwards."""
    before = _snapshot(db, contest)
    change()
    db.flush()
    db.expire_all()
    after = _snapshot(db, contest)
    return [*_of_bots(before, after), *_of_students(contest, before, after)]


def _snapshot(db: Session, contest: Contest) -> _Snapshot:
    everyone = {each.id: each for each in entrants.entrants_in(db, contest)}
    query = select(Bot).filter_by(contest_id=contest.id, is_withdrawn=False).order_by(Bot.id)
    in_play = db.scalars(query.where(Bot.versions.any(Version.status != VersionStatus.FAILED)))
    entries, entered = {}, set()
    for bot in in_play:
        if bot.entrant_id:
            entries[bot.id] = _Entry(bot.name, everyone[bot.entrant_id].name)
            entered.add(bot.entrant_id)
    seats: dict[tuple[str, int], _Seat] = {}

    def seat_in(number: int, name: str) -> _Seat:
        return _Seat(name, deadline_for(contest, everyone[number]), number in entered)

    for number, entrant in everyone.items():
        for member in entrant.members:
            seats["user", member.user_id] = seat_in(number, member.user.name)
    rows = select(Invitation).filter_by(contest_id=contest.id, kind=InvitationKind.ROSTER)
    for row in db.scalars(rows):
        name = row.user.name if row.user else row.real_name or row.email or row.student_id
        seats["row", row.id] = seat_in(row.entrant_id or 0, name)
    return _Snapshot(seats, entries)


def _of_bots(before: _Snapshot, after: _Snapshot) -> Iterator[str]:
    for number, was in before.entries.items():
        if not (entry := after.entries.get(number)):
            yield f"{was.name} is withdrawn while its owner is in a team with no room for it."
        elif entry.owner != was.owner:
            yield f"{was.name} moves from {was.owner} to {entry.owner}."


def _of_students(contest: Contest, before: _Snapshot, after: _Snapshot) -> Iterator[str]:
    moved: dict[tuple[float, float], set[str]] = defaultdict(set)
    without_entry = set()
    for key in before.seats.keys() & after.seats.keys():
        was, seat = before.seats[key], after.seats[key]
        if was.deadline and seat.deadline and was.deadline != seat.deadline:
            moved[was.deadline, seat.deadline].add(seat.name)
        if was.has_entry and not seat.has_entry:
            without_entry.add(seat.name)
    if without_entry:
        yield f"This leaves {', '.join(sorted(without_entry))} with no entry."
    for deadlines, names in sorted(moved.items()):
        old, new = (in_words(each, contest.time_zone) for each in deadlines)
        yield f"The deadline of {', '.join(sorted(names))} changes from {old} to {new}."
