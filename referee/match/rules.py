"""Everything that must be the same for two results to be comparable."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, Self

from referee.games import Game, Options, RuleError, find_game

MOVE_MS = 100
RESERVE_MS = 2000
MEMORY_MB = 512
MOST_MS = 3_600_000
LEAST_MEMORY_MB = 16
MOST_MEMORY_MB = 1_000_000


@dataclass(frozen=True)
class Rules:
    game: str
    options: Options
    players: int
    move_ms: int = MOVE_MS
    reserve_ms: int = RESERVE_MS
    memory_mb: int = MEMORY_MB

    @classmethod
    def checked(
        cls,
        game: str,
        options: Mapping[str, object] | None = None,
        players: int | None = None,
        **limits: int,
    ) -> Self:
        rules = find_game(game)
        players = rules.usual_size if players is None else players
        rules.check_size(players)
        return cls(rules.name, rules.read_options(options or {}), players, **limits)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """A limit or an option that was added since they were stored has its default."""
        options = dict(stored["options"])
        with suppress(RuleError, ImportError):  # its plug-in is gone
            options = find_game(stored["game"]).read_options({}) | options
        known = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        known["options"] = options
        return cls(**known)

    @property
    def game_class(self) -> type[Game]:
        return find_game(self.game)


def table_size(game: type[Game], bots: int, asked: int | None) -> int:
    """The number of seats for a match between that many bots."""
    if asked is not None:
        game.check_size(asked)
        if asked < bots:
            raise RuleError(f"{bots} bots don't fit in {asked} seats.")
        return asked
    fitting = [size for size in game.table_sizes if size >= bots]
    if not fitting:
        raise RuleError(
            f"{game.name} is for {game.sizes_in_words()} players, so {bots} bots don't fit."
            " `referee tournament` takes any number."
        )
    return next((size for size in fitting if size % bots == 0), fitting[0])
