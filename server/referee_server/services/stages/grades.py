"""How each entrant came out of a revision of the final, for the grade sheet and the API."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from sqlalchemy import select, true
from sqlalchemy.orm import Session

from referee.match.rules import Rules
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    Member,
    Revision,
    User,
    Version,
    VersionStatus,
    now,
    version_id_of,
)
from referee_server.db.documents import Row
from referee_server.services.accounts.privacy import may_read_account
from referee_server.services.contests.contests import deadline_for
from referee_server.services.entries import bots, checks, deadlines, entrants
from referee_server.services.refusals import folded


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

    def is_found_by(self, sought: str, entrant: Entrant) -> bool:
        section = self.identifiers.get("section", "")
        words = f"{self.name} {self.user} {self.email} {self.id} {entrant.name} {section}"
        return folded(sought) in folded(words)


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
    roster = (
        select(Invitation.id, Invitation.entrant_id, Invitation.user_id, User.name)
        .add_columns(Invitation.real_name, Invitation.email)
        .add_columns(Invitation.student_id, Invitation.identifiers)
        .filter_by(contest_id=contest_id, kind=InvitationKind.ROSTER)
        .outerjoin(Invitation.user)
        .where(Invitation.entrant_id == only.id if only else true())
        .order_by(Invitation.id)
    )
    listed = set()
    for number, entrant_id, user_id, user, name, email, student_id, known_by in db.execute(roster):
        student = Student(user or "", name, email, student_id, known_by or {}, user_id, number)
        students[entrant_id or 0].append(student)
        listed.add(user_id)
    everyone = select(Entrant.id).filter_by(contest_id=contest_id)
    members = (
        select(Member.entrant_id, Member.is_only_placed, User.id, User.name)
        .add_columns(User.real_name, User.email)
        .join(Member.user)
        .where(Member.entrant_id.in_([only.id] if only else everyone))
    )
    for entrant_id, is_only_placed, user_id, user, name, email in db.execute(members):
        if not may_read_account(db, is_only_placed):
            name = email = ""
        if user_id not in listed:
            students[entrant_id].append(Student(user, name, email, user_id=user_id))
    return students


def unit_in(revision: Revision) -> str | None:
    """What its scores count, if they are from a game of points."""
    scale = Rules.from_stored(revision.content["rules"]).edition.scale
    return scale.unit if scale else None


def grades_in(db: Session, revision: Revision, only: Entrant | None = None) -> list[Graded]:
    """Every entrant's result: the best first, and then those who have no entry."""
    contest = revision.contest
    everyone = [only] if only else entrants.entrants_in(db, contest)
    ids = set(map(version_id_of, revision.content["grades"]))
    if only:
        ids &= set(db.scalars(select(Version.id).join(Bot).filter_by(entrant_id=only.id)))
    entries = _entries(revision, bots.versions_by_id(db, ids))
    entered = {each.entrant.id for each in entries}
    absences = Absences(db, contest, only)
    absent = [Graded(each, absences.why(each)) for each in everyone if each.id not in entered]
    return entries + absent


def _entries(revision: Revision, by_id: Mapping[int, Version]) -> list[Graded]:
    content = revision.content
    ranked = [row for row in content["rows"] if not row["is_house"]]
    places = {row["version"]: place for place, row in enumerate(ranked)}
    is_connected = len({row["group"] for row in ranked}) == 1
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


class Absences:
    """Why entrants have no entry. It asks about all of them at once."""

    def __init__(self, db: Session, contest: Contest, only: Entrant | None = None) -> None:
        self._db = db
        self._contest = contest
        self._only = only
        owners = select(Bot.entrant_id).where(bots.in_contest(contest, only))
        self._with_a_bot = set(db.scalars(owners))
        self._not_withdrawn = set(db.scalars(owners.where(~Bot.is_withdrawn)))
        self._in_play = set(db.scalars(owners.where(~Bot.is_withdrawn, bots.COULD_PLAY)))
        self._unchecked = set(db.scalars(owners.where(checks.HAS_A_CHECK)))

    def why(self, entrant: Entrant) -> GradeStatus:
        if entrant.is_disqualified:
            return GradeStatus.DISQUALIFIED
        if entrant.extended_to and now(self._db) <= (deadline_for(self._contest, entrant) or 0):
            return GradeStatus.EXTENDED
        if status := self.why_nothing_plays(entrant):
            return status
        return GradeStatus.NOT_IN_REVISION if entrant.id in self._in_time else GradeStatus.LATE

    def why_nothing_plays(self, entrant: Entrant) -> GradeStatus | None:
        """None if they have a working bot, however late it came."""
        if entrant.id not in self._with_a_bot:
            return GradeStatus.NO_UPLOAD if entrant.members else GradeStatus.NEVER_JOINED
        if entrant.id not in self._not_withdrawn:
            return GradeStatus.WITHDRAWN
        if entrant.id in self._unchecked:
            return GradeStatus.UNCHECKED
        return None if entrant.id in self._in_play else GradeStatus.NO_WORKING_BOT

    @cached_property
    def _in_time(self) -> set[int | None]:
        could_play = ~Bot.is_withdrawn & (Version.status != VersionStatus.FAILED)
        found = deadlines.last_in_time(self._db, self._contest, could_play, only=self._only)
        return {each.entrant_id for each in found.values()}
