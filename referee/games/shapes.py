"""Checks a layout's parts, once they are JSON, so that the page can draw whatever it is given."""

from collections.abc import Callable
from typing import Any

MARKS = ("", "trump", "lost", "gone")
MOST_HIDDEN = 1000
Test = Callable[[Any], bool]


class WrongShape(ValueError):
    """Its message goes on from the name of the game's method."""


def check_parts(parts: list[Any], players: int) -> None:
    for part in parts:
        kind = part.get("kind") if isinstance(part, dict) else None
        if not isinstance(kind, str) or kind not in _FIELDS:
            raise WrongShape("gave something that is not a part of a table")
        for name, fits in _FIELDS[kind].items():
            if name not in part or not fits(part[name]):
                raise WrongShape(f"gave a {kind} whose `{name}` can't be drawn")
        if kind == "row":
            check_parts(part["parts"], players)
        if kind == "trick" and not all(0 <= seat < players for seat, _ in part["played"]):
            raise WrongShape("gave a trick with a seat that is not at the table")
        if kind == "fight" and not all(0 <= seat < players for seat in part["seats"]):
            raise WrongShape("gave a fight with a seat that is not at the table")


def _is_plain(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _is_card(card: Any) -> bool:
    if not isinstance(card, dict):
        return _is_plain(card)
    return card.get("mark") in MARKS and _is_plain(card.get("face")) and _is_plain(card.get("note"))


def _is_play(play: Any) -> bool:
    return isinstance(play, list) and len(play) == 2 and type(play[0]) is int and _is_card(play[1])


def _is_duel(duel: Any) -> bool:
    return (
        isinstance(duel, dict)
        and _pair_of(_list_of(_is_card))(duel.get("cards"))
        and _pair_of(_is_plain)(duel.get("totals"))
        and isinstance(duel.get("sign"), str)
    )


def _is_whole(number: Any) -> bool:
    return type(number) is int


def _is_number(number: Any) -> bool:
    return type(number) in (int, float)


def _is_count(count: Any) -> bool:
    return type(count) is int and 0 <= count <= MOST_HIDDEN


def _is_anything(_: Any) -> bool:
    return True


def _list_of(fits: Test) -> Test:
    return lambda items: isinstance(items, list) and all(map(fits, items))


def _pair_of(fits: Test) -> Test:
    return lambda items: _list_of(fits)(items) and len(items) == 2


_FIELDS: dict[str, dict[str, Test]] = {
    "hand": {"cards": _list_of(_is_card), "hidden": _is_count},
    "pile": {"cards": _list_of(_is_card), "label": _is_plain, "key": _is_plain},
    "heap": {
        "count": _is_whole,
        "label": _is_plain,
        "top": _list_of(_is_card),
        "under": _list_of(_is_card),
    },
    "fight": {
        "seats": _pair_of(_is_whole),
        "keys": _pair_of(_is_plain),
        "duels": _list_of(_is_duel),
    },
    "meter": {"label": _is_plain, "value": _is_number, "most": _is_number},
    "trick": {"played": _list_of(_is_play), "label": _is_plain},
    "row": {"parts": _list_of(_is_anything), "label": _is_plain},
    "grid": {"cells": _list_of(_list_of(_is_card)), "keys": _list_of(_list_of(_is_plain))},
    "counter": {"label": _is_plain, "value": _is_anything},
    "text": {"text": lambda text: isinstance(text, str)},
    "fields": {"value": _is_anything},
}
