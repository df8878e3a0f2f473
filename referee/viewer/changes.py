"""What differs from one frame to the next. Whole tables would come to many megabytes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from referee.viewer.presenter import Areas

Change = tuple[list[Any], Any]
"""A path and its new value, or a path that ends in [start, count] and what replaces those."""
_LONG_TEXT = 60


def changes_between(old: list[Areas], new: list[Areas]) -> list[tuple[list[int], list[Change]]]:
    """Takes each watcher's table. A change that several of them see is given once for them all."""
    watchers = defaultdict(list)
    for watcher, tables in enumerate(zip(old, new, strict=True)):
        for place, (before, after) in enumerate(zip(*tables, strict=True)):
            if before != after:
                watchers[place, before, after].append(watcher)
    return [
        (who, list(_changes(orjson.loads(before), orjson.loads(after), [place])))
        for (place, before, after), who in watchers.items()
    ]


def _changes(old: Any, new: Any, path: list[Any]) -> Iterator[Change]:
    if type(old) is not type(new):
        yield path, new
    elif old == new:
        return
    elif isinstance(new, dict) and old.keys() == new.keys():
        for key in new:
            yield from _changes(old[key], new[key], [*path, key])
    elif isinstance(new, list) and len(old) == len(new):
        for place, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _changes(before, after, [*path, place])
    elif isinstance(new, list) or (isinstance(new, str) and len(new) > _LONG_TEXT):
        yield _splice(old, new, path)
    else:
        yield path, new


def _splice(old: Sequence[Any], new: Sequence[Any], path: list[Any]) -> Change:
    same = min(len(old), len(new))
    start = next((place for place in range(same) if old[place] != new[place]), same)
    end = next((n for n in range(same - start) if old[-1 - n] != new[-1 - n]), same - start)
    return [*path, [start, len(old) - start - end]], new[start : len(new) - end]
