"""Checks on what a game hands to bots and to the viewer."""

import json
import math
from collections.abc import Iterator, Sequence

from referee.games import Game, layout
from referee.games.shapes import WrongShape, check_parts
from referee.games.suite.playing import is_finite_number
from referee.games.suite.trial import Trial, check

_SEAT_POSITIONS = 1600
"""Every position of a short game is looked at from every seat, and a sample of a long one."""
_PREVIEWS = 8
"""How many of a game's positions have a move previewed, which may be slow."""


def _not_json(value: object, path: str) -> str | None:
    if isinstance(value, dict):
        for key, item in value.items():
            if not isinstance(key, str):
                return f"{path} has the key {key!r}, and the keys of JSON are strings"
            if trouble := _not_json(item, f"{path}[{key!r}]"):
                return trouble
    elif isinstance(value, list) or type(value) is tuple:
        for place, item in enumerate(value):
            if trouble := _not_json(item, f"{path}[{place}]"):
                return trouble
    elif isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            return f"{path} is {value}, which needs more than 64 bits"
    elif not (value is None or isinstance(value, str) or type(value) is float):
        return f"{path} is {value!r}, and JSON has no {type(value).__name__}"
    elif isinstance(value, float) and not math.isfinite(value):
        return f"{path} is {value}, which JSON can't hold"
    return None


def _positions_and_the_end(trial: Trial) -> Iterator[Game]:
    yield from trial.positions(most=_SEAT_POSITIONS // trial.players**2 * 4 or 4)
    yield trial.game


@check()
def views_are_json(trial: Trial) -> None:
    def require_object(value: object, name: str, moves_made: int | None = None) -> None:
        if not isinstance(value, dict):
            raise trial.flaw(f"{name} is {value!r}, and must be a dict.", moves_made)
        if trouble := _not_json(value, name):
            raise trial.flaw(f"{trouble}.", moves_made)

    for game in _positions_and_the_end(trial):
        for seat in (None, *range(trial.players)):
            require_object(game.view(seat), f"view({seat})")
    for number, (_, _, event) in enumerate(trial.moves, 1):
        if event is not None:
            require_object(event, "event", number)


@check()
def moves_have_values(trial: Trial) -> str | None:
    if not trial.has("move_values"):
        return f"{trial.rules.name} has no `move_values`, so `greedy` can't play it"
    for game in trial.positions(most=400):
        values = trial.rules.move_values(game.seat, game.view(game.seat), list(game.legal))
        is_right = isinstance(values, Sequence) and len(values) == len(game.legal)
        if not is_right or not all(
            is_finite_number(v) or v in (math.inf, -math.inf) for v in values
        ):
            raise trial.flaw(
                f"`move_values` gave {values!r}. It must give one number for each of {game.legal}."
            )
    return None


@check()
def tables_can_be_drawn(trial: Trial) -> str | None:
    if not any(map(trial.has, ("table_layout", "gesture", "preview"))):
        return f"{trial.rules.name} has no `table_layout`, so the viewer lists the view's fields"
    for game in _positions_and_the_end(trial):
        if trial.has("table_layout"):
            for watcher in (None, *range(trial.players)):
                _require_layout(trial, game, watcher)
        if trial.has("gesture"):
            for move in game.legal:
                _require_gesture(trial, game.seat, move)
    if trial.has("preview"):
        for game in trial.positions(most=_PREVIEWS):
            _require_preview(trial, game, game.legal[trial.seed % len(game.legal)])
    return None


def _require_layout(trial: Trial, game: Game, watcher: int | None) -> None:
    event = next((event for _, _, event in reversed(trial.moves) if event), None)
    table = trial.rules.table_layout(watcher, game.view(watcher), event)
    name = f"table_layout({watcher}, …)"
    if not isinstance(table, layout.Layout):
        raise trial.flaw(f"{name} gave {table!r} instead of a `layout.Layout`.")
    if len(table.seats) > trial.players:
        raise trial.flaw(f"{name} has {len(table.seats)} seats at a table of {trial.players}.")
    if trouble := _not_json(table._asdict(), name):
        raise trial.flaw(f"{trouble}.")
    for parts in (*table.seats, table.middle):
        _require_parts(trial, name, parts)


def _require_parts(trial: Trial, name: str, parts: object) -> None:
    if not isinstance(parts, list | tuple):
        raise trial.flaw(f"{name} has {parts!r} where a list of `layout`'s parts belongs.")
    try:
        check_parts(json.loads(json.dumps(parts)), trial.players)
    except WrongShape as error:
        raise trial.flaw(f"{name} {error}: {parts!r}.") from None


def _require_preview(trial: Trial, game: Game, move: str) -> None:
    preview = trial.rules.preview(game.seat, game.view(game.seat), move)
    name = f"preview(…, {move!r})"
    if not (isinstance(preview, layout.Preview) and isinstance(preview.words, str)):
        raise trial.flaw(f"{name} gave {preview!r}. It must be a `layout.Preview`, with words.")
    if trouble := _not_json(preview._asdict(), name):
        raise trial.flaw(f"{trouble}.")
    _require_parts(trial, name, preview.parts)


def _require_gesture(trial: Trial, seat: int, move: str) -> None:
    gesture = trial.rules.gesture(seat, move)
    is_right = isinstance(gesture, layout.Gesture) and isinstance(gesture.clicks, list | tuple)
    is_right = is_right and isinstance(gesture.label, str)
    if not is_right or not all(isinstance(key, str | int) for key in gesture.clicks):
        raise trial.flaw(
            f"`gesture` gave {gesture!r} for {move!r}. It must be a `layout.Gesture`, with a list"
            " of keys and a label."
        )
