"""Snapshots of what seats are told, and words for how two of them differ."""

import json
from typing import Any

from referee.games import Game

_LONGEST_VALUE = 120


def frozen(value: object) -> str:
    """Views and events may share parts with the game, which later moves change."""
    return json.dumps(value)


def everything(game: Game, players: int) -> str:
    views = {f"view({seat})": game.view(seat) for seat in (None, *range(players))}
    return frozen({"seat": game.seat, "legal": game.legal, "winners": game.winners, **views})


def difference(one: str, other: str) -> str:
    """The first place at which two frozen dicts differ, with both values."""
    return _difference(json.loads(one), json.loads(other), path="")


def _difference(one: Any, other: Any, path: str) -> str:
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            inner = f"{path}[{key!r}]" if path else key
            if key not in one or key not in other:
                values = (_short(each[key]) if key in each else "missing" for each in (one, other))
                return f"{inner} is {' in one and '.join(values)} in the other"
            if frozen(one[key]) != frozen(other[key]):
                return _difference(one[key], other[key], inner)
        return f"the keys of {path} come as {list(one)} in one and as {list(other)} in the other"
    is_long_list = isinstance(one, list) and len(frozen(one)) > _LONGEST_VALUE
    if is_long_list and isinstance(other, list):
        for place, (ours, theirs) in enumerate(zip(one, other, strict=False)):
            if frozen(ours) != frozen(theirs):
                return _difference(ours, theirs, f"{path}[{place}]")
        return f"{path} has {len(one)} items in one and {len(other)} in the other"
    return f"{path} is {_short(one)} in one and {_short(other)} in the other"


def _short(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 2 * _LONGEST_VALUE else text[: 2 * _LONGEST_VALUE] + "…"
