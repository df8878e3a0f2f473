"""What a person in one seat is shown of a game in progress. Nothing else may reach them."""

from collections import deque
from dataclasses import replace
from itertools import islice
from typing import Any

import orjson

from referee.games import Event
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.viewer.outcome import seat_scores, side_scores, verdict
from referee.viewer.presenter import Presenter, Scene, scene

_TOLD_MOVES = 40
_MOST_SCENES = 24


class SeatWindow:
    """Follows a record as it grows, in a game of its own, so drawing never touches the real one."""

    def __init__(self, record: SavedGame, chance_key: str, seat: int, names: list[str]) -> None:
        self._record = record
        self._seat = seat
        self._names = names
        # The copy shares the record's list of moves. The record gets its key only at the end.
        replay = Replay(replace(record, chance=chance_key))
        self._game = replay.game
        self._steps = enumerate(replay.steps())
        self._presenter = Presenter(replay, names)
        self._followed = 0
        self._latest: Event | None = None
        self._told: deque[str] = deque(maxlen=_TOLD_MOVES)
        start = self._presenter.areas(self._game, seat, None)
        # The seat's own latest move, and those that it has heard of since.
        self._scenes: deque[Scene] = deque([scene(start, "The game begins.", None)], _MOST_SCENES)

    def question(self) -> dict[str, Any]:
        """For when the seat must move."""
        self._catch_up()
        legal = list(self._game.legal)
        gestures = [list(self._presenter.gesture(self._seat, move)) for move in legal]
        previews = list(map(list, self._presenter.previews(self._game)))
        hint = self._presenter.hint(self._game)
        return self._shown() | {
            "legal": legal,
            "gestures": gestures,
            "previews": previews,
            "hint": hint,
        }

    def ending(self) -> dict[str, Any]:
        self._catch_up()
        named = replace(self._record, seats=self._names)
        return self._shown() | {
            "verdict": verdict(named),
            "winners": named.winners,
            "scores": named.scores or None,
            "seat_scores": seat_scores(named),
            "side_scores": side_scores(named),
        }

    def _catch_up(self) -> None:
        for at, step in islice(self._steps, len(self._record.moves) - self._followed):
            is_own = step.seat == self._seat and at >= self._presenter.opening
            self._latest = step.event or self._latest
            areas = self._presenter.areas(self._game, self._seat, self._latest)
            if is_own:
                self._scenes.clear()
            if step.event or is_own:
                self._told.append(self._presenter.sentence(at, step))
                self._scenes.append(scene(areas, self._told[-1], int(step.seat)))
            else:
                # A scene of its own would betray that the move was made, as with Durak's `hold`.
                last = self._scenes.pop()
                self._scenes.append(scene(areas, last["text"], last["mover"]))
        self._followed = len(self._record.moves)

    def _shown(self) -> dict[str, Any]:
        faults = self._record.faults
        told_faults = [
            f"{self._names[fault['seat']]} has faulted ({fault['kind']}), and can't win."
            for fault in faults
        ]
        view = orjson.loads(orjson.dumps(self._game.view(self._seat)))
        areas = self._presenter.areas(self._game, self._seat, self._latest)
        return {
            "view": view,
            "areas": list(map(orjson.loads, areas)),
            "scenes": list(self._scenes),
            "told": [*self._told, *told_faults],
            "faulted": [fault["seat"] for fault in faults],
            "notices": self._presenter.notices,
        }
