"""Gathers the games of one bot, for the coach."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import BadBot
from referee.basics.text import shortened
from referee.cli.errors import Failure
from referee.coach.analysis import MOST_GAMES
from referee.coach.picks import Picks
from referee.match.bots import locate, name_of
from referee.match.records import SavedGame
from referee.match.variants import spelled, taken_apart
from referee_sandbox.intake.languages import language_of

_MOST_NAMES = 20


class BotsGames(NamedTuple):
    picks: Picks
    latest: dict[int, SavedGame]
    """By their numbers."""


def bot_named(typed: str, names: Iterable[str]) -> str:
    """Takes a bot's name in any letter case, or the bot as `referee match` was given it."""
    names = list(names)
    if typed in names:
        return typed
    alike = [name for name in names if name.casefold() == typed.strip().casefold()]
    alike = alike or _played_as(typed.strip(), names)
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise Failure(f"{typed} could be more than one bot, so give its name. {choices_of(alike)}")
    raise Failure(f"No bot in those games is called {typed!r}. {choices_of(names)}")


def _played_as(typed: str, names: list[str]) -> list[str]:
    bot, settings = taken_apart(typed)
    path = Path(bot.replace("\\", "/"))
    is_a_file_or_folder = path.exists() or language_of(path)
    wanted = (name_of(path) if is_a_file_or_folder else path.name).casefold()
    endings = {spelled(parameters) for parameters in settings}
    return [
        name
        for name in names
        if re.sub(r"(#\d+)?(:.*)?$", "", name).casefold() == wanted
        and (endings == {""} or name.partition(":")[2] in endings)
    ]


def folder_of(typed: str | None, name: str) -> str:
    """What to give `referee debug`, which takes the parameters from the saved game."""
    for given in filter(None, (typed, name)):
        with suppress(BadBot):
            bot, _ = taken_apart(given)
            locate(bot)
            return bot
    return "YOUR_BOT"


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
        is_wanted = game is None or game.strip().casefold() == record.game.casefold()
        if is_wanted and found.picks.add(number, record):
            keep_latest(found.latest, number, record)
    played = f"In those games {bot} played {' and '.join(kinds)}"
    if not found.latest:
        raise Failure(f"{played}, and never {game}.")
    if len(kinds) > 1 and game is None:
        raise Failure(f"{played}. Choose one of them with --game.")
    return found
