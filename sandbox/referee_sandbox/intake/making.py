"""What a verdict says of how a bot was made ready to play."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypedDict

from referee.basics.text import printable, shortened

_MOST_LISTED = 8
_MOST_OF_A_KIND = 50


class LeftOut(TypedDict):
    file: str
    reason: str


class Making(TypedDict):
    program: str
    """The file that is run, or built into what is run."""
    build: str | None
    left_out: list[LeftOut]
    notes: list[str]


def as_built(unpacked: Making, built: Making) -> Making:
    """Only where an upload was unpacked is it known what that left out."""
    return unpacked | {"build": built["build"], "notes": built["notes"]}


def left_out_from(reasons: Mapping[str, str]) -> list[LeftOut]:
    by_reason = defaultdict(list)
    for file, reason in sorted(reasons.items()):
        by_reason[reason].append(LeftOut(file=printable(file), reason=printable(reason)))
    return [each for alike in by_reason.values() for each in alike[:_MOST_OF_A_KIND]]


def listed(names: Sequence[object]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(str, names[:_MOST_LISTED])) + more


def making_in_words(making: Making) -> list[tuple[str, str]]:
    """Headings, each with its text."""
    by_reason = defaultdict(list)
    for each in making["left_out"]:
        by_reason[each["reason"]].append(each["file"])
    left_out = "; ".join(f"{listed(files)} ({reason})" for reason, files in by_reason.items())
    return [
        ("Program", making["program"]),
        ("Build", shortened(making["build"] or "none", 600)),
        ("Left out", left_out or "nothing"),
        *(("Note", note) for note in making["notes"]),
    ]
