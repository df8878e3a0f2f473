"""What a Python bot imports. Standard library only, and present in every sandbox.

from referee.kit import Turn, run

def choose(turn: Turn) -> str:
    return turn.random.choice(turn.legal)

run(choose)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from referee.games import Game
from referee.kit.local import finished_game, mean_score, play, recorded_game, score
from referee.kit.loop import run
from referee.kit.turn import Chooser, Clock, Turn

if TYPE_CHECKING:
    from referee.kit.duels import duel
    from referee.kit.importing import import_bot
    from referee.kit.saving import save_games

__all__ = [
    "Chooser",
    "Clock",
    "Game",
    "Turn",
    "duel",
    "finished_game",
    "import_bot",
    "mean_score",
    "play",
    "recorded_game",
    "run",
    "save_games",
    "score",
]

# Loaded when they are asked for, since a match starts bots often and they seldom need these.
_MODULE_OF = {"duel": "duels", "import_bot": "importing", "save_games": "saving"}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
