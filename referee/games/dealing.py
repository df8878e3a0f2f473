"""How the referee starts a game, and asks what kind of game it is."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from referee.games.base import Card, Event, Game, View
from referee.games.chance import Chance
from referee.games.options import OPENING_MOVES, Options

GameT = TypeVar("GameT", bound=Game)
MOST_MOVES = 100_000
"""A game that goes on for longer is taken never to end."""


def defines(rules: type[Game], part: str) -> bool:
    """Whether a game has its own version of an optional method.

    A plug-in may use the name of a class method for something else, and that does not count.
    """
    owner = next(each for each in rules.__mro__ if part in vars(each))
    if isinstance(vars(Game)[part], classmethod):
        return owner is not Game and isinstance(vars(owner)[part], classmethod | staticmethod)
    return owner is not Game


def teams_of(rules: type[Game], players: int) -> list[list[int]]:
    teams = (rules if defines(rules, "teams") else Game).teams(players)
    return sorted(sorted(team) for team in teams)


def score_range_of(rules: type[Game], players: int, options: Options) -> tuple[float, float] | None:
    return rules.score_range(players, options) if defines(rules, "score_range") else None


def new_game(
    rules: type[GameT], players: int, deck: Sequence[Card], options: Options, chance: Random
) -> GameT:
    """Deals a game whose `chance` is the given one from the first line of its `__init__`."""
    game = rules.__new__(rules)
    game._dealt_chance = chance
    rules.__init__(game, players, list(deck), options)
    return game


def imagined_game(
    rules: type[GameT],
    players: int,
    options: Options,
    seat: int,
    view: View,
    events: Sequence[Event],
    rng: Random,
    chance_key: str,
) -> GameT:
    """What `imagine` gives, with a fresh `chance` that comes from the key."""
    game = rules.imagine(players, options, seat, view, events, rng)
    if game._dealt_chance is None or isinstance(game._dealt_chance, Chance):
        game._dealt_chance = Chance(chance_key)
    return game


def opening_length(rules: type[Game], options: Options) -> int:
    """How many moves the referee makes before the bots play."""
    return 0 if OPENING_MOVES in rules.known_options else int(options.get(OPENING_MOVES, 0))


def opening_move(game: Game, rng: Random) -> str:
    """A random move, and if possible one that leaves the bots something to play."""
    moves = list(game.legal)
    rng.shuffle(moves)
    for move in moves:
        twin = game.copy()
        twin.apply(move)
        if twin.winners is None:
            return move
    return moves[0]
