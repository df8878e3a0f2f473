"""The people in a table's rows, once its columns are known."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from referee_server.services.entries.roster_file.cells import (
    address_in,
    bare_letters,
    in_spoken_order,
    name_and_address,
)
from referee_server.services.entries.roster_file.columns import Column
from referee_server.services.entries.roster_file.headers import IDS, LOGINS, Use
from referee_server.services.entries.roster_file.tables import Grid, Line
from referee_server.services.refusals import Refused, folded, one_line

_KEPT_AS_WRITTEN = (Use.CANVAS_ID, Use.SIS_USER_ID, Use.ORG_DEFINED_ID, Use.SECTION, *LOGINS)
_TELL_PEOPLE_APART = (Use.EMAIL, Use.CANVAS_ID, *IDS, *LOGINS)
_SUMMARY = re.compile(r":|\b(totals?|average|mean|points|maximum)\b", re.IGNORECASE)
_ROLE_HEADER = re.compile(
    r".*(roles?|status|state)|rol|rollen?|(user|enroll?ment)?type|enroll?ment"
)
_NOT_A_STUDENT = re.compile(
    r"\b(teacher|ta|instructor|lecturer|professor|tutor|assistant|grader|designer|builder|manager"
    r"|observer|guest|staff|faculty|docent|dozent(in)?|trainer(in)?|enseignant|profesor"
    r"|drop(ped)?|withdr[ae]wn?|inactive|suspended|deleted|cancell?ed|(un|not )enrolled"
    r"|wait ?list(ed)?)(enrollment)?\b",
    re.IGNORECASE,
)
_FAMILY_NAME_FIRST = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
"""Chinese, Japanese and Korean."""


@dataclass(eq=False)
class Person:
    line: int
    name: str = ""
    email: str = ""
    id: str = ""
    team: str = ""
    groups: list[str] = field(default_factory=list)
    identifiers: dict[str, str] = field(default_factory=dict)
    doubt: str = ""
    """Why the row seems not to be a student's. It is then left out, unless it is ticked."""
    problem: str = ""
    """Why the row can't be brought in."""
    is_ticked: bool = True

    @property
    def keys(self) -> dict[str, str]:
        return keys_of(self.id, self.email, self.identifiers)


def keys_of(student_id: str, email: str, identifiers: Mapping[str, str]) -> dict[str, str]:
    """What tells one person from another. A spreadsheet may have dropped an id's first zeros."""
    login = next(filter(None, map(identifiers.get, LOGINS)), "")
    keys = {
        "id": student_id.lstrip("0"),
        "address": email,
        "Canvas id": identifiers.get(Use.CANVAS_ID, ""),
        "user name": login.removeprefix("#"),
    }
    return {kind: folded(key) for kind, key in keys.items() if key}


def people_in(table: Grid, columns: list[Column]) -> list[Person]:
    used = [column for column in columns if column.use != Use.IGNORED]
    lines = [line for line in table.lines if line.cells != table.header]  # again, on a new page
    people = [_person(line, used) for line in lines]
    known = [person.line for person in people if person.keys]
    width = table.width
    roles = [each for each in columns if _ROLE_HEADER.fullmatch(bare_letters(each.header))]
    for person, line in zip(people, lines, strict=True):
        if len(line.cells) > width:
            person.problem = "It has more cells than the header. Quote a name with a comma."
        is_at_edge = bool(known) and not known[0] <= line.number <= known[-1]
        if _is_comment(line, columns):
            person.doubt = "a comment"
        elif _is_test_student(person):
            person.doubt = "Canvas's test student"
        elif _is_demo_student(person):
            person.doubt = "a demo or preview student"
        elif role := _other_role(line, roles):
            person.doubt = role
        elif is_at_edge and not person.team and _is_summary(person, line, columns):
            person.doubt = "it seems to be a heading or a summary"
    return people


def _person(line: Line, used: list[Column]) -> Person:
    person = Person(line.number)
    cells: dict[Use, str] = {}
    try:
        for column in used:
            cell = line.cell(column.place)
            if "@" in cell and re.search(r"[\r\n]", cell):
                raise Refused("A quotation mark before it is never closed.")
            cell = one_line(cell, 1000, f"The cell under {column.title}")
            if column.use == Use.GROUPS:
                person.groups += filter(None, map(str.strip, re.split("[,;]", cell)))
            elif cell:
                if column.use in _TELL_PEOPLE_APART and re.fullmatch(r"\d+\.0", cell):
                    cell = cell.removesuffix(".0")
                cells.setdefault(column.use, cell)
        _fill_in(person, cells)
    except Refused as refusal:
        person.problem = refusal.message
    return person


def _fill_in(person: Person, cells: dict[Use, str]) -> None:
    beside_address, person.email = name_and_address(cells.get(Use.EMAIL, ""))
    person.name = one_line(_name(cells) or in_spoken_order(beside_address), 100, "A name")
    person.team = one_line(cells.get(Use.TEAM), 60, "A team's name")
    written_id = next(filter(None, map(cells.get, IDS)), "")
    person.id = one_line(_plain_id(written_id), 100, "An id")
    person.identifiers = {use.value: cells[use] for use in _KEPT_AS_WRITTEN if use in cells}
    if Use.CANVAS_ID in cells and Use.NAME in cells:
        person.identifiers["canvas_name"] = cells[Use.NAME]
    if Use.EMAIL in cells and not person.email:
        raise Refused(f"{cells[Use.EMAIL]!r} is not an e-mail address.")
    for use in LOGINS:
        person.email = person.email or address_in(cells.get(use, "").removeprefix("#"))
    if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.IGNORECASE):
        raise Refused(f"A spreadsheet has rounded the id to {person.id}. Export the list again.")
    if not (person.name or person.keys):
        raise Refused("It has no name, e-mail address or id.")


def _name(cells: dict[Use, str]) -> str:
    first = cells.get(Use.PREFERRED) or cells.get(Use.FIRST, "")
    last = cells.get(Use.LAST, "")
    middle = cells.get(Use.MIDDLE)
    if middle and last and not folded(last).startswith(f"{folded(middle)} "):
        last = f"{middle} {last}"
    if not (first and last):
        return in_spoken_order(cells.get(Use.NAME) or first or last)
    if _FAMILY_NAME_FIRST.fullmatch(last + first):
        return last + first
    return first if first.endswith(f" {last}") else f"{first} {last}"


def _plain_id(cell: str) -> str:
    """Without what programs put round an id to keep it from being taken for a number."""
    found = re.fullmatch('[#\'](.*)|="(.*)"', cell)
    return "".join(found.groups("")) if found else cell


def _is_comment(line: Line, columns: list[Column]) -> bool:
    could_be_an_id = columns[0].use in (*IDS, *LOGINS, Use.IGNORED) and " " not in line.cells[0]
    return line.cells[0].startswith("#") and not could_be_an_id


def _is_test_student(person: Person) -> bool:
    if Use.CANVAS_ID not in person.identifiers or person.id or person.email:
        return False
    has_made_up_login = re.fullmatch(
        "[0-9a-f]{32,}|(?=.*[a-f].*[0-9].*[a-f])[0-9a-f]{8,}",
        person.identifiers.get(Use.SIS_LOGIN_ID, ""),
    )
    return bool(has_made_up_login) or person.name == "Test Student"


def _is_demo_student(person: Person) -> bool:
    """Brightspace's and Blackboard's."""
    cells = " ".join([person.name, *(person.identifiers.get(use, "") for use in LOGINS)])
    return bool(re.search(r"\bzz(demo|student)|_previewuser\b", cells, re.IGNORECASE))


def _other_role(line: Line, roles: list[Column]) -> str:
    for column in roles:
        if found := _NOT_A_STUDENT.search(line.cell(column.place)):
            return f"{column.title} says {found[0]}"
    return ""


def _is_summary(person: Person, line: Line, columns: list[Column]) -> bool:
    """Whether a row above or below the class, with no address or id, is like Points Possible."""
    if not person.problem and _SUMMARY.search(person.name):
        return True
    filled = {column.use for column in columns if line.cell(column.place)}
    if filled.intersection(_TELL_PEOPLE_APART):
        return False  # a student with a mistake in their row
    others = [line.cell(column.place) for column in columns if column.use == Use.IGNORED]
    is_label_of_figures = " " not in person.name and bool(re.search(r"\d", "".join(others)))
    return (
        filled == {Use.IGNORED}
        or any(column.use == Use.CANVAS_ID for column in columns)
        or len(filled & {Use.FIRST, Use.LAST}) == 1
        or is_label_of_figures
    )
