"""The students' grades, and setting one student's points by hand."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Dict, Float, Integer, List, Nested, String

from referee_server.api.blueprint import api, for_staff
from referee_server.api.rubric_schemas import points_field
from referee_server.api.schemas import described_text
from referee_server.db import writing
from referee_server.http.context import access, db
from referee_server.services.refusals import Refused
from referee_server.services.stages import final, grades, marks, overrides, revisions
from referee_server.services.stages.grades import GradeStatus

_IN_BRIEF = {
    GradeStatus.RATED: "rated",
    GradeStatus.PROVISIONAL: "rated",
    GradeStatus.NOT_CONNECTED: "rated",
    GradeStatus.DISQUALIFIED: "disqualified",
    GradeStatus.LATE: "late",
    GradeStatus.EXTENDED: "late",
    GradeStatus.UNCHECKED: "late",
    GradeStatus.NOT_IN_REVISION: "late",
    GradeStatus.NO_RATED_GAMES: "failed",
    GradeStatus.NO_WORKING_BOT: "failed",
    GradeStatus.WITHDRAWN: "no upload",
    GradeStatus.NO_UPLOAD: "no upload",
    GradeStatus.NEVER_JOINED: "no upload",
}


class ItemSchema(Schema):
    name = String()
    points = Float()
    out_of = Float()
    found = String(metadata={"description": "What the points rest on."})


class GivenPointsSchema(Schema):
    points = Float()
    note = String()


class StudentSchema(Schema):
    user = described_text("Null for someone on the roster who has not joined.")
    name = String()
    email = String()
    id = described_text("Their student id, if the roster has one.")
    team = String(allow_none=True)
    status = described_text("rated, late, failed, no upload or disqualified")
    detail = described_text("The status as the grade sheet gives it.")
    rank = Integer(allow_none=True)
    ranks = List(Integer(), allow_none=True, metadata={"description": "The best and worst."})
    chance_of_first = Float(allow_none=True)
    chance_of_prize = Float(allow_none=True)
    against = Dict(
        metadata={"description": "The share of the wins against each house bot, or the mean score."}
    )
    against_intervals = Dict(metadata={"description": "The 95% intervals of those mean scores."})
    points = Float(allow_none=True, metadata={"description": "Null with no rubric, or while open."})
    items = List(Nested(ItemSchema))
    days_late = Integer(allow_none=True)
    penalty = Float(allow_none=True)
    is_flagged = Boolean()
    flags = List(String(), metadata={"description": "What the games did not settle."})
    override = Nested(GivenPointsSchema, allow_none=True)
    comment = String(metadata={"description": "For the student: how the points came about."})


class GradesSchema(Schema):
    revision = Integer()
    is_up_to_date = Boolean(metadata={"description": "False while a newer one may be on its way."})
    unit = described_text("What the scores count, in a game of points.")
    most_points = Float(allow_none=True)
    students = List(Nested(StudentSchema))


class OverrideSchema(Schema):
    user = String(allow_none=True)
    email = String(allow_none=True)
    id = String(allow_none=True)
    points = points_field(required=True, allow_none=True)
    note = String(load_default="", metadata={"description": "Only staff see it."})


@api.get("/contests/<slug>/grades")
@for_staff
@api.output(GradesSchema)
def grades_of(slug: str) -> dict[str, Any]:
    """Each student's result in the final's latest revision. Of several bots, the best counts."""
    contest = access().contest(slug)
    is_up_to_date = final.is_up_to_date(db(), contest)  # first, so it is never early
    if not (revision := revisions.latest(db(), contest)):
        raise Refused("This contest's final has not been played yet, so it has no grades.", 404)
    return {
        "revision": revision.number,
        "is_up_to_date": is_up_to_date,
        "unit": grades.unit_in(revision),
        "most_points": marks.most_points(contest),
        "students": list(map(_student_row, marks.marks_in(db(), revision))),
    }


def _student_row(mark: marks.Mark) -> dict[str, Any]:
    student, graded, marking = mark.student, mark.graded, mark.marking
    return student._asdict() | {
        "user": student.user or None,
        "id": student.id or None,
        "team": graded.entrant.team,
        "status": _IN_BRIEF[graded.status],
        "detail": graded.status,
        "rank": graded.rank,
        "ranks": graded.ranks,
        "chance_of_first": graded.standing and graded.standing.get("chance_of_first"),
        "chance_of_prize": graded.standing and graded.standing.get("chance_of_prize"),
        "against": graded.against,
        "against_intervals": graded.against_intervals,
        "points": mark.points,
        "items": [each._asdict() for each in marking.items] if marking else [],
        "days_late": marking and marking.days_late,
        "penalty": marking and marking.penalty,
        "is_flagged": mark.is_flagged,
        "flags": mark.flags,
        "override": mark.override,
        "comment": mark.comment,
    }


@api.post("/contests/<slug>/overrides")
@for_staff
@api.input(OverrideSchema, arg_name="given")
@api.output(OverrideSchema)
def set_override(slug: str, given: dict[str, Any]) -> dict[str, Any]:
    """Set the points of the student with this `user`, `email` or `id`. Null takes it back."""
    contest = access().contest(slug)
    named = {field: given[field] for field in ("user", "email", "id") if given.get(field)}
    with writing(db()):
        student = overrides.student_with(db(), contest, named)
        by = access().logged_in()
        overrides.set_override(db(), by, contest, student, given["points"], given["note"])
    return given | {"user": student.user or None, "email": student.email, "id": student.id or None}
