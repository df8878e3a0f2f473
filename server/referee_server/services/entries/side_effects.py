"""What moving people does to deadlines and bots, in sentences for the staff."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Version, VersionStatus
from referee_server.services.contests.contests import deadline_for
from referee_server.services.contests.times import in_words
from referee_server.services.entries import entrants
from referee_server.services.stages.grades import students_in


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
    for number, students in students_in(db, contest.id).items():
        deadline = deadline_for(contest, everyone.get(number))
        for each in students:
            seat = _Seat(
                each.user or each.name or each.email or each.id, deadline, number in entered
            )
            keys = {"user": each.user_id, "row": each.invitation_id}
            seats |= {(kind, key): seat for kind, key in keys.items() if key}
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
