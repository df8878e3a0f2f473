"""A game's options, and how what people type is read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from referee.games.errors import RuleError

Value = bool | int | str
Options = Mapping[str, Value]

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


class Option(NamedTuple):
    default: Value
    meaning: str
    choices: Sequence[Value] = (False, True)

    @property
    def allowed(self) -> str:
        if isinstance(self.choices, range):
            return f"a whole number from {self.choices[0]} to {self.choices[-1]}"
        return " or ".join(map(spell, self.choices))

    def read(self, name: str, given: object) -> Value:
        """Take a value, or its spelling as a person would type it."""
        text = str(given).strip().strip("\"'").lower()
        value: Value | None
        if isinstance(self.default, bool):
            value = _TRUTH.get(text)
        elif isinstance(self.default, int):
            value = int(text) if text.removeprefix("-").isdecimal() and len(text) < 20 else None
        else:
            value = next((each for each in self.choices if str(each).lower() == text), None)
        if value is None or value not in self.choices:
            raise RuleError(f"The option {name} must be {self.allowed}, not {given!r}.")
        return value


def spell(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


OPENING_MOVES = "opening_moves"
OPENING = Option(0, "The referee makes so many moves at random before the bots play", range(41))
"""Every game without cards has this option. It is left out of the options while it is 0."""
