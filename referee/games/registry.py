"""Finds a game by its name: built in, installed, fetched from a server, or OpenSpiel's."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from os import environ
from typing import NamedTuple

from referee.games.base import Game
from referee.games.errors import RuleError

BUILT_IN = {"battle": "referee.games.battle:Battle", "durak": "referee.games.durak:Durak"}
ENTRY_POINTS = "referee.games"
FETCHED_GAMES = "REFEREE_FETCHED_GAMES"
OPENSPIEL = "openspiel:"
"""How the names of OpenSpiel's games start."""


class NoSuchGame(RuleError):
    pass


class PlugIn(NamedTuple):
    address: str
    fetched_to: str | None = None
    """The folder that holds its code, if it came from a server."""


def fetched_games_folder() -> str:
    from pathlib import Path  # slow, and no bot needs it

    usual = Path(environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "referee/games")
    return environ.get(FETCHED_GAMES) or str(usual)


@cache
def plug_ins() -> dict[str, PlugIn]:
    """By name. One that is installed hides one that was fetched."""
    from importlib.metadata import distributions, entry_points  # slow, and no bot needs it
    from pathlib import Path

    found = {}
    for folder in map(str, sorted(Path(fetched_games_folder()).glob("[!.]*"))):
        for package in distributions(path=[folder]):
            for entry in package.entry_points.select(group=ENTRY_POINTS):
                found[entry.name.lower()] = PlugIn(entry.value, folder)
    for entry in entry_points(group=ENTRY_POINTS):
        found[entry.name.lower()] = PlugIn(entry.value)
    return {name: plug_in for name, plug_in in found.items() if name not in BUILT_IN}


def _has_openspiel() -> bool:
    return bool(find_spec("pyspiel") and find_spec("referee.games.openspiel"))


def game_names() -> list[str]:
    """Referee's own games and the plug-ins. `openspiel_names` has the rest."""
    return sorted([*BUILT_IN, *plug_ins()])


def openspiel_names() -> list[str]:
    """Those of OpenSpiel's games that can be played here, if it is installed."""
    if not _has_openspiel():
        return []
    from referee.games import openspiel

    return openspiel.names()


def load_game(address: str) -> type[Game]:
    """The class at `module:Class`."""
    module, _, name = address.partition(":")
    game: type[Game] = getattr(import_module(module), name)
    return game


@cache
def find_game(name: str) -> type[Game]:
    key = name.strip().lower()
    if key in BUILT_IN:
        return load_game(BUILT_IN[key])
    if key.startswith(OPENSPIEL):
        return _find_in_openspiel(key)
    if key not in plug_ins():
        more = f", and OpenSpiel's, such as {OPENSPIEL}hearts" if _has_openspiel() else ""
        raise NoSuchGame(
            f"There is no game {name!r}; the games are: {', '.join(game_names())}{more}."
        )
    return _load_plug_in(key, plug_ins()[key])


def class_of(game: str | type[Game]) -> type[Game]:
    """For the functions that take a game's name or its class."""
    return find_game(game) if isinstance(game, str) else game


def _find_in_openspiel(name: str) -> type[Game]:
    if not _has_openspiel():
        raise NoSuchGame(
            f"{name} needs OpenSpiel, which is not installed here. Install it beside Referee"
            " with `pip install open_spiel==2.0.2`, or install Referee with its extra `openspiel`."
        )
    from referee.games import openspiel

    return openspiel.find(name)


def _load_plug_in(name: str, plug_in: PlugIn) -> type[Game]:
    if plug_in.fetched_to and plug_in.fetched_to not in sys.path:
        sys.path.append(plug_in.fetched_to)
    try:
        game = load_game(plug_in.address)
        if not issubclass(game, Game):
            raise TypeError(f"{plug_in.address} is not a subclass of referee.games.Game")
        if game.name.lower() != name:
            raise ValueError(f"its `name` is {game.name!r}, and its entry point must have that too")
        if missing := [each for each in _REQUIRED if not hasattr(game, each)]:
            raise AttributeError(f"it has no `{missing[0]}`")
    except Exception as error:
        raise RuleError(
            f"The plug-in for {name} can't be loaded: {type(error).__name__}: {error}."
        ) from error
    return game


_REQUIRED = ("summary", "table_sizes", "usual_size")


def is_plug_in(game: type[Game]) -> bool:
    return not game.__module__.startswith("referee.games.")
