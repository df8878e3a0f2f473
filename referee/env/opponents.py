"""From the opponents that a user names to functions that choose moves."""

import os
import runpy
from collections.abc import Sequence
from pathlib import Path

from referee.basics.errors import BadBot
from referee.env.bot_process import BotProcess
from referee.games import Game, RuleError
from referee.kit import Chooser, Turn
from referee.kit.greedy import greedy
from referee.match.bots import locate, sample_bots, why_sample_cannot_play

Opponent = Chooser | str | os.PathLike[str]


def choosers_for(
    opponents: Opponent | Sequence[Opponent], rules: type[Game], seats: int
) -> list[Chooser]:
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        opponents = [opponents] * seats
    if len(opponents) != seats:
        raise RuleError(
            f"Give one opponent, or a list of {seats}, one for each other seat. This list has"
            f" {len(opponents)}."
        )
    return [each if callable(each) else _named(os.fspath(each), rules) for each in opponents]


def _named(given: str, rules: type[Game]) -> Chooser:
    try:
        path = locate(given)
    except BadBot as error:
        raise BadBot(f"{given}: {error}") from None
    program = path / "main.py" if path.is_dir() else path
    if program.suffix != ".py" or not program.is_file():
        raise BadBot(f"{given}: An opponent must be a Python file, or a folder with a main.py.")
    if path not in sample_bots().values():
        return BotProcess(program.resolve(), rules)
    if why := why_sample_cannot_play(path.name, rules):
        raise BadBot(why)
    return _sample(program)


def _sample(program: Path) -> Chooser:
    """In this process, which is quicker."""
    if program.parent.name == "random":
        return _at_random
    if program.parent.name == "greedy":
        return greedy
    choose: Chooser = runpy.run_path(str(program))["choose"]
    return choose


def _at_random(turn: Turn) -> str:
    return turn.random.choice(turn.legal)
