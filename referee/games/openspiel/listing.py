"""What Referee must be told about one of OpenSpiel's games."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from referee.games.openspiel.adapter import Adapter
from referee.games.options import Option, Value

AS_IN_OPENSPIEL = "OpenSpiel's default"


class Listing(NamedTuple):
    summary: str
    guide: str
    """For its rules page: how to read its view and its moves."""
    options: Mapping[str, Option] = {}
    """The parameters on offer. Beyond these limits, many of OpenSpiel's games crash the process."""
    adapter: type[Adapter] = Adapter
    sizes: range | None = None
    """If not those that OpenSpiel declares."""
    unit: str = "points"

    def options_with(self, defaults: Mapping[str, Any]) -> dict[str, Option]:
        return {
            name: option._replace(default=defaults[name])
            if option.default is AS_IN_OPENSPIEL
            else option
            for name, option in self.options.items()
        }


def flag(meaning: str, default: Value = AS_IN_OPENSPIEL) -> Option:
    return Option(default, meaning)


def whole(meaning: str, least: int, most: int, default: Value = AS_IN_OPENSPIEL) -> Option:
    return Option(default, meaning, range(least, most + 1))


def number(meaning: str, least: float, most: float) -> Option:
    return Option(AS_IN_OPENSPIEL, meaning, (least, most), between=(least, most))


def one_of(meaning: str, *choices: str) -> Option:
    return Option(AS_IN_OPENSPIEL, meaning, choices)


def several(meaning: str, least: int, most: int, default: Value = AS_IN_OPENSPIEL) -> Option:
    return Option(default, meaning, range(least, most + 1), most_items=10)
