"""A game's options, and how what people type is read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from referee.games.errors import RuleError

Value = bool | int | float | str
Options = Mapping[str, Value]

TRUTH = {"true": True, "yes": True, "on": True, "1": True}
TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_SEPARATORS = str.maketrans(",;/[]", "     ")


class Option(NamedTuple):
    default: Value
    meaning: str
    choices: Sequence[Value] = (False, True)
    between: tuple[float, float] | None = None
    """In place of `choices`: the least and the most, for a number that may have a fraction."""
    most_items: int | None = None
    """Makes it a list of whole numbers from `choices`, which is kept as a text such as "2 1"."""

    @property
    def allowed(self) -> str:
        if self.between:
            return f"a number from {self.between[0]:g} to {self.between[1]:g}"
        if isinstance(self.choices, range):
            what = f"1 to {self.most_items} whole numbers" if self.most_items else "a whole number"
            return f"{what} from {self.choices[0]} to {self.choices[-1]}"
        return " or ".join(map(spell, self.choices))

    def read(self, name: str, given: object) -> Value:
        """Take a value, or its spelling as a person would type it."""
        value = self._value_of(str(given).strip().strip("\"'").lower())
        if value is None:
            raise RuleError(f"The option {name} must be {self.allowed}, not {given!r}.")
        return value

    def _value_of(self, text: str) -> Value | None:
        if self.between:
            return _number(text, *self.between)
        if self.most_items:
            items = [_whole_number(word) for word in text.translate(_SEPARATORS).split()]
            fits = 0 < len(items) <= self.most_items and all(map(self._offers, items))
            return " ".join(map(str, items)) if fits else None
        value: Value | None
        if isinstance(self.default, bool):
            value = TRUTH.get(text)
        elif isinstance(self.default, int):
            value = _whole_number(text)
        else:
            value = next((each for each in self.choices if str(each).lower() == text), None)
        return value if self._offers(value) else None

    def _offers(self, value: Value | None) -> bool:
        return value is not None and value in self.choices


def _whole_number(text: str) -> int | None:
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 20 else None


def _number(text: str, least: float, most: float) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if least <= number <= most else None


def spell(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


OPENING_MOVES = "opening_moves"
OPENING = Option(0, "The referee makes so many moves at random before the bots play", range(41))
"""Every game without cards has this option. It is left out of the options while it is 0."""
