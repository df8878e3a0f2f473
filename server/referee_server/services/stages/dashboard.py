"""Where each student of a contest has got to, so that staff can see who needs a word."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Entrant, Version, VersionStatus
from referee_server.services.entries import bots, deadlines
from referee_server.services.stages import grades, marks, revisions
from referee_server.services.stages.hand_ins import hand_ins


class Stand(StrEnum):
    NOT_JOINED = "not joined"
    NO_UPLOAD = "no upload"
    FAILING = "failing"
    TOO_LATE = "too late"
    CHECKING = "being checked"
    BELOW = "below a threshold"
    OUT = "withdrawn or disqualified"
    FINE = "fine"


class DashboardRow(NamedTuple):
    student: grades.Student
    entrant: Entrant
    stand: Stand
    points: float | None
    below: list[str]
    """The thresholds that their bot is short of."""


def dashboard(db: Session, contest: Contest) -> list[DashboardRow]:
    """A row for each student, those who are furthest behind first."""
    uploads: dict[int | None, list[tuple[VersionStatus, bool]]] = defaultdict(list)
    kinds = select(Bot.entrant_id, Version.status, Bot.is_withdrawn).join(Bot.versions).distinct()
    for entrant_id, status, is_withdrawn in db.execute(kinds.where(Bot.contest_id == contest.id)):
        uploads[entrant_id].append((status, is_withdrawn))
    in_time = hand_ins(db, contest)
    revision = revisions.latest(db, contest)
    rows = []
    for mark in marks.marks_in(db, revision) if revision else marks.provisional_marks(db, contest):
        entrant = mark.graded.entrant
        items = mark.marking.for_the_bot if mark.marking else ()
        below = [each.name for each in items if each.is_below]
        stand = _stand(entrant, uploads[entrant.id])
        if not mark.student.user:
            stand = Stand.NOT_JOINED
        elif stand == Stand.FINE and entrant.id not in in_time:
            stand = Stand.TOO_LATE
        elif stand == Stand.FINE and below:
            stand = Stand.BELOW
        rows.append(DashboardRow(mark.student, entrant, stand, mark.points, below))
    order = list(Stand)
    return sorted(rows, key=lambda row: (order.index(row.stand), row.student.name.casefold()))


def _stand(entrant: Entrant, uploads: list[tuple[VersionStatus, bool]]) -> Stand:
    """As far as their uploads tell: each has a status, and its bot may be withdrawn."""
    statuses = {status for status, _ in uploads}
    if entrant.is_disqualified or (uploads and all(is_withdrawn for _, is_withdrawn in uploads)):
        return Stand.OUT
    if VersionStatus.ACTIVE in statuses:
        return Stand.FINE
    if VersionStatus.CHECKING in statuses:
        return Stand.CHECKING
    return Stand.FAILING if uploads else Stand.NO_UPLOAD


def last_uploads(
    db: Session, contest: Contest, rows: Iterable[DashboardRow]
) -> dict[int | None, tuple[Version, float]]:
    """By entrant's id, what those rows' teams sent last, and when."""
    theirs = Bot.entrant_id.in_({row.entrant.id for row in rows})
    last = {each.entrant_id: each for each in deadlines.submissions_in(db, contest, theirs)}
    versions = bots.versions_by_id(db, (each.version_id for each in last.values()))
    return {owner: (versions[each.version_id], each.received_at) for owner, each in last.items()}
