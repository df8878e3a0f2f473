"""Gathers the games of one bot, for the coach."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from referee.basics.text import shortened
from referee.cli.errors import Failure
from referee.coach.analysis import MOST_GAMES
from referee.coach.picks import Picks
from referee.match.records import SavedGame

_MOST_NAMES = 20


class BotsGames(NamedTuple):
    picks: Picks
    latest: dict[int, SavedGame]
    """By their numbers."""


def bot_named(typed: str, names: Iterable[str]) -> str:
    """Forgives the letter case, and takes a bot's folder or file for its name."""
    names = list(names)
    path = PurePath(typed.strip().replace("\\", "/"))
    for spelling in (typed, path.name, path.stem):
        alike = [name for name in names if name.casefold() == spelling.casefold()]
        if spelling in alike or len(alike) == 1:
            return spelling if spelling in alike else alike[0]
    raise Failure(f"No bot in those games is called {typed!r}. {choices_of(names)}")


def choices_of(names: list[str]) -> str:
    more = f", and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return f"The bots are: {', '.join(shortened(name, 80) for name in names[:_MOST_NAMES])}{more}."


def keep_latest(latest: dict[int, SavedGame], number: int, record: SavedGame) -> None:
    latest[number] = record
    if len(latest) > MOST_GAMES:
        del latest[next(iter(latest))]


def games_of(bot: str, games: Iterable[tuple[int, SavedGame]], game: str | None) -> BotsGames:
    found = BotsGames(Picks(bot), {})
    kinds: Counter[str] = Counter()
    for number, record in games:
        if bot not in record.seats:
            continue
        kinds[record.game] += 1
        if game is None or game.strip().casefold() == record.game.casefold():
            found.picks.add(number, record)
            keep_latest(found.latest, number, record)
    if not found.latest or (len(kinds) > 1 and game is None):
        played = " and ".join(kinds)
        raise Failure(f"In those games {bot} played {played}. Choose one of them with --game.")
    return found
