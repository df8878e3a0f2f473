"""Setting one student's points by hand."""

from typing import Any

from apiflask import Schema
from apiflask.fields import String

from referee_server.api.blueprint import api, for_staff
from referee_server.api.rubric_schemas import points_field
from referee_server.db import writing
from referee_server.http.context import access, db
from referee_server.services.stages import overrides


class OverrideSchema(Schema):
    user = String(allow_none=True)
    email = String(allow_none=True)
    id = String(allow_none=True)
    points = points_field(required=True, allow_none=True)
    note = String(load_default="", metadata={"description": "Only staff see it."})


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
