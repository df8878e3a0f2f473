"""Points that staff give one student by hand."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Contest, Override, User
from referee_server.services.audit_log import log_act, row_in_log
from referee_server.services.contests.rubrics import MOST_POINTS
from referee_server.services.refusals import Refused, folded, one_line
from referee_server.services.stages.grades import Student, students_in

LONGEST_NOTE = 500


class Overrides:
    """A contest's. Each is of a user, or of a row of the roster that nobody had taken up."""

    def __init__(self, db: Session, contest: Contest) -> None:
        stored = db.scalars(select(Override).filter_by(contest_id=contest.id)).all()
        self._by_user = {each.user_id: each for each in stored if each.user_id}
        self._by_row = {each.invitation_id: each for each in stored if each.invitation_id}

    def all_of(self, student: Student) -> list[Override]:
        """Someone who took up a row of the roster may have two. The later comes first."""
        found = (
            self._by_user.get(student.user_id or 0),
            self._by_row.get(student.invitation_id or 0),
        )
        return sorted(filter(None, found), key=lambda each: -each.id)

    def of(self, student: Student) -> Override | None:
        return next(iter(self.all_of(student)), None)


def key_of(student: Student) -> str:
    """What a page knows a student by."""
    return f"user-{student.user_id}" if student.user_id else f"row-{student.invitation_id}"


def _every_student(db: Session, contest: Contest) -> list[Student]:
    return [student for team in students_in(db, contest.id).values() for student in team]


def student_keyed(db: Session, contest: Contest, key: str) -> Student:
    for student in _every_student(db, contest):
        if key == key_of(student):
            return student
    raise Refused("That student is not in this contest.", 404)


def _is_same(field: str, stored: str, given: str) -> bool:
    """As in a roster's file, an id may have lost its first zeros in a spreadsheet."""
    stored, given = folded(stored), folded(given)
    if field == "id" and stored and given:
        return stored.lstrip("0") == given.lstrip("0")
    return stored == given


def student_with(db: Session, contest: Contest, named: Mapping[str, str]) -> Student:
    """The one who has that `user`, `email` or `id`, or all of those that are given."""
    if not any(map(folded, named.values())):
        raise Refused("Name the student by their user, email or id.")
    found = [
        each
        for each in _every_student(db, contest)
        if all(_is_same(field, getattr(each, field), value) for field, value in named.items())
    ]
    if len(found) != 1:
        how_many = "More than one student" if found else "No student"
        raise Refused(f"{how_many} in this contest has that {' and '.join(named)}.")
    return found[0]


def set_override(
    db: Session, by: User, contest: Contest, student: Student, points: float | None, note: str
) -> None:
    """Points of None take it back."""
    note = one_line(note, LONGEST_NOTE, "A note", "note")
    if points is not None:
        if not contest.rubric:
            raise Refused("This contest has no rubric, so it has no points to override.", 409)
        if not 0 <= points <= MOST_POINTS:
            raise Refused(f"Points are from 0 to {MOST_POINTS:,}.", field="points")
        if not note:
            raise Refused("Say why, in a note for the other staff.", field="note")
    for earlier in Overrides(db, contest).all_of(student):
        db.delete(earlier)
    whose = f"{student.user or row_in_log(student.invitation_id)} in {contest.slug}"
    if points is None:
        log_act(db, by, f"took back the override for {whose}", contest)
        return
    override = Override(contest_id=contest.id, points=round(points, 2), note=note)
    override.user_id = student.user_id
    override.invitation_id = None if student.user_id else student.invitation_id
    db.add(override)
    log_act(db, by, f"set the points of {whose} to {override.points:.12g}", contest)
