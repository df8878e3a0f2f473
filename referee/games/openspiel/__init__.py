"""OpenSpiel's games behind Referee's interface."""

from referee.games import Game
from referee.games.registry import NoSuchGame


def names() -> list[str]:
    return []


def find(name: str) -> type[Game]:
    raise NoSuchGame(f"There is no game {name!r}.")
