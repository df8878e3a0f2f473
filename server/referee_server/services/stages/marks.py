"""Each student's points under the rubric: from a revision of the final, or as things stand."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee.tournament.rubric import Attempt, Marking, Rubric
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Override,
    Revision,
    User,
    Version,
    VersionStatus,
    now,
)
from referee_server.services.contests.contests import closing_for, deadline_for
from referee_server.services.entries import entrants
from referee_server.services.stages import grades, revisions
from referee_server.services.stages.evidence import FromFinal, FromLadder, house_in
from referee_server.services.stages.grades import Graded, GradeStatus, Student
from referee_server.services.stages.hand_ins import HandIn, hand_ins
from referee_server.services.stages.overrides import Overrides


@dataclass(frozen=True)
class Mark:
    student: Student
    graded: Graded
    """Of their entrant's bots, the one with the best rank."""
    marking: Marking | None = None
    """Their entrant's. None with no rubric, or while it is open."""
    why_open: str = ""
    override: Override | None = None

    @property
    def points(self) -> float | None:
        if self.override:
            return self.override.points
        return self.marking.points if self.marking else None

    @property
    def flags(self) -> list[str]:
        """An override settles them."""
        return list(self.marking.flags) if self.marking and not self.override else []

    @property
    def is_flagged(self) -> bool:
        return bool(self.flags)

    @property
    def comment(self) -> str:
        """For the student, so it leaves out an override's note."""
        if self.override:
            return f"The staff set your points to {self.override.points:.12g}."
        if not self.marking:
            return self.why_open and f"There are no points yet, because {self.why_open}."
        if not self.marking.attempt:
            return f"There is no entry to grade ({self.graded.status})."
        said = [
            f"{each.name}: {each.points:.12g} of {each.out_of:.12g}." for each in self.marking.items
        ]
        if days := self.marking.days_late:
            said.append(f"{days} day{'s' * (days > 1)} late: minus {self.marking.penalty:.12g}.")
        return " ".join(said)


class Progress(NamedTuple):
    points: float | None
    below: list[str]
    """The thresholds that their bot is at present below."""
    marking: Marking | None = None


def most_points(contest: Contest) -> float | None:
    return contest.rubric.most_points if contest.rubric else None


def unit_of(contest: Contest) -> str | None:
    scale = contest.rules.edition.scale
    return scale.unit if scale else None


def marks_in(db: Session, revision: Revision, only: Entrant | None = None) -> list[Mark]:
    """One for each student, the best ranks first. The rubric and the deadlines are today's."""
    contest = revision.contest
    everyone = grades.grades_in(db, revision, only)
    students = grades.students_in(db, contest.id, only)
    teams = [(each, students.pop(each.entrant.id, [])) for each in everyone]
    if not (rubric := contest.rubric):
        return [Mark(student, graded) for graded, team in teams for student in team]
    final = FromFinal(revision, everyone)
    handed_in = hand_ins(db, contest, only)
    unchecked = _being_checked(db, contest)
    house = set(house_in(db, contest).values())
    overrides = Overrides(db, contest)
    unit = grades.unit_in(revision)
    moment = now(db)
    marks = []
    for graded, team in teams:
        entrant = graded.entrant
        hand_in = handed_in.get(entrant.id)
        why_open = _why_open(entrant, hand_in, unchecked, moment)
        if hand_in and not (why_open or _is_all_played(rubric, hand_in, final, house)):
            why_open = "this revision of the final does not have all of its games"
        marking = None if why_open else _marking(rubric, hand_in, final, unit)
        marks += [Mark(each, graded, marking, why_open, overrides.of(each)) for each in team]
    return marks


def _being_checked(db: Session, contest: Contest) -> set[int | None]:
    query = select(Bot.entrant_id).filter_by(contest_id=contest.id)
    return set(db.scalars(query.where(Bot.versions.any(Version.status == VersionStatus.CHECKING))))


def _why_open(
    entrant: Entrant, hand_in: HandIn | None, unchecked: Collection[int | None], moment: float
) -> str:
    if entrant.is_disqualified:
        return ""
    deadline = deadline_for(entrant.contest, entrant)
    if deadline is None or moment <= deadline:
        return "the deadline has not passed"
    if entrant.id in unchecked:
        return "an upload is waiting for its check"
    if not hand_in and moment <= (closing_for(entrant.contest, entrant) or 0):
        return "a late upload can still come"
    return ""


def _is_all_played(rubric: Rubric, hand_in: HandIn, final: FromFinal, house: set[str]) -> bool:
    """A house bot that has left is not waited for."""
    return all(final.has_entered(each.entry) for each in hand_in.candidates) and all(
        threshold.bot in final.against(version)
        for version, threshold in hand_in.thresholds(rubric)
        if threshold.bot in house
    )


def _marking(
    rubric: Rubric, hand_in: HandIn | None, known: FromFinal | FromLadder, unit: str | None
) -> Marking:
    if not hand_in:
        return rubric.blank(unit)
    at_milestones = [
        [Attempt(each.number, known.against(each)) for each in versions]
        for versions in hand_in.at_milestones
    ]
    return rubric.mark(list(map(known.attempt, hand_in.candidates)), at_milestones, unit)


def progress_in(db: Session, contest: Contest, only: Entrant | None = None) -> dict[int, Progress]:
    """By entrant's id, estimated from the ladder. Overrides are students', and are left out."""
    everyone = [only] if only else entrants.entrants_in(db, contest)
    if not (rubric := contest.rubric):
        return {each.id: Progress(None, []) for each in everyone}
    ladder = FromLadder(db, contest, only.id if only else None)
    handed_in = hand_ins(db, contest, only)
    progress = {}
    for entrant in everyone:
        marking = _marking(rubric, handed_in.get(entrant.id), ladder, unit_of(contest))
        below = [each.name for each in marking.for_the_bot if each.is_below]
        progress[entrant.id] = Progress(marking.points, below, replace(marking, flags=()))
    return progress


def provisional_marks(db: Session, contest: Contest, only: Entrant | None = None) -> list[Mark]:
    """One for each student, from the ladder."""
    progress = progress_in(db, contest, only)
    students = grades.students_in(db, contest.id, only)
    overrides = Overrides(db, contest)
    return [
        Mark(
            student,
            Graded(entrant, GradeStatus.PROVISIONAL),
            progress[entrant.id].marking,
            override=overrides.of(student) if contest.rubric else None,
        )
        for entrant in ([only] if only else entrants.entrants_in(db, contest))
        for student in students[entrant.id]
    ]


def own_mark(db: Session, contest: Contest, user: User | None) -> tuple[Mark | None, bool]:
    """What a student may see of theirs, and whether it is from a published final.

    Until then it is from the ladder, and has no override.
    """
    if not (user and (entrant := entrants.entrant_of(db, contest, user))):
        return None, False

    def theirs(marks: list[Mark]) -> Mark:
        return next(each for each in marks if each.student.user_id == user.id)

    published = revisions.latest(db, contest, published=True)
    if published and (mark := theirs(marks_in(db, published, entrant))).points is not None:
        return mark, True
    return replace(theirs(provisional_marks(db, contest, entrant)), override=None), False
