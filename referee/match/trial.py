"""The trial games that an upload must get through without a fault."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from referee.match.bot_seat import Usage
from referee.match.bots import Bot, make_bot, sample_bots
from referee.match.loop import Match
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee_sandbox.backends import Sandbox
from referee_sandbox.errors import BadBot, HostError

TRIAL_DEALS = 3
OPPONENT = "house"
"""The sample bot `random`, which plays any game and takes no time."""
MOVE_LOG_ROOM = 256 * 1024


class Trial(NamedTuple):
    games: list[SavedGame]
    usage: Usage
    failure: str | None


class _Faulted(Exception):
    pass


def check_language(language: str, allowed: Sequence[str] | None) -> None:
    if allowed and language not in allowed:
        raise BadBot(
            f"This contest takes only {', '.join(allowed)}, and this bot counts as {language}."
        )


def run_trial(
    sandbox: Sandbox, rules: Rules, bot: Bot, seed: str, tick: Callable[[], None] = lambda: None
) -> Trial:
    source = sandbox.cache.add_source(sample_bots()["random"])
    name = OPPONENT if bot.name != OPPONENT else f"{OPPONENT}#2"
    match = Match(
        sandbox, rules, [bot, make_bot(sandbox, rules.game_class, name, source)], seed, tick
    )
    match.usage[bot.name].move_log_room = MOVE_LOG_ROOM
    games: list[SavedGame] = []

    def stop_at_a_fault(game: SavedGame) -> None:
        games.append(game)
        if game.faults:
            raise _Faulted

    match.on_game = stop_at_a_fault
    with suppress(_Faulted):
        list(match.play_block(range(TRIAL_DEALS), pass_seconds=float("inf")))
    failure = None
    for fault in games[-1].faults:
        if games[-1].seats[fault["seat"]] != bot.name:
            raise HostError(f"The house bot can't play under these rules here: {fault['detail']}")
        failure = f"Fault ({fault['kind']}) in trial game {len(games)}: {fault['detail']}"
    return Trial(games, match.usage[bot.name], failure)
