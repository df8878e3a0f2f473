"""A variant is a bot with parameters, written `my_bot:depth=3,risk=0.5`."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee.games import Value
from referee.games.options import spell
from referee.match.bots import locate, name_of

MOST_VARIANTS = 1000
LONGEST_PARAMETERS = 500
_NAME = re.compile(r"[^\W\d]\w*")
_VALUE = re.compile(r"[\w.+/-]+")
"""Only what needs no quoting in any shell."""
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
"""Longer ones would be rounded in JavaScript."""
_FRACTION = re.compile(r"-?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][+-]?[0-9]+)?")
_HOW = "Write parameters as in my_bot:depth=3,risk=0.5, or depth=1,2,3 for several values."


class Variant(NamedTuple):
    path: Path
    parameters: Mapping[str, Value]


def variants_in(given: str) -> list[Variant]:
    bot, settings = taken_apart(given)
    path = locate(bot)
    return [Variant(path, parameters) for parameters in settings]


def taken_apart(given: str) -> tuple[str, list[dict[str, Value]]]:
    """The bot, and each combination of its values. A path that exists is never taken apart."""
    bot, _, typed = given.rpartition(":")
    is_drive = len(bot) == 1 and (typed.startswith(("/", "\\")) or "=" not in typed)
    if not bot or is_drive or os.path.exists(given):  # noqa: PTH110, as Path's raises if too long
        return given, [{}]
    values = _values_by_name(typed)
    if (total := math.prod(map(len, values.values()))) > MOST_VARIANTS:
        raise BadBot(f"That is {total:,} combinations of values; the limit is {MOST_VARIANTS:,}.")
    combinations = product(*values.values())
    return bot, [dict(sorted(zip(values, each, strict=True))) for each in combinations]


def _values_by_name(typed: str) -> dict[str, list[Value]]:
    if len(typed) > LONGEST_PARAMETERS:
        raise BadBot(f"The parameters may have at most {LONGEST_PARAMETERS} characters.")
    values: dict[str, list[Value]] = {}
    for item in typed.split(","):
        text = item
        if "=" in item or not values:
            name, equals, text = item.partition("=")
            if not (equals and _NAME.fullmatch(name)):
                raise BadBot(f"{item!r} is not NAME=VALUE. {_HOW}")
            if name in values:
                raise BadBot(f"{name} is given twice. {_HOW}")
            values[name] = []
        if not _VALUE.fullmatch(text):
            raise BadBot(
                f"{name} needs a value of letters, digits and _ . + - /, not {text!r}. {_HOW}"
            )
        value = _value_of(text)
        if any(spell(value) == spell(other) for other in values[name]):
            raise BadBot(f"{name} has the value {text} twice.")
        values[name].append(value)
    return values


def _value_of(text: str) -> Value:
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    if _FRACTION.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return {"true": True, "false": False}.get(text, text)


def spelled(parameters: Mapping[str, Value]) -> str:
    return ",".join(f"{name}={spell(value)}" for name, value in parameters.items())


def by_name(variants: Iterable[Variant]) -> dict[str, Variant]:
    """Another folder with the same name, or the same variant again, gets `#2` and so on."""
    named: dict[str, Variant] = {}
    owners: dict[str, Path] = {}
    for variant in variants:
        first = name_of(variant.path)
        ending = f":{spelled(variant.parameters)}" if variant.parameters else ""
        path = variant.path.resolve()
        for copy in count(1):
            stem = first if copy == 1 else f"{first}#{copy}"
            if stem + ending not in named and owners.setdefault(stem, path) == path:
                named[stem + ending] = variant
                break
    return named


def names_for(paths: Iterable[Path]) -> list[str]:
    return list(by_name(Variant(path, {}) for path in paths))
