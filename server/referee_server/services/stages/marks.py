"""Each student's points under the rubric: from a revision of the final, or as things stand."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from referee.tournament.rubric import Attempt, Marking, Rubric
from referee_server.db import Contest, Entrant, Override, Revision, User, now
from referee_server.services.contests.contests import closing_for, deadline_for
from referee_server.services.entries import bots, entrants
from referee_server.services.stages import grades, revisions
from referee_server.services.stages.evidence import FromFinal, FromLadder, house_in
from referee_server.services.stages.grades import Absences, Graded, GradeStatus, Student
from referee_server.services.stages.hand_ins import HandIn, hand_ins
from referee_server.services.stages.overrides import Overrides

_RUBRIC_CHANGED = "the rubric has changed, and needs more games"
_UPLOAD_MISSING = "this revision was made without an upload that counts"
_NO_ENTRY = {
    GradeStatus.NEVER_JOINED: "never joined",
    GradeStatus.NO_UPLOAD: "nothing handed in",
    GradeStatus.WITHDRAWN: "the bot was withdrawn",
    GradeStatus.UNCHECKED: "the upload is waiting for its check",
    GradeStatus.NO_WORKING_BOT: "the upload failed its check",
    GradeStatus.LATE: "the upload came too late",
}


@dataclass(frozen=True)
class Mark:
    student: Student
    graded: Graded
    """Of their entrant's bots, the one with the best rank."""
    marking: Marking | None = None
    """Their entrant's. None with no rubric, or while it is open."""
    why_open: str = ""
    override: Override | None = None
    why_no_entry: str = ""

    @property
    def awaits_a_revision(self) -> bool:
        return self.points is None and self.why_open in (_RUBRIC_CHANGED, _UPLOAD_MISSING)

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
            return f"There is no entry to grade ({self.why_no_entry})."
        said = [
            f"{each.name}: {each.points:.12g} of {each.out_of:.12g}." for each in self.marking.items
        ]
        if days := self.marking.days_late:
            said.append(f"{days} day{'s' * (days > 1)} late: minus {self.marking.penalty:.12g}.")
        return " ".join(said)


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
    final = FromFinal(db, revision, everyone)
    handed_in = hand_ins(db, contest, only)
    unchecked = {bot.entrant_id for bot in bots.being_checked(db, contest)}
    absences = Absences(db, contest, only)
    house = set(house_in(db, contest).values())
    overrides = Overrides(db, contest)
    unit = grades.unit_in(revision)
    moment = now(db)
    marks = []
    for graded, team in teams:
        entrant = graded.entrant
        hand_in = handed_in.get(entrant.id)
        why_open = _why_open(entrant, hand_in, unchecked, moment)
        if hand_in and not why_open:
            why_open = _why_unplayed(rubric, hand_in, final, house)
        marking = None if why_open else _marking(rubric, hand_in, final, unit)
        why_no_entry = "" if hand_in else _why_no_entry(absences, entrant, moment)
        marks += [
            Mark(each, graded, marking, why_open, overrides.of(each), why_no_entry) for each in team
        ]
    return marks


def count_waiting(db: Session, revision: Revision) -> int:
    """The students whose points only a later revision can give."""
    return sum(each.awaits_a_revision for each in marks_in(db, revision))


def _why_no_entry(absences: Absences, entrant: Entrant, moment: float) -> str:
    if entrant.is_disqualified:
        return "disqualified"
    status = absences.why_nothing_plays(entrant) or GradeStatus.LATE
    closing = closing_for(entrant.contest, entrant)
    if status == GradeStatus.NO_UPLOAD and closing and moment > closing:
        return "no upload came in time"  # one that was refused leaves no trace
    return _NO_ENTRY[status]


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


def _why_unplayed(rubric: Rubric, hand_in: HandIn, final: FromFinal, house: set[str]) -> str:
    """A house bot that has left is not waited for."""
    if not all(final.has_entered(each.entry_id) for each in hand_in.candidates):
        return _UPLOAD_MISSING
    unplayed = {
        version_id
        for version_id, threshold in hand_in.thresholds(rubric)
        if threshold.bot in house and threshold.bot not in final.against(version_id)
    }
    if unplayed - {each.id for each in hand_in.candidates if each.id != each.entry_id}:
        return _RUBRIC_CHANGED
    return _UPLOAD_MISSING if unplayed else ""


def _marking(
    rubric: Rubric, hand_in: HandIn | None, known: FromFinal | FromLadder, unit: str | None
) -> Marking:
    if not hand_in:
        return rubric.blank(unit)
    at_milestones = [
        [Attempt(each.version_number, known.against(each.version_id)) for each in sent]
        for sent in hand_in.at_milestones
    ]
    attempts = [
        known.attempt(each, hand_in.later_than(each.entry_id)) for each in hand_in.candidates
    ]
    return rubric.mark(attempts, at_milestones, unit)


def provisional_marks(db: Session, contest: Contest, only: Entrant | None = None) -> list[Mark]:
    """One for each student, estimated from the ladder."""
    students = grades.students_in(db, contest.id, only)
    everyone = [only] if only else entrants.entrants_in(db, contest)
    teams = [(Graded(each, GradeStatus.PROVISIONAL), students[each.id]) for each in everyone]
    if not (rubric := contest.rubric):
        return [Mark(student, graded) for graded, team in teams for student in team]
    ladder = FromLadder(db, contest, only.id if only else None)
    handed_in = hand_ins(db, contest, only)
    absences = Absences(db, contest, only)
    overrides = Overrides(db, contest)
    unit = unit_of(contest)
    moment = now(db)
    marks = []
    for graded, team in teams:
        hand_in = handed_in.get(graded.entrant.id)
        marking = replace(_marking(rubric, hand_in, ladder, unit), flags=())
        why_no_entry = "" if hand_in else _why_no_entry(absences, graded.entrant, moment)
        marks += [
            Mark(each, graded, marking, "", overrides.of(each), why_no_entry) for each in team
        ]
    return marks


def own_mark(db: Session, contest: Contest, user: User | None) -> tuple[Mark | None, bool]:
    """What a student may see of theirs, and whether it is from a published final.

    Until then it is from the ladder, and has no override.
    """
    if not (user and (entrant := entrants.entrant_of(db, contest, user))):
        return None, False

    def theirs(marks: list[Mark]) -> Mark:
        return next(each for each in marks if each.student.user_id == user.id)

    published = revisions.latest(db, contest, published=True)
    if published:
        mark = theirs(marks_in(db, published, entrant))
        if mark.points is not None or mark.awaits_a_revision:
            return mark, True
    return replace(theirs(provisional_marks(db, contest, entrant)), override=None), False
