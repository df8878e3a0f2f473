"""Where each student of a contest has got to, so that staff can see who needs a word."""

from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Entrant, Submission, Version, VersionStatus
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
    latest: Version | None
    """What their team sent last."""
    sent_at: float | None
    points: float | None
    below: list[str]
    """The thresholds that their bot is short of."""


def dashboard(db: Session, contest: Contest) -> list[DashboardRow]:
    """A row for each student, those who are furthest behind first."""
    sent: dict[int | None, list[tuple[Version, float]]] = defaultdict(list)
    last_sent = select(func.max(Submission.received_at)).where(Submission.version_id == Version.id)
    versions = select(Version, last_sent.scalar_subquery().label("at")).join(Bot)
    for version, at in db.execute(versions.where(Bot.contest_id == contest.id).order_by("at")):
        sent[version.bot.entrant_id].append((version, at))
    in_time = hand_ins(db, contest)
    revision = revisions.latest(db, contest)
    rows = []
    for mark in marks.marks_in(db, revision) if revision else marks.provisional_marks(db, contest):
        entrant = mark.graded.entrant
        items = mark.marking.for_the_bot if mark.marking else ()
        below = [each.name for each in items if each.is_below]
        stand = _stand(entrant, [version for version, _ in sent[entrant.id]])
        if not mark.student.user:
            stand = Stand.NOT_JOINED
        elif stand == Stand.FINE and entrant.id not in in_time:
            stand = Stand.TOO_LATE
        elif stand == Stand.FINE and below:
            stand = Stand.BELOW
        latest, at = sent[entrant.id][-1] if sent[entrant.id] else (None, None)
        rows.append(DashboardRow(mark.student, entrant, stand, latest, at, mark.points, below))
    order = list(Stand)
    return sorted(rows, key=lambda row: (order.index(row.stand), row.student.name.casefold()))


def _stand(entrant: Entrant, versions: list[Version]) -> Stand:
    """As far as their uploads tell."""
    statuses = {version.status for version in versions}
    if entrant.is_disqualified or (versions and all(each.bot.is_withdrawn for each in versions)):
        return Stand.OUT
    if VersionStatus.ACTIVE in statuses:
        return Stand.FINE
    if VersionStatus.CHECKING in statuses:
        return Stand.CHECKING
    return Stand.FAILING if versions else Stand.NO_UPLOAD
