"""All that the page needs in order to draw a game. The rules run here, never in the browser."""

from collections.abc import Iterator
from typing import Any

import orjson

from referee.match.records import SavedGame
from referee.match.replay import Replay

Change = tuple[list[Any], Any]


def seat_names(record: SavedGame) -> list[str]:
    """A name for each seat. If a bot has several seats, their numbers are added."""
    seats = record.seats
    return [
        f"{name} ({seat})" if seats.count(name) > 1 else name for seat, name in enumerate(seats)
    ]


def verdict(record: SavedGame) -> str:
    names = [seat_names(record)[seat] for seat in record.winners]
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]} share the win."
    return f"{names[0]} wins." if names else "Nobody wins."


def _changes(old: Any, new: Any, path: list[Any]) -> Iterator[Change]:
    """What differs between two views. Whole views after each move would come to many megabytes."""
    if old is new or old == new:
        return
    if isinstance(new, dict) and isinstance(old, dict) and old.keys() == new.keys():
        for key in new:
            yield from _changes(old[key], new[key], [*path, key])
    elif isinstance(new, list) and isinstance(old, list) and len(old) == len(new):
        for place, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _changes(before, after, [*path, place])
    elif isinstance(new, list) and isinstance(old, list):
        same = min(len(old), len(new))
        start = next((place for place in range(same) if old[place] != new[place]), same)
        end = next((n for n in range(same - start) if old[-1 - n] != new[-1 - n]), same - start)
        yield [*path, [start, len(old) - start - end]], new[start : len(new) - end]
    else:
        yield path, new


def frames_of(record: SavedGame) -> dict[str, Any]:
    """Frame N is the position after move N. Its views are the full one, then each seat's.

    A change is a path and its new value, or a path that ends in [start, count] and the items
    that replace those. Whatever notes, logs and details the record has are included.
    """
    replay = Replay(record)
    names = seat_names(record)
    game = replay.game
    watchers = [None, *range(len(names))]

    def snapshot() -> Any:
        return orjson.loads(orjson.dumps([game.view(watcher) for watcher in watchers]))

    first = views = snapshot()
    frames: list[dict[str, Any]] = [{"text": "The cards are dealt.", "next": game.seat}]
    for seat, move, event in replay.steps():
        before = views
        views = snapshot()
        frames.append(
            {
                "seat": seat,
                "move": move,
                "event": event,
                "next": game.seat if game.legal else None,
                "text": replay.rules.describe(event or {"seat": seat, "move": move}, names),
                "changes": list(_changes(before, views, [])),
            }
        )
    return {
        "game": record.game,
        "deal": record.deal,
        "names": names,
        "views": first,
        "frames": frames,
        "winners": record.winners,
        "verdict": verdict(record),
        "faults": record.faults,
        "notes": record.notes,
        "logs": record.logs,
    }
