"""What a Python bot imports. Standard library only, and present in every sandbox.

from referee.kit import Turn, run

def choose(turn: Turn) -> str:
    return turn.random.choice(turn.legal)

run(choose)
"""

from referee.games import Game
from referee.kit.local import finished_game, mean_score, play, score
from referee.kit.loop import run
from referee.kit.turn import Chooser, Clock, Turn

__all__ = [
    "Chooser",
    "Clock",
    "Game",
    "Turn",
    "finished_game",
    "mean_score",
    "play",
    "run",
    "score",
]
