"""Where each student of a contest has got to, so that staff can see who needs a word."""

from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Entrant, Submission, Version, VersionStatus
from referee_server.services.entries import entrants
from referee_server.services.stages import grades, marks


class Stand(StrEnum):
    NOT_JOINED = "not joined"
    NO_UPLOAD = "no upload"
    FAILING = "failing"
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
    progress: marks.Progress | None


def dashboard(db: Session, contest: Contest) -> list[DashboardRow]:
    """A row for each student, those who are furthest behind first."""
    sent: dict[int | None, list[tuple[Version, float]]] = defaultdict(list)
    last_sent = select(func.max(Submission.received_at)).where(Submission.version_id == Version.id)
    versions = select(Version, last_sent.scalar_subquery().label("at")).join(Bot)
    for version, at in db.execute(versions.where(Bot.contest_id == contest.id).order_by("at")):
        sent[version.bot.entrant_id].append((version, at))
    students = grades.students_in(db, contest.id)
    progress = marks.progress_in(db, contest)
    rows = []
    for entrant in entrants.entrants_in(db, contest):
        theirs = progress.get(entrant.id)
        stand = _stand(entrant, [version for version, _ in sent[entrant.id]], theirs)
        latest, at = sent[entrant.id][-1] if sent[entrant.id] else (None, None)
        rows += [
            DashboardRow(
                each, entrant, stand if each.user else Stand.NOT_JOINED, latest, at, theirs
            )
            for each in students[entrant.id]
        ]
    order = list(Stand)
    return sorted(rows, key=lambda row: (order.index(row.stand), row.student.name.casefold()))


def _stand(entrant: Entrant, versions: list[Version], progress: marks.Progress | None) -> Stand:
    statuses = {version.status for version in versions}
    if entrant.is_disqualified or (versions and all(each.bot.is_withdrawn for each in versions)):
        return Stand.OUT
    if VersionStatus.ACTIVE in statuses:
        return Stand.BELOW if progress and progress.below else Stand.FINE
    if VersionStatus.CHECKING in statuses:
        return Stand.CHECKING
    return Stand.FAILING if versions else Stand.NO_UPLOAD
