"""Pure rules: no I/O, no clock, standard library only. Games register by entry point."""

from functools import cache
from importlib import import_module

from referee.games.base import Card, Event, Game, Option, Options, RuleError, Shuffler, Value, View

__all__ = [
    "Card",
    "Event",
    "Game",
    "Option",
    "Options",
    "RuleError",
    "Shuffler",
    "Value",
    "View",
    "find_game",
    "game_names",
    "load_game",
]


@cache
def _registered() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow, and no bot needs it

    return {entry.name: entry.value for entry in entry_points(group="referee.games")}


def game_names() -> list[str]:
    return sorted(_registered())


def load_game(address: str) -> type[Game]:
    """The class at `module:Class`."""
    module, _, name = address.partition(":")
    game: type[Game] = getattr(import_module(module), name)
    return game


def find_game(name: str) -> type[Game]:
    address = _registered().get(name.strip().lower())
    if address is None:
        raise RuleError(f"There is no game {name!r}; the games are: {', '.join(game_names())}.")
    return load_game(address)
