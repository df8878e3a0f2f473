"""The uploads that a teacher marks: each entrant's entry, or what they have instead."""

import re
import zipfile
from collections import defaultdict
from enum import StrEnum
from typing import IO, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.tournament.sheets import SUBMISSIONS_LIST, as_csv
from referee_sandbox.intake.settings import settings_for
from referee_server.db import Chunk, Contest, Revision, Submission, Version, VersionStatus
from referee_server.services.contests.contests import days_late
from referee_server.services.contests.times import on_the_wall
from referee_server.services.entries import deadlines, files
from referee_server.services.stages.grade_sheet import safe_name
from referee_server.services.stages.grades import grades_in, students_in

_COLUMNS = "folder entrant users names ids bot version uploaded status reason"


class Flaw(StrEnum):
    """Why an upload is not an ordinary entry."""

    LATE = "late"
    FAILED = "failed"
    UNCHECKED = "unchecked"
    WITHDRAWN = "withdrawn"
    DISQUALIFIED = "disqualified"
    NOT_IN_REVISION = "not in revision"


class Delivery(NamedTuple):
    version: Version
    received_at: float
    flaws: list[Flaw]


def is_kept(db: Session, version: Version) -> bool:
    """False once its upload has been erased."""
    return db.scalar(select(Chunk.number).filter_by(upload=version.upload).limit(1)) is not None


def deliveries_in(
    db: Session, contest: Contest, revision: Revision | None = None
) -> list[Delivery]:
    """For each entrant: their entries, or else their last upload in time; and their last late one.

    The entries are the revision's or, without one, those that a final would have now.
    """
    is_there = Version.upload.in_(select(Chunk.upload).filter_by(number=0))
    by_entrant = defaultdict(list)
    for each in deadlines.submissions_in(db, contest, is_there):
        if not each.version.bot.is_house:
            by_entrant[each.version.bot.entrant_id].append(each)
    if revision:
        entered = {each.version for each in grades_in(db, revision) if each.version}
    else:
        working = deadlines.last_in_time(db, contest, Version.has_passed.is_(True)).values()
        entered = {each.version for each in working if not each.version.bot.is_withdrawn}
    found = [each for theirs in by_entrant.values() for each in _deliveries(theirs, entered)]
    return sorted(found, key=lambda each: each.version.id)


def _deliveries(sent: list[Submission], entered: set[Version]) -> list[Delivery]:
    """Of one entrant, whose submissions come earliest first."""
    late = list(filter(_is_late, sent))
    in_time = sent[: len(sent) - len(late)]
    # A version that came several times counts from its last time in time, or its first late one.
    chosen = {each.version: each for each in [*late[::-1], *in_time] if each.version in entered}
    if in_time and not chosen:
        instead = _last_that_works(in_time)
        chosen[instead.version] = instead
    if late:
        too_late = _last_that_works(late)
        chosen.setdefault(too_late.version, too_late)
    return [
        Delivery(each.version, each.received_at, _flaws(each, entered)) for each in chosen.values()
    ]


def _last_that_works(sent: list[Submission]) -> Submission:
    """If none does, the last of all."""
    return next((each for each in reversed(sent) if each.version.has_passed), sent[-1])


def _is_late(sent: Submission) -> bool:
    bot = sent.version.bot
    return days_late(bot.contest, bot.entrant, sent.received_at) > 0


def _flaws(sent: Submission, entered: set[Version]) -> list[Flaw]:
    version = sent.version
    flaws = [Flaw.LATE] if _is_late(sent) else []
    if not version.has_passed:
        flaws.append(Flaw.FAILED if version.status == VersionStatus.FAILED else Flaw.UNCHECKED)
    if version.bot.is_withdrawn:
        flaws.append(Flaw.WITHDRAWN)
    if version.bot.is_disqualified:
        flaws.append(Flaw.DISQUALIFIED)
    return flaws or ([] if version in entered else [Flaw.NOT_IN_REVISION])


def write_submissions(
    db: Session, contest: Contest, revision: Revision | None, file: IO[bytes]
) -> None:
    """A zip with a folder for each upload, as it was sent, and a list of them."""
    students = students_in(db, contest.id)
    rows: list[list[object]] = [[*_COLUMNS.split()]]
    with zipfile.ZipFile(file, "w") as archive:
        for version, received_at, flaws in deliveries_in(db, contest, revision):
            bot = version.bot
            marks = "".join(f"{flaw.upper()}-" for flaw in flaws)
            folder = safe_name(f"{marks}{bot.owner}-{bot.name}-{version.id}")
            with archive.open(f"{folder}/{safe_name(version.file_name)}", "w") as member:
                for chunk in files.read(db, version.upload):
                    member.write(chunk)
            if version.chosen_program:
                archive.writestr(f"{folder}/bot.toml", settings_for(program=version.chosen_program))
            theirs = students[bot.entrant_id or 0]
            rows.append(
                [
                    folder,
                    bot.owner,
                    "; ".join(each.user for each in theirs if each.user),
                    "; ".join(each.name for each in theirs if each.name),
                    "; ".join(each.id for each in theirs if each.id),
                    bot.name,
                    version.number,
                    on_the_wall(received_at, contest.time_zone).isoformat(" ", "seconds"),
                    ", ".join(flaws) or "passed",
                    re.sub(r"\s+", " ", version.reason or "")[:300] if Flaw.FAILED in flaws else "",
                ]
            )
        archive.writestr(SUBMISSIONS_LIST, as_csv(rows))
