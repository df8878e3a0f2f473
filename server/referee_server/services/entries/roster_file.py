"""Reads a class list as spreadsheets save it."""

import csv
import io
import re
from contextlib import suppress
from typing import NamedTuple

from referee_server.services.refusals import Refused, folded, one_line

MOST_BYTES = 1024 * 1024
MOST_ROWS = 2000
_HEADER_WITHIN = 30
_COLUMNS = {
    "email": r"(student|school|work|primary)?(e?mail)(address|adresse|id)?",
    "first": r"(first|given|fore|preferred)names?|first|vorname|prénom",
    "last": r"(last|family|sur)name|last|nachname",
    "name": r"(full|student|students|real|display|pupil)?name|student|pupil|participant|nom",
    "team": r"(team|group)s?(name|number|id|no)?",
}
_EMAIL = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+")


class Person(NamedTuple):
    line: int
    name: str
    email: str
    team: str

    @property
    def key(self) -> str:
        return folded(self.email or self.name)


def as_text(content: bytes) -> str:
    from ftfy import guess_bytes  # slow to import

    if len(content) > MOST_BYTES:
        raise Refused("A roster may be up to 1 MB.", field="file")
    if not content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):  # workbooks
        with suppress(UnicodeDecodeError):
            return guess_bytes(content)[0].removeprefix("\ufeff")
    raise Refused(
        'This is not a CSV file. In your spreadsheet, save it as "CSV UTF-8".', field="file"
    )


def _columns(cells: list[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for place, cell in enumerate(cells):
        word = re.sub(r"\(.*?\)|[\W_]", "", folded(cell[:100]))
        for column, pattern in _COLUMNS.items():
            if re.fullmatch(pattern, word):
                found.setdefault(column, []).append(place)
    return found


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for cells in reader if re.search(r"\w", "".join(cells))]
    except csv.Error as error:
        raise Refused(f"Line {reader.line_num} can't be read: {error}.", field="file") from error


def read_roster(text: str) -> list[Person]:
    """Reads a list of people, with the separator and header that give most known columns."""
    readings = [
        (columns, rows[place:])
        for rows in (_rows(text, separator) for separator in ",;\t|")
        for place, (_, cells) in enumerate(rows[:_HEADER_WITHIN])
        if (columns := _columns(cells)).keys() - {"team"}
    ]
    if not readings:
        raise Refused(
            "No header was found. Add a row that names the columns: name (or first name and last"
            " name), email and, if you like, team.",
            field="file",
        )
    columns, ((_, header), *rows) = max(readings, key=lambda reading: len(reading[0]))
    for places in columns.values():
        if len(places) > 1:
            both = " and ".join(repr(header[place].strip()) for place in places)
            raise Refused(f"The columns {both} mean the same here. Remove one.", field="file")
    if len(rows) > MOST_ROWS:
        raise Refused(f"A roster may have up to {MOST_ROWS:,} people.", field="file")
    people: dict[str, Person] = {}
    for line, cells in rows:
        if _columns(cells) == columns or cells[0].startswith("#"):
            continue  # the header again on a new page, or a comment
        if any(map(str.strip, cells[len(header) :])):
            raise Refused(
                f"Line {line} has more cells than the header. Quote a name with a comma.",
                field="file",
            )
        person = _person(
            line,
            {
                column: "".join(cells[places[0] : places[0] + 1])
                for column, places in columns.items()
            },
        )
        if (twin := people.setdefault(person.key, person))[1:] != person[1:] or (
            twin != person and not person.email
        ):
            raise Refused(
                f"Lines {twin.line} and {line} both have {person.email or person.name}.",
                field="file",
            )
    if not people:
        raise Refused("There is nobody under the header.", field="file")
    return list(people.values())


def _person(line: int, cells: dict[str, str]) -> Person:
    def cell(column: str, most: int = 100) -> str:
        text = cells.get(column, "").replace("\ufeff", "").replace("\u200b", "")
        if "\n" in text.strip() and "@" in text:
            raise Refused(f"A quotation mark before line {line} is never closed.", field="file")
        return one_line(text, most, f"Line {line}: the {column}", "file")

    parts = (cell("first"), cell("last"))
    if "last" not in cells:  # with "First name", a "Name" is the family name
        parts = (cell("first"), cell("name"))
    name = " ".join(filter(None, parts)) if all(parts) else cell("name") or "".join(parts)
    email = cell("email", 254).removeprefix("mailto:")
    if email and not _EMAIL.fullmatch(email):
        raise Refused(f"Line {line}: {email!r} is not an e-mail address.", field="file")
    if not (name or email):
        raise Refused(f"Line {line} has neither a name nor an e-mail address.", field="file")
    return Person(line, name, email, cell("team", 60))
