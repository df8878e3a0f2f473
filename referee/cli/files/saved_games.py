"""Reads a file of saved games, and plays each through the rules."""

from collections.abc import Iterator
from pathlib import Path

from referee.cli.errors import Failure
from referee.cli.output.terminal import counted
from referee.match.records import DamagedGame, SavedGame, read_lines
from referee.match.replay import Replay


def checked_games(file: Path, only: int | None) -> Iterator[tuple[int, SavedGame]]:
    """Each game with its number, counted from 1."""
    place = 0
    for place, (line, fields) in enumerate(read_lines(file), 1):
        if only in (None, place):
            try:
                record = SavedGame.from_json(fields)
                list(Replay(record).steps())
            except DamagedGame as error:
                raise DamagedGame(f"{file}, line {line}: {error}.") from error
            yield place, record
            if only:
                return
    if not place:
        raise DamagedGame(f"{file} has no games in it.")
    if only:
        raise Failure(f"{file} has only {counted(place, 'game')}.")
