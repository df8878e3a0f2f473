"""What changed from one folder of a bot's files to another."""

import filecmp
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from referee.source.helper import Helper
from referee.source.listing import MOST_SHOWN_LINES, CodeLine, Excerpt, read_to_show, shaded_lines

MOST_COMPARED_FILES = 60
_Edit = tuple[str, int, int, int, int]


class FileChange(NamedTuple):
    name: str
    how: str
    """`added`, `removed`, `changed` or `renamed`."""
    hunks: list[list[CodeLine]]
    note: str = ""


def changes_between(helper: Helper, old: dict[str, Path], new: dict[str, Path]) -> list[FileChange]:
    """Each takes names to files, with those that matter most first."""
    changes = []
    if len(old) == len(new) == 1 and old.keys() != new.keys():  # a lone file's name means nothing
        (was,), (name,) = old, new
        changes.append(FileChange(name, "renamed", [], f"It was called {was}."))
        old = {name: old[was]}
    room = MOST_SHOWN_LINES
    for name in new | old:
        before, after = old.get(name), new.get(name)
        if before and after and filecmp.cmp(before, after, shallow=False):
            continue
        how = "changed" if before and after else "added" if after else "removed"
        if room <= 0 or len(changes) >= MOST_COMPARED_FILES:
            changes.append(FileChange(name, how, [], "There are too many changes to show it."))
        else:
            changes.append(FileChange(name, how, *_compare(helper, name, before, after)))
            room -= sum(map(len, changes[-1].hunks))
    return changes


def _compare(
    helper: Helper, name: str, before: Path | None, after: Path | None
) -> tuple[list[list[CodeLine]], str]:
    old, new = (read_to_show(path) if path else Excerpt("", False) for path in (before, after))
    if not (old and new):
        return [], "It is not text."
    groups = helper.call(_edits, old.text, new.text)
    if groups is None:
        return [], "Comparing it took too long."
    old_lines, new_lines = (shaded_lines(helper, name, each.text) for each in (old, new))
    hunks = [_hunk(group, old_lines, new_lines) for group in groups]
    if old.is_cut or new.is_cut:
        return hunks, "It is long, so only its start was compared."
    return hunks, "" if hunks else "No line differs."


def _edits(old: str, new: str) -> list[list[_Edit]]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    return [list(group) for group in SequenceMatcher(None, before, after).get_grouped_opcodes()]


def _hunk(edits: list[_Edit], old: list[CodeLine], new: list[CodeLine]) -> list[CodeLine]:
    lines = []
    for kind, old_start, old_end, new_start, new_end in edits:
        if kind == "equal":
            lines += new[new_start:new_end]
        else:
            lines += [line._replace(mark="removed") for line in old[old_start:old_end]]
            lines += [line._replace(mark="added") for line in new[new_start:new_end]]
    return lines
