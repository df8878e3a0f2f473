"""How each entrant came out of a revision of the final, for the grade sheet and the API."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from sqlalchemy import select, true
from sqlalchemy.orm import Session

from referee.match.rules import Rules
from referee_server.db import (
    Entrant,
    Invitation,
    InvitationKind,
    Revision,
    Version,
    VersionStatus,
    now,
    version_id_of,
)
from referee_server.db.documents import Row
from referee_server.services.accounts.privacy import name_and_address_of
from referee_server.services.contests.contests import deadline_for
from referee_server.services.entries import bots, checks, deadlines, entrants


class GradeStatus(StrEnum):
    RATED = "rated"
    PROVISIONAL = "provisional"
    NOT_CONNECTED = "not connected to the rest"
    NO_RATED_GAMES = "no rated games"
    DISQUALIFIED = "disqualified"
    LATE = "late"
    EXTENDED = "extension running"
    UNCHECKED = "waiting for its check"
    NOT_IN_REVISION = "not in this revision"
    NO_WORKING_BOT = "no working bot"
    WITHDRAWN = "withdrawn"
    NO_UPLOAD = "no upload"
    NEVER_JOINED = "never joined"


class Student(NamedTuple):
    user: str
    """Empty for someone on the roster who has not joined."""
    name: str
    email: str
    id: str = ""
    identifiers: Mapping[str, str] = MappingProxyType({})
    """As on their row of the roster."""
    user_id: int | None = None
    invitation_id: int | None = None
    """Of their row of the roster. Each student has this or `user_id`, or both."""


@dataclass
class Graded:
    """One entry in the final, or an entrant who has none."""

    entrant: Entrant
    status: GradeStatus
    version: Version | None = None
    rank: int | None = None
    """Among the entrants' bots."""
    ranks: Sequence[int] | None = None
    """The best and the worst that it could hold among them."""
    standing: Row | None = None
    against: dict[str, float] = field(default_factory=dict)
    """Its share of the wins against each house bot, or its mean score in a game of points."""
    against_intervals: dict[str, Sequence[float]] = field(default_factory=dict)
    """Of those mean scores."""
    faults: int | None = None


def students_in(
    db: Session, contest_id: int, only: Entrant | None = None
) -> dict[int, list[Student]]:
    """The students of each entrant. The roster's names and addresses are preferred."""
    students: dict[int, list[Student]] = defaultdict(list)
    listed = set()
    roster = select(Invitation).filter_by(contest_id=contest_id, kind=InvitationKind.ROSTER)
    if only:
        roster = roster.filter_by(entrant_id=only.id)
    for row in db.scalars(roster.order_by(Invitation.id)):
        user = row.user.name if row.user else ""
        students[row.entrant_id or 0].append(
            Student(
                user,
                row.real_name,
                row.email,
                row.student_id,
                row.identifiers or {},
                row.user_id,
                row.id,
            )
        )
        listed.add(row.user_id)
    for entrant in [only] if only else db.scalars(select(Entrant).filter_by(contest_id=contest_id)):
        students[entrant.id] += [
            Student(each.user.name, *name_and_address_of(db, each), user_id=each.user_id)
            for each in entrant.members
            if each.user_id not in listed
        ]
    return students


def unit_in(revision: Revision) -> str | None:
    """What its scores count, if they are from a game of points."""
    scale = Rules.from_stored(revision.content["rules"]).edition.scale
    return scale.unit if scale else None


def grades_in(db: Session, revision: Revision, only: Entrant | None = None) -> list[Graded]:
    """Every entrant's result: the best first, and then those who have no entry."""
    theirs = Version.bot.has(entrant_id=only.id) if only else true()
    entries = _entries(revision, db.scalars(bots.versions_in(revision.contest).where(theirs)))
    entered = {each.entrant.id for each in entries}
    could_play = theirs & (Version.status != VersionStatus.FAILED)
    in_time = deadlines.last_in_time(db, revision.contest, could_play)
    absent = [
        Graded(entrant, _why_absent(db, entrant, set(in_time)))
        for entrant in ([only] if only else entrants.entrants_in(db, revision.contest))
        if entrant.id not in entered
    ]
    return entries + absent


def _entries(revision: Revision, versions: Iterable[Version]) -> list[Graded]:
    content = revision.content
    ranked = [row for row in content["rows"] if not row["is_house"]]
    places = {row["version"]: place for place, row in enumerate(ranked)}
    is_connected = len({row["group"] for row in ranked}) == 1
    by_id = {each.id: each for each in versions}
    entries = []
    for name, grade in content["grades"].items():
        version = by_id.get(version_id_of(name))
        if not (version and version.bot.entrant):
            continue
        entry = Graded(version.bot.entrant, GradeStatus.NO_RATED_GAMES, version)
        entry.faults = grade["faults"]
        entries.append(entry)
        if version.id in content["excluded"]:
            entry.status = GradeStatus.DISQUALIFIED
            continue
        for house_bot, (points, games) in grade["house"].items():
            entry.against[house_bot] = round(points / games, 4)
        for house_bot, score in grade.get("mean_scores", {}).items():
            entry.against_intervals[house_bot] = score["interval"]
        if version.id in places and not is_connected:
            entry.status = GradeStatus.NOT_CONNECTED
        elif version.id in places:
            entry.rank = places[version.id] + 1
            entry.ranks = grade.get("ranks")
            entry.standing = ranked[places[version.id]]
            is_provisional = entry.standing["provisional"]
            entry.status = GradeStatus.PROVISIONAL if is_provisional else GradeStatus.RATED
    return sorted(entries, key=lambda each: each.rank or len(ranked) + 1)


def _why_absent(db: Session, entrant: Entrant, bots_in_time: set[int]) -> GradeStatus:
    if entrant.is_disqualified:
        return GradeStatus.DISQUALIFIED
    if entrant.extended_to and now(db) <= (deadline_for(entrant.contest, entrant) or 0):
        return GradeStatus.EXTENDED
    if status := why_nothing_plays(db, entrant):
        return status
    is_in_time = any(bot.id in bots_in_time for bot in bots.in_play(db, entrant))
    return GradeStatus.NOT_IN_REVISION if is_in_time else GradeStatus.LATE


def why_nothing_plays(db: Session, entrant: Entrant) -> GradeStatus | None:
    """None if they have a working bot, however late it came."""
    if not (theirs := bots.bots_of(db, entrant)):
        return GradeStatus.NO_UPLOAD if entrant.members else GradeStatus.NEVER_JOINED
    if all(bot.is_withdrawn for bot in theirs):
        return GradeStatus.WITHDRAWN
    if any(checks.unfinished(db, bot) for bot in theirs):
        return GradeStatus.UNCHECKED
    return None if bots.in_play(db, entrant) else GradeStatus.NO_WORKING_BOT
