"""All that the page needs in order to draw a game. The rules run here, never in the browser."""

from typing import Any

import orjson

from referee.basics.text import printable
from referee.match.records import DamagedGame, SavedGame
from referee.match.replay import Replay
from referee.viewer.changes import changes_between
from referee.viewer.outcome import seat_names, seat_scores, side_names, side_scores, verdict
from referee.viewer.presenter import Presenter
from referee.viewer.reasons import public_reason

OTHER_RULES = (
    "This game was played under other rules than today's. Its moves and its result still fit, but"
    " the bots may have been shown something else."
)


def frames_of(record: SavedGame) -> dict[str, Any]:
    """The result, with whatever notes, logs and details the record has, and the game's frames.

    A game that can't be replayed has its plain `moves` and the `reason` in place of frames.
    """
    result = {
        "deal": record.deal,
        "names": seat_names(record),
        "side_names": side_names(record),
        "teams": record.edition.teams,
        "winners": record.winners,
        "verdict": verdict(record),
        "seat_scores": seat_scores(record),
        "side_scores": side_scores(record),
        "faults": record.faults,
        "notes": record.notes,
        "logs": record.logs,
    }
    try:
        return result | _replayed(record)
    except DamagedGame as error:
        return result | {"moves": record.moves, "reason": why_not_replayed(error)}


def why_not_replayed(error: DamagedGame) -> str:
    return f"This game can't be replayed: {public_reason(error)}."


def _replayed(record: SavedGame) -> dict[str, Any]:
    """Frame N is the position after move N. The watchers are one who sees all, then each seat."""
    replay = Replay(record)
    presenter = Presenter(replay, seat_names(record))
    game = replay.game
    watchers = [None, *range(len(record.seats))]
    latest = None
    first = tables = [presenter.areas(game, watcher, latest) for watcher in watchers]
    frames: list[dict[str, Any]] = [
        {"text": "The cards are dealt." if record.deck else "The game begins.", "told": True}
    ]
    for at, step in enumerate(replay.steps()):
        latest = step.event or latest
        before = tables
        tables = [presenter.areas(game, watcher, latest) for watcher in watchers]
        frames.append(
            {
                "seat": None if at < presenter.opening else int(step.seat),
                "told": bool(step.event),
                "text": presenter.sentence(at, step),
                "changes": changes_between(before, tables),
            }
        )
    changed = [OTHER_RULES] if replay.rules_have_changed else []
    return {
        "summary": printable(str(replay.rules.summary)),
        "tables": [list(map(orjson.loads, areas)) for areas in first],
        "frames": frames,
        "notices": changed + presenter.notices,
    }
