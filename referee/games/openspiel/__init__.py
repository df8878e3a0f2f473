"""OpenSpiel's games behind Referee's interface. docs/openspiel.md says what a user sees."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

import pyspiel

from referee.games.base import Game
from referee.games.errors import RuleError
from referee.games.openspiel import board_games, card_games, hidden_games, open_games, poker
from referee.games.openspiel.listing import Listing
from referee.games.openspiel.refusals import why_not_hosted
from referee.games.openspiel.rules_page import rules_page
from referee.games.registry import OPENSPIEL, NoSuchGame

CATALOGUE: Mapping[str, Listing] = {
    **board_games.LISTINGS,
    **card_games.LISTINGS,
    **hidden_games.LISTINGS,
    **open_games.LISTINGS,
    **poker.LISTINGS,
}
"""The games that are hosted. One is added only once its views and its scores have been checked."""


def names() -> list[str]:
    return sorted(OPENSPIEL + name for name in pyspiel.registered_names() if name in CATALOGUE)


def find(name: str) -> type[Game]:
    short_name = name.removeprefix(OPENSPIEL)
    game_types = {each.short_name: each for each in pyspiel.registered_games()}
    if short_name not in game_types:
        raise NoSuchGame(f"OpenSpiel has no game {short_name!r}. {_advice(short_name)}")
    if short_name not in CATALOGUE:
        raise RuleError(f"{name} can't be played here: {why_not_hosted(game_types[short_name])}.")
    return _class_of(short_name)


def _advice(typed: str) -> str:
    if "(" in typed:
        return "Give its parameters as options, and not in its name."
    hosted = [name.removeprefix(OPENSPIEL) for name in names()]
    containing = [name for name in hosted if len(typed) > 2 and typed in name]
    close = list(dict.fromkeys(containing + get_close_matches(typed, hosted)))[:5]
    if not close:
        return "`referee games` lists them."
    return f"Did you mean {' or '.join(OPENSPIEL + name for name in close)}?"


@cache
def _class_of(short_name: str) -> type[Game]:
    listing = CATALOGUE[short_name]
    game_type = next(each for each in pyspiel.registered_games() if each.short_name == short_name)
    sizes = listing.sizes or range(game_type.min_num_players, game_type.max_num_players + 1)
    defaults: dict[str, Any] = game_type.parameter_specification
    members = {
        "__module__": __name__,
        "name": OPENSPIEL + short_name,
        "summary": listing.summary,
        "table_sizes": sizes,
        "usual_size": defaults.get("players", sizes[0]),
        "unit": listing.unit,
        "known_options": listing.options_with(defaults),
        "game_type": game_type,
        "listing": listing,
    }
    game: Any = type(short_name.title().replace("_", ""), (listing.adapter,), members)
    game.__doc__ = rules_page(game)
    return game  # type: ignore[no-any-return]
