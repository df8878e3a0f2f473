"""Battle, a game by Eric Strong."""

from referee.games.battle.fights import fight, numbers_in
from referee.games.battle.rules import Battle

__all__ = ["Battle", "fight", "numbers_in"]
