"""From the opponents that a user names to functions that choose moves."""

import os
from collections.abc import Sequence
from pathlib import Path

from referee.games import Game, RuleError
from referee.kit import Chooser
from referee.kit.importing import import_bot
from referee.match.bots import why_sample_cannot_play

Opponent = Chooser | str | os.PathLike[str]


def choosers_for(
    opponents: Opponent | Sequence[Opponent], rules: type[Game], seats: int
) -> list[Chooser]:
    """Each seat gets its own copy of a named bot, as in a match."""
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        opponents = [opponents] * seats
    if len(opponents) != seats:
        raise RuleError(
            f"Give one opponent, or a list of {seats}, one for each other seat. This list has"
            f" {len(opponents)}."
        )
    return [each if callable(each) else _named(os.fspath(each), rules) for each in opponents]


def _named(given: str, rules: type[Game]) -> Chooser:
    if not Path(given).exists() and (why := why_sample_cannot_play(given, rules)):
        raise RuleError(why)
    return import_bot(given)
