"""Pure rules: no I/O, no clock, standard library only. Plug-ins register by entry point."""

from random import Random as Shuffler  # what plug-ins may call the `rng` of `imagine`

from referee.games import layout
from referee.games.base import Card, Event, Game, View
from referee.games.errors import RuleError
from referee.games.options import Option, Options, Value
from referee.games.registry import find_game, game_names, load_game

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
    "layout",
    "load_game",
]
