"""A tournament's saved games, each of which also holds what is needed to go on."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import chain
from typing import IO, NamedTuple

import orjson

from referee.games.registry import find_game, plug_ins
from referee.match.records import LONGEST_LINE, DamagedGame, SavedGame
from referee.match.replay import Replay
from referee.match.rules import Rules
from referee.runner.job import WholeDeal

_KEY = "tournament"
DIGEST_LENGTH = 12


class CannotGoOn(Exception):
    """The file doesn't fit this tournament. It has been left as it was."""


class DealMark(NamedTuple):
    seed: str
    number: int
    """The deal's, among those of these bots."""
    rules: Rules
    bots: dict[str, str]
    """The start of each one's digest."""
    seconds: float
    """How long the tournament had run, over all its starts."""
    packages: list[str]
    """The Python packages that were asked for."""


def write_deal(file: IO[bytes], mark: DealMark, deal: WholeDeal) -> None:
    file.write(b"".join(game.as_line(**{_KEY: mark._asdict()}) for game in deal))
    file.flush()


def read_deals(file: IO[bytes]) -> Iterator[tuple[DealMark, WholeDeal]]:
    """Yields the file's whole deals, and then cuts off a last one that was only half written."""
    deal: WholeDeal = []
    end_of_whole = 0
    for number, line in _whole_lines(file):
        try:
            fields = orjson.loads(line)
            deal.append(SavedGame.from_json(fields))
            if deal[-1].deal != deal[0].deal:
                raise DamagedGame("a game of the deal before it is missing")
            stored = fields[_KEY]
            mark = DealMark(
                str(stored["seed"]),
                int(stored["number"]),
                Rules.from_stored(stored["rules"]),
                {name: str(digest) for name, digest in stored["bots"].items()},
                float(stored["seconds"]),
                list(map(str, stored.get("packages", []))),
            )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            why = error if isinstance(error, DamagedGame) else "this is not a tournament's game"
            raise CannotGoOn(f"{file.name}, line {number}: {why}. Save to another file.") from error
        if mark.rules.game in plug_ins():
            _require_replay(deal[-1], f"{file.name}, line {number}")
        if len(deal) == len(mark.bots):
            yield mark, deal
            deal = []
            end_of_whole = file.tell()
    file.truncate(end_of_whole)
    file.seek(end_of_whole)


def _require_replay(game: SavedGame, place: str) -> None:
    """A fingerprint can miss a change to a rule that is seldom met."""
    try:
        with redirect_stdout(sys.stderr):
            Replay(game, find_game(game.game)).check()
    except DamagedGame as error:
        raise CannotGoOn(
            f"{place}: {error}. So the rules of {game.game} have changed since, and these games"
            " can't be rated together with new ones. Save to another file."
        ) from error


def _whole_lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The complete lines, numbered. A power cut may leave part of a line, or NULs, at the end."""
    lines = iter(lambda: file.readline(LONGEST_LINE), b"")
    for number, line in enumerate(lines, 1):
        if b"\0" in line or not line.endswith(b"\n"):
            rest = chain([line.partition(b"\0")[2]], lines)
            if any(part.strip(b"\0 \r\n") for part in rest):
                raise CannotGoOn(
                    f"{file.name} is damaged at line {number}, and has more games after that."
                    " To go on from there, remove that line and all the later ones."
                )
        elif line.strip():
            yield number, line.removeprefix(codecs.BOM_UTF8)
