"""Each student's points, item by item, and the form for an override."""

from flask import request
from flask.typing import ResponseReturnValue
from wtforms import HiddenField, StringField
from wtforms.validators import InputRequired

from referee_server.db import StageKind, writing
from referee_server.http.context import access, db
from referee_server.services.contests import contests
from referee_server.services.paging import slice_of
from referee_server.services.refusals import folded
from referee_server.services.stages import final, grades, marks, overrides, revisions
from referee_server.web.forms import Form, done
from referee_server.web.number_fields import NumberField
from referee_server.web.organise.dashboard import STUDENTS_A_PAGE
from referee_server.web.organise.guard import for_staff
from referee_server.web.templating import page_number

blueprint = for_staff("grades", "/contests/<slug>/grades")


class OverrideForm(Form):
    student = HiddenField()
    points = NumberField("Points", [InputRequired()], description="In place of the rubric's total.")
    note = StringField(
        "Note", [InputRequired()], description="Only staff see it. The student sees the points."
    )


@blueprint.route("", methods=["GET", "POST"])
def grades_page(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = OverrideForm()
    key = request.values.get("student", "")
    is_removal = "remove" in request.form
    if is_removal or form.validate_on_submit():
        with form.attempt():
            points, note = (None, "") if is_removal else (form.points.data, form.note.data or "")
            with writing(db()):
                student = overrides.student_keyed(db(), contest, key)
                overrides.set_override(db(), access().logged_in(), contest, student, points, note)
            said = "The override is taken back." if is_removal else "The override is saved."
            return done(said, ".grades_page", slug=slug)
    stage = contests.current(db(), contest, StageKind.FINAL)
    is_up_to_date = bool(stage and final.is_concluded(db(), stage))
    revision = revisions.latest(db(), contest)
    found = []
    if contest.rubric:
        found = (
            marks.marks_in(db(), revision) if revision else marks.provisional_marks(db(), contest)
        )
    found.sort(
        key=lambda each: (not each.is_flagged, folded(each.student.name or each.student.user))
    )
    by_key = {overrides.key_of(each.student): each for each in found}
    if (chosen := by_key.get(key)) and not form.is_submitted():
        form.process(obj=chosen.override, student=key)
    unit = grades.unit_in(revision) if revision else marks.unit_of(contest)
    published = revisions.latest(db(), contest, published=True)
    if published is revision or not contest.rubric:
        waiting = sum(each.awaits_a_revision for each in found)
    else:
        waiting = marks.count_waiting(db(), published) if published else 0
    rows = list(by_key.items())
    if sought := request.args.get("find"):
        rows = [
            (key, mark)
            for key, mark in rows
            if mark.student.is_found_by(sought, mark.graded.entrant)
        ]
    return form.page(
        "organise/grades.html",
        contest=contest,
        revision=revision,
        is_up_to_date=is_up_to_date,
        published=published,
        waiting=waiting,
        flagged=sum(each.is_flagged for each in by_key.values()),
        page=slice_of(rows, page_number(), STUDENTS_A_PAGE),
        chosen=chosen,
        columns=contest.rubric.blank(unit).items if contest.rubric else [],
    )
