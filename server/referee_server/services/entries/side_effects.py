"""What moving people does to deadlines and bots, in sentences for the staff."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Invitation, InvitationKind, Member, User
from referee_server.services.contests.contests import deadline_for, extended_in
from referee_server.services.contests.times import in_words
from referee_server.services.entries import bots, entrants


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
    names = entrants.names_in(db, contest)
    extended = extended_in(db, contest)
    in_play = select(Bot.id, Bot.name, Bot.entrant_id).order_by(Bot.id)
    in_play = in_play.filter_by(contest_id=contest.id, is_withdrawn=False)
    entries, entered = {}, set()
    for bot_id, name, entrant_id in db.execute(in_play.where(bots.COULD_PLAY)):
        if entrant_id:
            entries[bot_id] = _Entry(name, names[entrant_id])
            entered.add(entrant_id)
    seats: dict[tuple[str, int], _Seat] = {}

    def seat_in(number: int | None, name: str) -> _Seat:
        return _Seat(name, deadline_for(contest, extended.get(number)), number in entered)

    members = select(Member.user_id, Member.entrant_id, User.name).filter_by(contest_id=contest.id)
    for user_id, entrant_id, name in db.execute(members.join(Member.user)):
        seats["user", user_id] = seat_in(entrant_id, name)
    rows = (
        select(Invitation.id, Invitation.entrant_id)
        .add_columns(User.name, Invitation.real_name, Invitation.email, Invitation.student_id)
        .filter_by(contest_id=contest.id, kind=InvitationKind.ROSTER)
        .outerjoin(Invitation.user)
    )
    for number, entrant_id, user, real_name, email, student_id in db.execute(rows):
        seats["row", number] = seat_in(entrant_id, user or real_name or email or student_id)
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
