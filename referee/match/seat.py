"""Whoever makes a seat's moves."""

from abc import ABC, abstractmethod

from referee.games import Event, Game
from referee.match.records import SavedGame


class Seat(ABC):
    def begin(self, seat: int, record: SavedGame) -> None:  # noqa: B027
        """A game starts. The seat may add its notes to `record`."""

    @abstractmethod
    def choose(self, game: Game, events: list[Event]) -> str:
        """A legal move, or a Fault is raised. `events` is all that this game has announced."""

    def end(self, events: list[Event], winners: list[int]) -> None:  # noqa: B027
        """The game is over, and this seat did not fault."""

    def stop(self) -> None:  # noqa: B027
        """Called when its bot has faulted, in this seat or another."""
