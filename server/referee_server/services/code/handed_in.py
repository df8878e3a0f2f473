"""The uploads that a teacher marks: each entrant's entry, or what they have instead."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.tournament.sheets import SUBMISSIONS_LIST, as_csv
from referee_sandbox.intake.settings import settings_for
from referee_server.db import Bot, Chunk, Contest, Revision, Version, VersionStatus, version_id_of
from referee_server.services.contests.times import on_the_wall
from referee_server.services.entries import bots, deadlines, files
from referee_server.services.entries.deadlines import Sent
from referee_server.services.stages.grade_sheet import safe_name
from referee_server.services.stages.grades import students_in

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
    for each in deadlines.submissions_in(db, contest, is_there, Bot.entrant_id.is_not(None)):
        by_entrant[each.entrant_id].append(each)
    if revision:
        entered = set(map(version_id_of, revision.content["grades"]))
    else:
        working = Version.has_passed & ~Bot.is_withdrawn
        entered = {
            each.version_id for each in deadlines.last_in_time(db, contest, working).values()
        }
    chosen = {
        each.version_id: each for theirs in by_entrant.values() for each in _chosen(theirs, entered)
    }
    return [
        Delivery(version, chosen[number].received_at, _flaws(version, chosen[number], entered))
        for number, version in bots.versions_by_id(db, chosen).items()
    ]


def _chosen(sent: list[Sent], entered: set[int]) -> Iterable[Sent]:
    """Of one entrant, whose submissions come earliest first."""
    late = [each for each in sent if each.days_late]
    in_time = sent[: len(sent) - len(late)]
    # A version that came several times counts from its last time in time, or its first late one.
    chosen = {
        each.version_id: each for each in [*late[::-1], *in_time] if each.version_id in entered
    }
    if in_time and not chosen:
        instead = _last_that_works(in_time)
        chosen[instead.version_id] = instead
    if late:
        too_late = _last_that_works(late)
        chosen.setdefault(too_late.version_id, too_late)
    return chosen.values()


def _last_that_works(sent: list[Sent]) -> Sent:
    """If none does, the last of all."""
    return next((each for each in reversed(sent) if each.has_passed), sent[-1])


def _flaws(version: Version, sent: Sent, entered: set[int]) -> list[Flaw]:
    flaws = [Flaw.LATE] if sent.days_late else []
    if not version.has_passed:
        flaws.append(Flaw.FAILED if version.status == VersionStatus.FAILED else Flaw.UNCHECKED)
    if version.bot.is_withdrawn:
        flaws.append(Flaw.WITHDRAWN)
    if version.bot.is_disqualified:
        flaws.append(Flaw.DISQUALIFIED)
    return flaws or ([] if version.id in entered else [Flaw.NOT_IN_REVISION])


class SubmissionFiles(NamedTuple):
    """What the zip of submissions holds, by path."""

    uploads: dict[str, str]
    """The SHA-256 of each stored upload."""
    small_files: dict[str, bytes | str]


def submission_files(db: Session, contest: Contest, revision: Revision | None) -> SubmissionFiles:
    """A folder for each upload, as it was sent, and a list of them."""
    students = students_in(db, contest.id)
    rows: list[list[object]] = [[*_COLUMNS.split()]]
    found = SubmissionFiles({}, {})
    for version, received_at, flaws in deliveries_in(db, contest, revision):
        bot = version.bot
        marks = "".join(f"{flaw.upper()}-" for flaw in flaws)
        folder = safe_name(f"{marks}{bot.owner}-{bot.name}-{version.id}")
        found.uploads[f"{folder}/{safe_name(version.file_name)}"] = version.upload
        if version.chosen_program:
            found.small_files[f"{folder}/bot.toml"] = settings_for(program=version.chosen_program)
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
    found.small_files[SUBMISSIONS_LIST] = as_csv(rows)
    return found


class _Outlet(io.RawIOBase):
    """Keeps what a zip writes until it is taken. It can't seek, so the zip never goes back."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, content: Any) -> int:
        self._written += content
        return len(content)

    def take(self) -> bytes:
        taken, self._written = self._written, bytearray()
        return bytes(taken)


def zipped(db: Session, contents: SubmissionFiles) -> Iterator[bytes]:
    """The zip, a piece at a time."""
    outlet = _Outlet()
    # Some programs can't find the end of a streamed file unless it is deflated, however little.
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for path, upload in contents.uploads.items():
            with archive.open(path, "w") as member:
                for chunk in files.read(db, upload):
                    db.rollback()  # a slow reader must not keep a snapshot, or a connection
                    member.write(chunk)
                    yield outlet.take()
        db.rollback()
        for path, content in contents.small_files.items():
            archive.writestr(path, content)
    yield outlet.take()
