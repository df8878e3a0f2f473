"""Guesses what each column is for, from its header and its cells."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from referee_server.services.entries.roster_file.cells import (
    address_in,
    bare_letters,
    is_like_a_name,
    is_like_an_id,
)
from referee_server.services.entries.roster_file.headers import IDS, LOGINS, Use, use_named_by
from referee_server.services.entries.roster_file.tables import Grid

LARGEST_TEAM = 8
"""A larger group is more likely a lab or a section."""
_ROWS_LOOKED_AT = 200
_NOT_THE_STUDENTS = re.compile(
    r"parent|guardian|teacher|instructor|advis[eo]r|phone|tel|mobil|zip|post(al|code)|birth|date"
    r"|score|point|total|download|course|github|^os_id$",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Column:
    place: int
    header: str
    cells: list[str]
    """Of the first rows."""
    use: Use = Use.IGNORED
    guessed_use: Use = Use.IGNORED

    @property
    def title(self) -> str:
        return self.header or f"Column {self.place + 1}"

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def is_varied(self) -> bool:
        return len(set(self.filled)) > len(self.filled) / 2

    def is_mostly(self, test: Callable[[str], object]) -> bool:
        return sum(bool(test(cell)) for cell in self.filled) > len(self.filled) / 2


def guess_columns(table: Grid) -> list[Column]:
    lines = table.lines[:_ROWS_LOOKED_AT]
    headers = table.header or [""] * table.width
    columns = [
        Column(place, " ".join(header.split()), [line.cell(place) for line in lines])
        for place, header in enumerate(headers)
    ]
    _read_headers(columns)
    _find_canvas(columns)
    _find_brightspace(columns)
    _find_addresses(columns)
    _find_set_of_groups(columns)
    _find_ids(columns)
    _find_names(columns)
    _find_groups(columns)
    return columns


def _used_as(columns: list[Column], *uses: Use) -> Column | None:
    return next((column for column in columns if column.use in uses), None)


def _free(columns: list[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if column.use == Use.IGNORED
        and column.filled
        and not use_named_by(column.header)
        and not _NOT_THE_STUDENTS.search(column.header)
    ]


def _read_headers(columns: list[Column]) -> None:
    """Of two that mean the same, a filled one wins, and then the longer header: Student ID."""
    for column in sorted(columns, key=lambda each: (not each.filled, len(each.header) <= 2)):
        use = use_named_by(column.header)
        if use and (use == Use.GROUPS or not _used_as(columns, use)):
            column.use = use
    for column in columns:
        is_spare = column.use == Use.GROUPS and _used_as(columns, Use.TEAM)
        if is_spare or (column.use == Use.NAME and column.is_mostly(address_in)):
            column.use = Use.IGNORED
        elif column.use == Use.NAME and column.is_mostly(is_like_an_id):
            column.use = Use.IGNORED if _used_as(columns, *IDS) else Use.ID


def _find_canvas(columns: list[Column]) -> None:
    """In any language its gradebook begins: the name, ID, two SIS columns, and the section."""
    words = [bare_letters(column.header) for column in columns]
    if _used_as(columns, Use.CANVAS_ID):  # its list of groups
        for word, column in zip(words, columns, strict=True):
            column.use = {"userid": Use.SIS_USER_ID, "loginid": Use.SIS_LOGIN_ID}.get(
                word, column.use
            )
        return
    sis = [each for each in columns[:6] if re.search(r"(?<![A-Z])SIS(?![A-Z])", each.header)]
    if len(sis) == 2 and sis[0].place > 1 and not any(use_named_by(each.header) for each in sis):
        sis[0].use = Use.SIS_USER_ID
        sis[1].use = Use.SIS_LOGIN_ID
        columns[sis[0].place - 1].use = Use.CANVAS_ID
        after = [each for each in columns[sis[1].place + 1 :][:2] if "ID" not in each.header]
        if after and not _used_as(columns, Use.SECTION):
            after[0].use = Use.SECTION
    is_gradebook = _used_as(columns, Use.SIS_USER_ID, Use.SIS_LOGIN_ID)
    if "id" in words and (is_gradebook or words[:3] == ["student", "id", "section"]):
        columns[words.index("id")].use = Use.CANVAS_ID


def _find_brightspace(columns: list[Column]) -> None:
    """It puts a # before each id and user name, and ends each line with one."""
    if not any(set(column.filled) == {"#"} for column in columns):
        return
    for column in columns:
        if column.use in (Use.IGNORED, Use.ID) and column.is_mostly(re.compile("#.").match):
            is_id = column.is_mostly(is_like_an_id) and not _used_as(columns, Use.ORG_DEFINED_ID)
            if is_id or not _used_as(columns, Use.USERNAME):
                column.use = Use.ORG_DEFINED_ID if is_id else Use.USERNAME


def _find_addresses(columns: list[Column]) -> None:
    named = _used_as(columns, Use.EMAIL)
    if named and named.filled:
        return
    for column in columns:
        could_be = column.use in (Use.IGNORED, Use.ID) and column.is_varied
        if (
            could_be
            and column.is_mostly(address_in)
            and not _NOT_THE_STUDENTS.search(column.header)
        ):
            column.use = Use.EMAIL
            if named:
                named.use = Use.IGNORED
            return


def _find_ids(columns: list[Column]) -> None:
    named = _used_as(columns, *IDS, Use.CANVAS_ID)
    if named and named.use == Use.ID and _counts_rows(named):
        named.use = Use.IGNORED
    elif named:
        return
    for column in _free(columns):
        ids = list(filter(is_like_an_id, column.filled))
        is_long = not column.header or all(len(each) > 3 for each in ids)  # or they may be marks
        is_one_each = len(set(ids)) > len(column.filled) * 0.8 and len(ids) >= len(column.cells) / 2
        if is_one_each and is_long:
            column.use = Use.ID
            return


def _counts_rows(column: Column) -> bool:
    """Such numbers name other people in the next list."""
    numbers = [str(number + 1) for number in range(len(column.filled))]
    return len(column.header) <= 2 and column.filled == numbers


def _find_names(columns: list[Column]) -> None:
    whole, first, last = (_used_as(columns, use) for use in (Use.NAME, Use.FIRST, Use.LAST))
    if preferred := _used_as(columns, Use.PREFERRED):
        if not first and (last or not whole):
            first = preferred
            first.use = Use.FIRST
        elif not first:
            preferred.use = Use.IGNORED
    if first and last:
        return
    free = [each for each in _free(columns) if each.is_mostly(is_like_a_name) and each.is_varied]
    if half := first or last:  # then a Name is the other half, unless it holds this one
        if whole and _holds(whole, half):
            half.use = Use.IGNORED
        elif other := whole or _beside(half, free):
            other.use = Use.LAST if first else Use.FIRST
        return
    addresses = _used_as(columns, Use.EMAIL) or _used_as(columns, *LOGINS)
    found = whole or max(free, key=lambda each: _echoes(each, addresses), default=None)
    if not found:
        return
    found.use = Use.NAME
    other = _beside(found, free)
    if not other or _has_whole_names(found):
        return
    # Beside a known Name, or with no header, it could as well be a team.
    is_doubtful = whole or not found.header
    if is_doubtful and not _echoes(other, addresses) and (whole or _is_team_like(other)):
        return
    pair = sorted((found, other), key=lambda each: _how_like_last_names(each, addresses))
    pair[0].use = Use.FIRST
    pair[1].use = Use.LAST


def _find_set_of_groups(columns: list[Column]) -> None:
    """Brightspace has a column for each set, such as Project Groups or Lab Groups."""
    sets = [each for each in _free(columns) if re.search(r"(?i)\b(group|team)s?$", each.header)]
    if sets and not _used_as(columns, Use.TEAM, Use.GROUPS):
        likeliest = max(sets, key=lambda each: bool(re.search("(?i)project|team", each.header)))
        likeliest.use = Use.GROUPS


def _find_groups(columns: list[Column]) -> None:
    """These are only offered: the teacher says which are teams."""
    if _used_as(columns, Use.TEAM, Use.GROUPS):
        return
    for column in _free(columns):
        sizes = Counter(column.filled).values()
        is_in_small_sets = 1 < len(sizes) <= len(column.filled) / 2 and max(sizes) <= LARGEST_TEAM
        is_text = column.is_mostly(re.compile(r"[^\W\d]{2}").search)
        if is_text and (is_in_small_sets or not column.header):
            column.use = Use.GROUPS
            return


def _beside(column: Column, free: list[Column]) -> Column | None:
    return next((each for each in free if abs(each.place - column.place) == 1), None)


def _holds(whole: Column, half: Column) -> bool:
    pairs = zip(whole.cells, half.cells, strict=True)
    return sum(part in name for name, part in pairs if part) > len(half.filled) / 2


def _has_whole_names(column: Column) -> bool:
    return sum(" " in cell or "," in cell for cell in column.filled) > len(column.filled) * 0.7


def _is_team_like(column: Column) -> bool:
    return len(set(column.filled)) < len(column.cells) * 0.7


def _echoes(column: Column, addresses: Column | None, *, at_start: bool = False) -> int:
    """In how many rows a word of it is part of the address."""
    count = 0
    for cell, address in zip(column.cells, addresses.cells if addresses else [], strict=False):
        mailbox = bare_letters(address.partition("@")[0])
        words = [word for word in map(bare_letters, cell.split()[:5]) if len(word) > 1]
        count += any(mailbox.startswith(word) if at_start else word in mailbox for word in words)
    return count


def _how_like_last_names(column: Column, addresses: Column | None) -> tuple[bool, int, int]:
    """Lists put family names in capitals, and addresses tend to begin with the first name."""
    return column.is_mostly(str.isupper), -_echoes(column, addresses, at_start=True), column.place
