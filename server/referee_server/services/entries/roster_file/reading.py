"""A file's people, as guessed and then as the teacher has put it right."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from referee_server.services.entries.roster_file.columns import LARGEST_TEAM, Column, guess_columns
from referee_server.services.entries.roster_file.headers import IDS, Use, use_named_by
from referee_server.services.entries.roster_file.people import Person, people_in
from referee_server.services.entries.roster_file.tables import (
    MOST_COLUMNS,
    MOST_ROWS,
    Grid,
    open_file,
)
from referee_server.services.refusals import Refused, folded

_NOT_A_TEAM = re.compile(r"\b(lab\w*|section|tutorial|seminar|class|period|no groups?|t[dp])\d*\b")
_ROOM_FOR_SUMMARIES = 10


@dataclass(frozen=True)
class Corrections:
    """What the teacher has said. All the rest is guessed."""

    encoding: str = ""
    sheet: str = ""
    uses: Mapping[int, Use] = field(default_factory=dict)
    """By the column's place."""
    ticks: Mapping[int, bool] = field(default_factory=dict)
    """Whether to bring in the row on that line."""
    teams: Mapping[str, bool] = field(default_factory=dict)
    """Whether that group is a team."""


class Group(NamedTuple):
    name: str
    size: int
    seems_a_team: bool
    is_team: bool


class Reading(NamedTuple):
    encoding: str
    """Empty for Unicode, and for a workbook."""
    sheets: list[str]
    sheet: str
    columns: list[Column]
    groups: list[Group]
    rows: list[Person]

    @property
    def people(self) -> list[Person]:
        return [row for row in self.rows if row.is_ticked]

    @property
    def ignored_columns(self) -> list[str]:
        ignored = (each for each in self.columns if each.use == Use.IGNORED)
        return [each.title for each in ignored if each.header or each.filled]


def read_roster(content: bytes, corrections: Corrections | None = None) -> Reading:
    corrections = corrections or Corrections()
    file = open_file(content, corrections.encoding)
    sheets = {name: table for name, table in file.sheets.items() if table.lines}
    if not sheets:
        raise Refused("There is nobody in this list.", field="file")
    sheet = corrections.sheet or max(sheets, key=lambda name: _how_like_a_roster(sheets[name]))
    if sheet not in sheets:
        raise Refused(f"This file has no sheet {sheet!r} with anything in it.", field="file")
    table = sheets[sheet]
    if len(table.lines) > MOST_ROWS + _ROOM_FOR_SUMMARIES or table.width > MOST_COLUMNS:
        raise Refused(
            f"A roster may have up to {MOST_ROWS:,} people and {MOST_COLUMNS:,} columns.",
            field="file",
        )
    columns = guess_columns(table)
    for column in columns:
        column.guessed_use = column.use
        column.use = corrections.uses.get(column.place, column.use)
    rows = people_in(table, columns)
    are_named = all(use_named_by(each.header) for each in columns if each.use == Use.GROUPS)
    groups = _groups(rows, are_named, corrections.teams)
    teams = {group.name for group in groups if group.is_team}
    for row in rows:
        row.is_ticked = corrections.ticks.get(row.line, not row.doubt)
        _choose_team(row, teams)
    _find_repeats(rows)
    return Reading(file.encoding, list(sheets), sheet, columns, groups, rows)


def _how_like_a_roster(table: Grid) -> tuple[bool, bool, bool]:
    if table.width > MOST_COLUMNS:
        return False, False, False
    uses = {column.use for column in guess_columns(table._replace(lines=table.lines[:20]))}
    has_names = bool(uses & {Use.NAME, Use.LAST})
    return has_names and bool(table.header), bool(uses & {Use.EMAIL, *IDS}), len(table.lines) > 1


def _groups(rows: list[Person], are_named: bool, said: Mapping[str, bool]) -> list[Group]:
    """Teammates read each other's code, so a group is taken for a team only if that is plain."""
    sizes = Counter(name for row in rows if not row.doubt for name in set(row.groups))
    is_plain = are_named and all(len(row.groups) <= 1 for row in rows)
    is_plain &= max(sizes.values(), default=0) <= LARGEST_TEAM
    groups = []
    for name, size in sorted(sizes.items()):
        seems_a_team = is_plain and not _NOT_A_TEAM.search(folded(name))
        groups.append(Group(name, size, seems_a_team, said.get(name, seems_a_team)))
    return groups


def _choose_team(row: Person, teams: set[str]) -> None:
    theirs = sorted({row.team, *teams.intersection(row.groups)} - {""})
    if len(theirs) > 1:
        row.problem = row.problem or f"They would be in two teams, {theirs[0]} and {theirs[1]}."
    elif theirs:
        row.team = theirs[0]


def _find_repeats(rows: list[Person]) -> None:
    """Some exports have a row for each of a person's sections or groups."""
    seen: dict[tuple[str, str], Person] = {}
    for row in rows:
        if not row.is_ticked or row.problem:
            continue
        keys = row.keys or {"name": folded(row.name)}
        shared = next((key for key in keys.items() if key in seen), None)
        if not shared:
            seen |= dict.fromkeys(keys.items(), row)
            continue
        twin = seen[shared]
        teams = {folded(twin.team), folded(row.team)} - {""}
        if row.keys and (row.keys, row.name) == (twin.keys, twin.name) and len(teams) < 2:
            twin.team = twin.team or row.team
            row.doubt = f"the same person as on line {twin.line}"
            row.is_ticked = False
        else:
            row.problem = f"Lines {twin.line} and {row.line} have the same {shared[0]}."
