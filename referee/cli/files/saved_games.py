"""Reads a file of saved games, and plays each through the rules."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from referee.basics.text import counted
from referee.cli.errors import Failure
from referee.match.records import DamagedGame, SavedGame, read_lines
from referee.match.replay import OtherRules, Replay


class CheckedGame(NamedTuple):
    number: int
    """Counted from 1."""
    record: SavedGame
    where: str
    other_rules: OtherRules | None
    """Why it could not be checked, if its own rules are not installed."""


def checked_games(file: Path, only: Collection[int] = ()) -> Iterator[CheckedGame]:
    """All, or those with these numbers. Raises DamagedGame at one that its rules don't allow."""
    last = max(only, default=None)
    place = 0
    for place, (line, fields) in enumerate(read_lines(file), 1):
        if not only or place in only:
            where = f"{file}, line {line}"
            other_rules = None
            try:
                record = SavedGame.from_json(fields)
                Replay(record).check()
            except OtherRules as error:
                other_rules = error
            except DamagedGame as error:
                raise DamagedGame(f"{where}: {error}.") from error
            yield CheckedGame(place, record, where, other_rules)
            if place == last:
                return
    if not place:
        raise DamagedGame(f"{file} has no games in it.")
    if only:
        raise Failure(f"{file} has only {counted(place, 'game')}.")
