"""Why one of OpenSpiel's games is not hosted."""

from typing import Any

import pyspiel

_CO_OPERATIVE = "it is co-operative, so every seat ends with the same score and none can be rated"
_PARTICULAR = {
    "coin_game": _CO_OPERATIVE,
    "lewis_signaling": _CO_OPERATIVE,
    "trade_comm": _CO_OPERATIVE,
    "pathfinding": "its map is for one player, so there is nobody to be rated against",
    "quoridor": "OpenSpiel itself warns that its rules for this game have known faults",
}


def why_not_hosted(game_type: Any) -> str:
    if game_type.short_name in _PARTICULAR:
        return _PARTICULAR[game_type.short_name]
    if game_type.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, which has a crowd in place of seats"
    if not game_type.default_loadable:
        return "it is no game by itself, and must be given another game or a file to load"
    if game_type.max_num_players < 2:
        return "it is for one player, so there is nobody to be rated against"
    if game_type.utility == pyspiel.GameType.Utility.IDENTICAL:
        return _CO_OPERATIVE
    return "this release of Referee has not checked that it keeps its secrets and scores correctly"
