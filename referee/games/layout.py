"""A table described as data, which the viewer and live play draw. docs/games.md shows each part.

A card's face is a code such as "TH", a number, any other short text, or None for face down.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Part = dict[str, Any]
Face = str | int | None


class Layout(NamedTuple):
    seats: Sequence[Sequence[Part]] = ()
    """What lies in front of each seat."""
    middle: Sequence[Part] = ()


class Gesture(NamedTuple):
    """How a person makes a move."""

    clicks: Sequence[str]
    """The keys of what to click, in order. If one is not on the table, the move is a button."""
    label: str
    """For its button, which is also shown when several moves have the same clicks."""


class Preview(NamedTuple):
    """What a person is told of a move before they make it."""

    words: str
    parts: Sequence[Part] = ()
    """Drawn over the middle of the table. A move that has any must be confirmed."""


def marked(face: Face, mark: str) -> Part:
    """A card that stands out, for use in place of a face. The marks are trump, lost and gone."""
    return {"face": face, "mark": mark}


def noted(face: Face, note: str, mark: str = "") -> Part:
    """A card with a few small letters at its foot, such as its value. It may have a mark too."""
    return {"face": face, "mark": mark, "note": note}


def hand(cards: Iterable[Face | Part], hidden: int = 0) -> Part:
    """A fan of cards, and `hidden` more face down. Each card's key is its face."""
    return {"kind": "hand", "cards": list(cards), "hidden": hidden}


def pile(cards: Iterable[Face | Part], label: str = "", key: str | None = None) -> Part:
    """A few cards that lie together. With a key, the pile can be clicked as a whole."""
    return {"kind": "pile", "cards": list(cards), "label": label, "key": key}


def heap(
    count: int, label: str = "", top: Iterable[Face | Part] = (), under: Iterable[Face | Part] = ()
) -> Part:
    """A stock or a discard heap of `count` cards, of which those `top` and `under` are face up."""
    return {"kind": "heap", "count": count, "label": label, "top": list(top), "under": list(under)}


def trick(played: Iterable[tuple[int, Face | Part]], label: str = "") -> Part:
    """Cards that were played, each given with the seat that played it."""
    return {"kind": "trick", "played": [list(each) for each in played], "label": label}


def duel(cards: Iterable[Iterable[Face | Part]], totals: Iterable[str], sign: str) -> Part:
    """One pair of a fight: each side's cards, what they come to, and the sign between those."""
    return {"cards": list(map(list, cards)), "totals": list(totals), "sign": sign}


def fight(seats: Iterable[int], keys: Iterable[str], duels: Iterable[Part]) -> Part:
    """Cards of two seats that meet pair by pair. They come from the piles with those keys."""
    return {"kind": "fight", "seats": list(seats), "keys": list(keys), "duels": list(duels)}


def row(parts: Iterable[Part], label: str = "", *, small: bool = False) -> Part:
    """Other parts, side by side. `small` draws their cards smaller."""
    return {"kind": "row", "parts": list(parts), "label": label, "small": small}


def grid(cells: Iterable[Iterable[Face]], keys: Iterable[Iterable[str | None]] = ()) -> Part:
    """A board, row by row, with None for an empty cell. Several cells may share a key."""
    return {"kind": "grid", "cells": list(map(list, cells)), "keys": list(map(list, keys))}


def counter(label: str, value: object = None) -> Part:
    """A number with its name, such as tricks or chips. With no value it is a plain badge."""
    return {"kind": "counter", "label": label, "value": value}


def meter(label: str, value: float, most: float) -> Part:
    """A number with a bar, which is full at `most`. It shows at a glance who is doing well."""
    return {"kind": "meter", "label": label, "value": value, "most": most}


def text(lines: str) -> Part:
    """Text that keeps its spaces and its line ends."""
    return {"kind": "text", "text": lines}


def fields(value: object) -> Part:
    """Any JSON value, listed field by field."""
    return {"kind": "fields", "value": value}
