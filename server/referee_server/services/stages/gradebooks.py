"""A revision's points, as the files that learning systems import."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from referee_server.services.refusals import folded
from referee_server.services.stages.grades import Student
from referee_server.services.stages.marks import Mark

Rows = list[Sequence[object]]


class Gradebook(NamedTuple):
    title: str
    needs: str
    """What it knows a student by."""
    knows: Callable[[Student], object]
    rows: Callable[[list[Mark], str, float], Rows]
    """From the marks, the grade item's name and the most points."""

    def left_out(self, marks: list[Mark]) -> dict[int, str]:
        """The reasons, by the marks' places in the list."""
        unlisted = {_name(each) for each in marks if not each.student.invitation_id} - {frozenset()}
        reasons = {}
        for place, mark in enumerate(marks):
            # Anyone can type another's address into their account, and so overwrite their grade.
            if not mark.student.invitation_id:
                reasons[place] = "not on the roster"
            elif not (mark.student.user or mark.override) and _name(mark) in unlisted:
                reasons[place] = "never joined, but a member who is not on the roster has this name"
            elif not self.knows(mark.student):
                reasons[place] = f"the roster has no {self.needs} for them"
            elif mark.points is None:
                reasons[place] = "their result is still open"
        return reasons

    def file(self, marks: list[Mark], item: str, most_points: float) -> Rows:
        left_out = self.left_out(marks)
        kept = [mark for place, mark in enumerate(marks) if place not in left_out]
        return self.rows(kept, item, most_points)


def _name(mark: Mark) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", folded(mark.student.name)))


def _number(points: float | None) -> str:
    return f"{points or 0:.2f}".rstrip("0").rstrip(".")


def _canvas_keys(student: Student) -> list[str]:
    known = student.identifiers
    return [
        known.get("canvas_id", ""),
        known.get("sis_user_id") or student.id,
        known.get("sis_login_id") or known.get("username") or student.email,
    ]


def _canvas(marks: list[Mark], item: str, most_points: float) -> Rows:
    # Canvas takes a column with such words for one of its own totals, and drops it.
    item = re.sub(r"\b(Current|Final|Override) (Score|Points|Grade)", r"\1-\2", item)
    rows: Rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", item],
        ["Points Possible", "", "", "", "", _number(most_points)],
    ]
    for mark in marks:
        known = mark.student.identifiers
        name = known.get("canvas_name") or mark.student.name
        rows.append(
            [name, *_canvas_keys(mark.student), known.get("section", ""), _number(mark.points)]
        )
    return rows


def _moodle(marks: list[Mark], item: str, _most_points: float) -> Rows:
    rows: Rows = [["Full name", "ID number", "Email address", item, f"{item} (Feedback)"]]
    for mark in marks:
        student = mark.student
        rows.append([student.name, student.id, student.email, _number(mark.points), mark.comment])
    return rows


def _brightspace_keys(student: Student) -> list[str]:
    known = student.identifiers
    return [known.get("org_defined_id") or student.id, known.get("username", "")]


def _brightspace(marks: list[Mark], item: str, _most_points: float) -> Rows:
    item = re.sub(r'[/"*<>+=|,%]', " ", item)  # which it doesn't take in an item's name
    rows: Rows = [["OrgDefinedId", "Username", f"{item} Points Grade", "End-of-Line Indicator"]]
    return rows + [[*_brightspace_keys(each.student), _number(each.points), "#"] for each in marks]


GRADEBOOKS = {
    "canvas": Gradebook("Canvas", "id or address", lambda each: any(_canvas_keys(each)), _canvas),
    "moodle": Gradebook("Moodle", "id or address", lambda each: each.id or each.email, _moodle),
    "brightspace": Gradebook(
        "Brightspace", "id or user name", lambda each: any(_brightspace_keys(each)), _brightspace
    ),
}
