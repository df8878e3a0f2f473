"""A change of a contest's settings in plain words, for the log."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

from referee.basics.text import shortened
from referee_server.services.contests.times import in_words

_MOMENTS = ("opens_at", "deadline")
_NAMES = {
    "opens_at": "opening",
    "is_public": "public",
    "is_paused": "paused",
    "players": "seats",
    "bots_each": "bots for each entrant",
    "move_ms": "ms a move",
    "reserve_ms": "ms in reserve",
    "memory_mb": "MB of memory",
    "disk_mb": "MB of disk",
    "aims_at_prizes": "aiming at the prize places",
}
_PYTHON_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PYTHON_VALUE = (
    rf"{_PYTHON_TEXT}|None|True|False|-?\d[\d.e+-]*|\[[^\]]*\]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}"
)
_RAW_CHANGE = re.compile(rf"(\w+) from ({_PYTHON_VALUE}) to ({_PYTHON_VALUE})(?:, |$)")


def changes_in_words(before: Mapping[str, Any], after: Mapping[str, Any], zone: str) -> str:
    return "; ".join(_changes(before, after, zone)) or "nothing that shows"


def _changes(before: Mapping[str, Any], after: Mapping[str, Any], zone: str) -> Iterator[str]:
    for name in {**before, **after}:
        old, new = _plain(before.get(name)), _plain(after.get(name))
        if old == new or name == "edition":
            continue
        if name == "description":
            yield "the assignment's text"
        elif isinstance(old, Mapping) and isinstance(new, Mapping):
            yield from _changes(old, new, zone)
        else:
            old, new = _spelled(name, old, zone), _spelled(name, new, zone)
            yield f"{_named(name)} from {old} to {new}"


def _plain(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value


def _named(name: str) -> str:
    return _NAMES.get(name, name.replace("_", " "))


def _spelled(name: str, value: Any, zone: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return in_words(value, zone) if name in _MOMENTS else f"{value:,.12g}"
    if not value:
        return "any" if name == "languages" else "none"
    if isinstance(value, Mapping):
        parts = (f"{_named(key)} {_spelled(key, each, zone)}" for key, each in value.items())
        return f"({', '.join(parts)})"
    if isinstance(value, list | tuple):
        return ", ".join(_spelled(name, each, zone) for each in value)
    return f"“{value}”" if name == "title" else shortened(str(value), 200)


def as_logged(text: str, zone: str) -> str:
    """A line of the log. Release 0.1.0 stored changes as Python's values, with times in seconds."""
    if not (start := re.match(r"changed [a-z0-9-]+: ", text)):
        return text
    before, after, place = {}, {}, start.end()
    while place < len(text):
        if not (change := _RAW_CHANGE.match(text, place)):
            return text
        name, old, new = change.groups()
        try:
            before[name], after[name] = ast.literal_eval(old), ast.literal_eval(new)
        except (ValueError, SyntaxError):
            return text
        place = change.end()
    return start[0] + changes_in_words(before, after, zone)
