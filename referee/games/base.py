"""The interface between a game and everything else. docs/games.md explains it with examples."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from random import Random
from typing import Any, ClassVar, Self

from referee.games.chance import Chance
from referee.games.errors import NotProvided, RuleError
from referee.games.layout import Gesture, Layout, Preview, fields
from referee.games.options import OPENING, OPENING_MOVES, Option, Options, Value

Card = Any  # a string or a number
View = dict[str, Any]
Event = dict[str, Any]


class Game(ABC):
    """One game in progress. All its luck comes from the deck and from `chance`.

    Views, events and move lists may share parts with the game: read them, never change them.
    """

    # Every game has these.

    name: ClassVar[str]
    summary: ClassVar[str]
    table_sizes: ClassVar[range]
    usual_size: ClassVar[int]

    seat: int
    """The seat that must move."""
    legal: list[str]
    """That seat's moves, in an order that depends only on its view. Empty once the game is over."""
    winners: list[int] | None = None
    """The winning seats, ascending, once the game is over."""

    @abstractmethod
    def __init__(self, players: int, deck: Sequence[Card], options: Options) -> None:
        """Deal. `options` has every option, as `read_options` returns them."""

    @abstractmethod
    def apply(self, move: str) -> Event | None:
        """Make a move that is known to be legal, and return what all seats are told, if any."""

    @abstractmethod
    def view(self, seat: int | None) -> View:
        """The position as `seat` sees it, or with everything face up for None."""

    # A game defines those of these that it needs.

    known_options: ClassVar[Mapping[str, Option]] = {}
    version: ClassVar[int] = 1
    """Raise it when the rules change."""
    unit: ClassVar[str] = "points"
    """What a score counts."""
    scores: Sequence[float]
    """In a game of points, each seat's score once the game is over. Higher is better."""
    move_is_sealed: bool = False
    """Whether the move now due stays secret until others have moved. Nobody is told of it."""
    announced_facts: ClassVar[Sequence[str]] = ()
    """For the suite: the keys of events that rightly tell something about a hidden card."""
    encoding: ClassVar[type]
    """For bots that learn: a subclass of `referee.games.encoding.Encoding`."""

    @classmethod
    def cards(cls, players: int) -> list[Card]:
        """The deck before shuffling. Seeds depend on its order, so that must never change."""
        return []

    @classmethod
    def score_range(cls, players: int, options: Options) -> tuple[float, float] | None:
        """The lowest and highest score that a seat can end with. It makes this a game of points."""
        return None

    @classmethod
    def teams(cls, players: int) -> list[list[int]]:
        """The seats that win or lose together."""
        return [[seat] for seat in range(players)]

    def places(self, seat: int) -> tuple[list[Card], list[Card]]:
        """The cards that `seat` has seen and those it has not. Together they are the deck."""
        raise NotProvided(self.name, "places", "it can't say which cards a seat has seen")

    @classmethod
    def imagine(
        cls,
        players: int,
        options: Options,
        seat: int,
        view: View,
        events: Sequence[Event],
        rng: Random,
    ) -> Self:
        """A game that agrees with `view`, with `seat` to move and the unseen cards dealt anew.

        `events` is everything announced in the game so far.
        """
        raise NotProvided(cls.name, "imagine", "a bot can't play it forward")

    @classmethod
    def move_values(cls, seat: int, view: View, legal: list[str]) -> Sequence[float]:
        """How good each legal move looks at a glance. The bot `greedy` plays the highest."""
        return [0.0] * len(legal)

    @classmethod
    def describe(cls, event: Event, names: Sequence[str]) -> str:
        """A move in a sentence. An unannounced move comes as just its `seat` and `move`."""
        return f"{names[event['seat']]}: {event['move']}."

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> Layout:
        """What to draw for that seat's view. `event` is the latest that was announced."""
        return Layout(middle=[fields(view)])

    @classmethod
    def gesture(cls, seat: int, move: str) -> Gesture:
        """How a person makes the move. Usually they click what its last word names."""
        return Gesture(move.split()[-1:], move[:1].upper() + move[1:])

    @classmethod
    def preview(cls, seat: int, view: View, move: str) -> Preview:
        """What the move will do, as far as that seat can know."""
        return Preview(cls.gesture(seat, move).label)

    def copy(self) -> Self:
        """An independent copy. A quicker one of your own need not think about `chance`."""
        from copy import deepcopy  # slow to import, and most games have a quicker way

        return deepcopy(self)

    # The rest is provided.

    _dealt_chance: Random | None = None

    @property
    def chance(self) -> Random:
        """For dice and reshuffles, from `__init__` on. A game that no deal made has a fresh one."""
        if self._dealt_chance is None:
            self._dealt_chance = Chance()
        return self._dealt_chance

    @chance.setter
    def chance(self, chance: Random) -> None:
        self._dealt_chance = chance

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "copy" in vars(cls):
            cls.copy = _copying_chance_too(cls.copy)  # type: ignore[method-assign, assignment]

    def play(self, move: str) -> Event | None:
        """Make a move, and return what all seats are told. An illegal one raises RuleError."""
        if move not in self.legal:
            why = f"the legal moves are {', '.join(self.legal)}" if self.legal else "it is over"
            raise RuleError(f"{move!r} can't be played in this game: {why}.")
        return announced(self, move)

    @classmethod
    def offered_options(cls) -> dict[str, Option]:
        """Its own options, and random opening moves if it has no cards."""
        offered = dict(cls.known_options)
        if not cls.cards(cls.usual_size):
            offered.setdefault(OPENING_MOVES, OPENING)
        return offered

    @classmethod
    def read_options(cls, given: Mapping[str, object]) -> dict[str, Value]:
        """Check the given options, and fill in the defaults."""
        offered = cls.offered_options()
        names = {name.lower(): name for name in offered}
        options = {name: option.default for name, option in cls.known_options.items()}
        for typed, value in given.items():
            name = names.get(typed.strip().lower().replace("-", "_"))
            if name is None:
                known = ", ".join(offered) or "none"
                raise RuleError(f"{cls.name} has no option {typed!r}; its options are: {known}.")
            options[name] = offered[name].read(name, value)
            if offered[name] is OPENING and not options[name]:
                del options[name]
        return options

    @classmethod
    def sizes_in_words(cls) -> str:
        sizes = cls.table_sizes
        if len(sizes) > 1 and sizes[1] - sizes[0] > 1:
            return " or ".join(map(str, sizes))
        return str(sizes[0]) if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]}"

    @classmethod
    def check_size(cls, players: int) -> None:
        if players not in cls.table_sizes:
            raise RuleError(f"{cls.name} is for {cls.sizes_in_words()} players, not {players}.")


def announced(game: Game, move: str) -> Event | None:
    """Makes a move that is known to be legal, and returns its event unless the move was sealed."""
    is_sealed = game.move_is_sealed
    event = game.apply(move)
    return None if is_sealed else event


def _copying_chance_too(own_copy: Callable[[Game], Game]) -> Callable[[Game], Game]:
    @wraps(own_copy)
    def whole_copy(game: Game) -> Game:
        twin = own_copy(game)
        if isinstance(game._dealt_chance, Random):
            from copy import copy

            twin._dealt_chance = copy(game._dealt_chance)
        return twin

    return whole_copy
