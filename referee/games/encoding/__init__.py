"""Games as numbers, for bots that learn. `referee.env` and the kit's `turn.encode` both use it."""

from collections.abc import Mapping
from functools import lru_cache

from referee.games.base import Game
from referee.games.encoding.base import Encoded, Encoding
from referee.games.encoding.general import USUAL_ACTIONS, GeneralEncoding
from referee.games.errors import RuleError
from referee.games.options import Options, Value
from referee.games.registry import class_of, is_plug_in

__all__ = ["Encoded", "Encoding", "GeneralEncoding", "encoding_of"]


def own_encoding(rules: type[Game]) -> type[Encoding] | None:
    """A plug-in may use the name `encoding` for something else, and that does not count.

    A variant of Battle or Durak doesn't inherit theirs, since its cards or moves may differ.
    """
    if not is_plug_in(rules) and rules.name == "battle":
        from referee.games.battle.encoding import BattleEncoding

        return BattleEncoding
    if not is_plug_in(rules) and rules.name == "durak":
        from referee.games.durak.encoding import DurakEncoding

        return DurakEncoding
    given = getattr(rules, "encoding", None)
    return given if isinstance(given, type) and issubclass(given, Encoding) else None


def encoding_of(
    game: str | type[Game],
    players: int | None = None,
    options: Mapping[str, object] | None = None,
    actions: int | None = None,
) -> Encoding:
    """The game's own encoding, or else the general one with that many actions."""
    rules = class_of(game)
    players = rules.usual_size if players is None else players
    rules.check_size(players)
    return encoding_at_table(rules, players, rules.read_options(options or {}), actions)


def encoding_at_table(
    rules: type[Game] | None, players: int, options: Options, actions: int | None
) -> Encoding:
    """`rules` is None for a bot that doesn't have the game's code."""
    return _made(rules, players, tuple(options.items()), actions)


@lru_cache(maxsize=64)
def _made(
    rules: type[Game] | None,
    players: int,
    options: tuple[tuple[str, Value], ...],
    actions: int | None,
) -> Encoding:
    if rules and (own := own_encoding(rules)):
        if actions is not None:
            raise RuleError(f"{rules.name} has an encoding of its own, so leave out `actions`.")
        return own(players, dict(options))
    if actions is not None and actions < 1:
        raise RuleError(f"`actions` must be at least 1, not {actions}.")
    return GeneralEncoding(players, dict(options), actions or USUAL_ACTIONS)
