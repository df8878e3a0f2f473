"""The interface between a game and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

Card = Any  # a string or a number
View = dict[str, Any]
Event = dict[str, Any]
Value = bool | int | str
Options = Mapping[str, Value]

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


class RuleError(ValueError):
    """The rules have no such game, option, table size or move."""


class Shuffler(Protocol):
    def shuffle(self, x: list[Any], /) -> None: ...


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


class Game(ABC):
    """One game in progress. All its chance is in the deck.

    Views, events and move lists may share parts with the game: read them, never change them.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    table_sizes: ClassVar[range]
    usual_size: ClassVar[int]
    known_options: ClassVar[Mapping[str, Option]] = {}

    seat: int
    """The seat that must move."""
    legal: list[str]
    """That seat's moves, in an order that depends only on its view. Empty once the game is over."""
    winners: list[int] | None = None
    """The winning seats, ascending, once the game is over."""

    @abstractmethod
    def __init__(self, players: int, deck: Sequence[Card], options: Options) -> None:
        """Deal. `options` has every option, as `read_options` returns them."""

    @classmethod
    @abstractmethod
    def cards(cls, players: int) -> list[Card]:
        """The deck before shuffling. Seeds depend on its order, so that must never change."""

    @abstractmethod
    def apply(self, move: str) -> Event | None:
        """Make a move that is known to be legal, and return what all seats are told, if any."""

    @abstractmethod
    def view(self, seat: int | None) -> View:
        """The position as `seat` sees it, or with everything face up for None."""

    @abstractmethod
    def places(self, seat: int) -> tuple[list[Card], list[Card]]:
        """The cards that `seat` has seen and those it has not. Together they are the deck."""

    @classmethod
    @abstractmethod
    def imagine(
        cls,
        players: int,
        options: Options,
        seat: int,
        view: View,
        events: Sequence[Event],
        rng: Shuffler,
    ) -> Self:
        """A game that agrees with `view`, with `seat` to move and the unseen cards dealt anew.

        `events` is everything announced in the game so far.
        """

    def copy(self) -> Self:
        from copy import deepcopy  # slow to import, and most games have a quicker way

        return deepcopy(self)

    @classmethod
    def describe(cls, event: Event, names: Sequence[str]) -> str:
        """A move in a sentence. An unannounced move comes as just its `seat` and `move`."""
        return f"{names[event['seat']]}: {event['move']}."

    def play(self, move: str) -> Event | None:
        """Make a move. An illegal one raises RuleError and changes nothing."""
        if move not in self.legal:
            why = f"the legal moves are {', '.join(self.legal)}" if self.legal else "it is over"
            raise RuleError(f"{move!r} can't be played in this game: {why}.")
        return self.apply(move)

    @classmethod
    def read_options(cls, given: Mapping[str, object]) -> dict[str, Value]:
        """Check the given options, and fill in the defaults."""
        options = {name: option.default for name, option in cls.known_options.items()}
        for typed, value in given.items():
            name = typed.strip().lower().replace("-", "_")
            if name not in options:
                known = ", ".join(options) or "none"
                raise RuleError(f"{cls.name} has no option {typed!r}; its options are: {known}.")
            options[name] = cls.known_options[name].read(name, value)
        return options

    @classmethod
    def sizes_in_words(cls) -> str:
        least, most = cls.table_sizes[0], cls.table_sizes[-1]
        return str(least) if least == most else f"{least} to {most}"

    @classmethod
    def check_size(cls, players: int) -> None:
        if players not in cls.table_sizes:
            raise RuleError(f"{cls.name} is for {cls.sizes_in_words()} players, not {players}.")
