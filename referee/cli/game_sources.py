"""Where saved games come from, and how a person gets back to one of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from referee.basics.system import system
from referee.cli.errors import Failure
from referee.coach.words import Position
from referee.match.records import DamagedGame, SavedGame, read_lines, seats_and_winners


class GameSource(Protocol):
    own_bot: str | None
    """The bot that the source is about, if there is one."""
    own_game: int | None
    """Likewise the game."""

    def names(self) -> list[str]:
        """Those of all the bots in its games."""

    def games(self) -> Iterator[tuple[int, SavedGame]]:
        """Each with its number, the oldest first. They are not yet checked by the rules."""

    def arguments(self, game: int) -> str:
        """What tells `referee debug` which game is meant."""

    def how_to_watch(self, position: Position) -> str:
        """A command, or an address."""


class SavedFile:
    own_bot: str | None = None
    own_game: int | None = None

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            what = "is not a file" if path.exists() else "does not exist"
            raise Failure(f"{path} {what}. `referee match --save FILE` writes a file of games.")
        self._path = path

    def names(self) -> list[str]:
        names: dict[str, None] = {}
        for line, fields in read_lines(self._path):
            try:
                names |= dict.fromkeys(seats_and_winners(fields)[0])
            except DamagedGame as error:
                raise DamagedGame(f"{self._path}, line {line}: {error}.") from error
        if not names:
            raise DamagedGame(f"{self._path} has no games in it.")
        return list(names)

    def games(self) -> Iterator[tuple[int, SavedGame]]:
        for number, (line, fields) in enumerate(read_lines(self._path), 1):
            try:
                yield number, SavedGame.from_json(fields)
            except DamagedGame as error:
                raise DamagedGame(f"{self._path}, line {line}: {error}.") from error

    def arguments(self, game: int) -> str:
        return f"{system.as_typed(str(self._path))} --number {game}"

    def how_to_watch(self, position: Position) -> str:
        at_move = f" --move {position.move}" if position.move else ""
        return f"referee replay {self.arguments(position.game)}{at_move} --html game.html"
