"""The request that brings in a class list."""

from typing import Any

from apiflask import Schema
from apiflask.fields import Boolean, Enum, File, Integer, List, Nested, String
from apiflask.validators import OneOf

from referee_server.api.blueprint import api, for_staff
from referee_server.api.organising_schemas import PreviewSchema
from referee_server.api.schemas import described_text
from referee_server.db import writing
from referee_server.http.context import access, db, wake
from referee_server.services.entries import roster, side_effects
from referee_server.services.entries.roster_file.headers import Use
from referee_server.services.entries.roster_file.reading import Corrections, read_roster
from referee_server.services.entries.roster_file.tables import ENCODINGS, MOST_BYTES
from referee_server.services.entries.roster_preview import Matching, RosterChange
from referee_server.services.refusals import Refused


def _about(text: str) -> dict[str, Any]:
    return {"metadata": {"description": text}}


class RosterUploadSchema(Schema):
    file = File(required=True)
    encoding = String(validate=OneOf(ENCODINGS), **_about("Of a text that is not Unicode."))
    sheet = String(**_about("Of a workbook."))
    use = List(Enum(Use, by_value=True), **_about("Of each column in turn."))
    team = List(String(), **_about("Groups that are teams."))
    skip = List(Integer(), **_about("Lines to leave out."))
    keep = List(Integer(), **_about("Lines to bring in, though they seem not to be students."))
    by_name = Boolean(**_about("Match by name, where no address or id says otherwise."))
    replace = Boolean(**_about("Replace the names, addresses and ids that differ."))


class ListedPersonSchema(Schema):
    line = Integer()
    name = String()
    email = String()
    id = String(allow_none=True)
    team = String(allow_none=True)
    user = described_text("Null for someone who has not joined.")
    is_new = Boolean()
    notes = List(String())


class LeftOutSchema(Schema):
    line = Integer()
    name = String()
    doubt = String(data_key="reason")


class RosterColumnSchema(Schema):
    title = String()
    use = String()


class RosterGroupSchema(Schema):
    name = String()
    size = Integer()
    is_team = Boolean()


class RosterSchema(Schema):
    people = List(Nested(ListedPersonSchema))
    left_out = List(Nested(LeftOutSchema))
    columns = List(Nested(RosterColumnSchema))
    ignored_columns = List(String())
    groups = List(Nested(RosterGroupSchema))
    sheets = List(String())
    sheet = String(allow_none=True)
    encoding = described_text("What the file was read as, if it is not Unicode.")
    warnings = List(String())


def _described(change: RosterChange) -> dict[str, Any]:
    person = change.person
    user = change.member or (change.invitation and change.invitation.user)
    return {
        "line": person.line,
        "name": person.name,
        "email": person.email,
        "id": person.id or None,
        "team": person.team or None,
        "user": user.name if user else None,
        "is_new": not change.invitation,
        "notes": change.notes,
    }


@api.post("/contests/<slug>/roster")
@for_staff
@api.input(RosterUploadSchema, location="files", arg_name="given")
@api.input(PreviewSchema, location="query", arg_name="asked")
@api.output(RosterSchema)
def bring_roster(slug: str, given: dict[str, Any], asked: dict[str, bool]) -> dict[str, Any]:
    """Bring in a class list, from a CSV file or a workbook. Only `file` is needed."""
    contest = access().contest(slug)
    corrections = Corrections(
        given.get("encoding", ""),
        given.get("sheet", ""),
        dict(enumerate(given.get("use", []))),
        dict.fromkeys(given.get("keep", []), True) | dict.fromkeys(given.get("skip", []), False),
        dict.fromkeys(given.get("team", []), True),
    )
    reading = read_roster(given["file"].read(MOST_BYTES + 1), corrections)
    if unknown := corrections.teams.keys() - {group.name for group in reading.groups}:
        raise Refused(f"This list has no group {min(unknown)!r}.")
    matching = Matching(given.get("by_name", False), given.get("replace", False))
    with writing(db()):
        changes = roster.preview(db(), contest, reading.people, matching)
        roster.require_sound(changes)
        people = list(map(_described, changes))
        by = access().logged_in()
        if asked["preview"]:
            warnings = roster.foresee(db(), by, contest, changes)
        else:
            warnings = side_effects.of(
                db(), contest, lambda: roster.apply(db(), by, contest, changes)
            )
    wake()
    if reading.encoding and not corrections.encoding:
        warnings.append(
            f"This file isn't Unicode, so it was read as {reading.encoding}."
            " If the names look wrong, send another `encoding`."
        )
    if reading.groups and not any(group.is_team for group in reading.groups):
        warnings.append("None of the groups was taken for a team. Send each that is as `team`.")
    return {
        "people": people,
        "left_out": [row for row in reading.rows if not row.is_ticked],
        "columns": reading.columns,
        "ignored_columns": reading.ignored_columns,
        "groups": [group._asdict() for group in reading.groups],
        "sheets": list(filter(None, reading.sheets)),
        "sheet": reading.sheet or None,
        "encoding": reading.encoding or None,
        "warnings": warnings,
    }
