"""From a file's bytes to a header and rows of cells."""

import csv
import io
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from referee_server.services.entries.roster_file.cells import address_in, is_like_an_id
from referee_server.services.entries.roster_file.headers import use_named_by
from referee_server.services.refusals import Refused

MOST_BYTES = 1024 * 1024
MOST_ROWS = 2000
MOST_COLUMNS = 1000
ENCODINGS = {
    "windows-1252": "Western European",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "gbk": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "macroman": "Western European, from a Mac",
    "cp850": "Western European, from DOS",
    "utf-8": "Unicode, with some damage",
}
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_WORKBOOK_SECONDS = 20
_HEADER_WITHIN = 30
_SAVE_AGAIN = 'In your spreadsheet, save the list as "CSV UTF-8".'


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Grid(NamedTuple):
    header: list[str]
    """Empty if it has none."""
    lines: list[Line]

    @property
    def width(self) -> int:
        return len(self.header) or max((len(line.cells) for line in self.lines), default=0)


class RosterFile(NamedTuple):
    sheets: dict[str, Grid]
    """A text has one, with no name."""
    encoding: str = ""
    """What a text that is not Unicode was read as."""


def open_file(content: bytes, encoding: str = "") -> RosterFile:
    """`encoding` counts only for a text that is not Unicode."""
    from ftfy import guess_bytes  # slow to import

    if len(content) > MOST_BYTES:
        raise Refused("A roster may be up to 1 MB.", field="file")
    if content.startswith(_WORKBOOK_STARTS):
        return RosterFile(_read_workbook(content))
    try:
        text, guess = guess_bytes(content)
    except UnicodeDecodeError as error:
        raise Refused(f"This file is cut short. {_SAVE_AGAIN}", field="file") from error
    if guess.startswith("utf"):
        encoding = ""
    else:
        encoding = encoding or guess.removeprefix("sloppy-")
        text = content.decode(encoding, errors="replace")
    if "\0" in text or text.lstrip().lower().startswith(("%pdf", "<!", "<?xml", "<html", "<table")):
        raise Refused(f"This is neither a CSV file nor a workbook. {_SAVE_AGAIN}", field="file")
    return RosterFile({"": _read_text(text)}, encoding)


def _read_workbook(content: bytes) -> dict[str, Grid]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook.py"))]
    try:
        printed = subprocess.run(
            command, input=content, capture_output=True, check=True, timeout=_WORKBOOK_SECONDS
        ).stdout
    except subprocess.SubprocessError as error:
        raise Refused(
            "This workbook can't be read. It may be damaged, have a password, or spread over"
            f" more than a million cells. {_SAVE_AGAIN}",
            field="file",
        ) from error
    return {
        name: _find_header(_filled(Line(*each) for each in enumerate(rows, 1)))
        for name, rows in json.loads(printed).items()
    }


def _read_text(text: str) -> Grid:
    text = text.replace("\ufeff", "")
    splits = [_split(text, separator) for separator in "\t;|,"]
    lines = max(splits, key=_how_well_split)
    if len(lines) == 1 and all(map(address_in, lines[0].cells)):  # as in a message's To field
        lines = [Line(number, [cell]) for number, cell in enumerate(lines[0].cells, 1)]
    return _find_header(lines)


def _split(text: str, separator: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return _filled(Line(reader.line_num, cells) for cells in reader if any(cells))
    except csv.Error as error:
        raise Refused(f"Line {reader.line_num} can't be read: {error}.", field="file") from error


def _filled(lines: Iterable[Line]) -> list[Line]:
    """Without empty or ruled lines, nor the empty cells at the end of each."""
    filled = []
    for number, cells in lines:
        if re.search(r"\w", "".join(cells)) and not cells[0].startswith(("```", "sep=")):
            tidy = [cell.replace("\u200b", "").strip() for cell in cells]
            while not tidy[-1]:
                tidy.pop()
            filled.append(Line(number, tidy))
        if len(filled) > 2 * MOST_ROWS:  # enough for it to be refused
            break
    return filled


def _known_headers(line: Line) -> int:
    cells = line.cells[:MOST_COLUMNS]
    return 0 if any(map(address_in, cells)) else len(set(map(use_named_by, cells)) - {None})


def _how_well_split(lines: list[Line]) -> tuple[bool, int, int]:
    top = lines[: 2 * _HEADER_WITHIN]
    widths = Counter(len(line.cells) for line in top if len(line.cells) > 1)
    has_addresses = any(address_in(cell) for line in top for cell in line.cells[:MOST_COLUMNS])
    known = max(map(_known_headers, top), default=0)
    return has_addresses or known > 1, known, widths.total()


def _find_header(lines: list[Line]) -> Grid:
    top = lines[:_HEADER_WITHIN]
    named = max(top, key=_known_headers, default=None)
    known = _known_headers(named) if named else 0
    if named and known > 1:
        return Grid(named.cells, lines[lines.index(named) + 1 :])
    if marked := _first_marked(lines):
        # In any language, a header has a word above the first address or id.
        start, place = marked
        above = [line for line in lines[:start] if line.cell(place)]
        if header := max(reversed(above), key=_how_like_a_header, default=None):
            return Grid(header.cells, lines[lines.index(header) + 1 :])
        return Grid([], lines)
    if named and known and not any(map(is_like_an_id, named.cells)):
        header = max(reversed(top[: lines.index(named) + 2]), key=_known_headers)
        return Grid(header.cells, lines[lines.index(header) + 1 :])
    return Grid([], lines)


def _how_like_a_header(line: Line) -> tuple[int, int]:
    return sum(map(bool, line.cells)), _known_headers(line)


def _first_marked(lines: list[Line]) -> tuple[int, int] | None:
    """The row and column at which the addresses begin, or else the ids."""
    for is_mark in (address_in, is_like_an_id):
        marks = [
            (row, place)
            for row, line in enumerate(lines[: 2 * _HEADER_WITHIN])
            for place, cell in enumerate(line.cells[:MOST_COLUMNS])
            if is_mark(cell)
        ]
        if marks:
            ((usual, _),) = Counter(place for _, place in marks).most_common(1)
            return next(mark for mark in marks if mark[1] == usual)
    return None
