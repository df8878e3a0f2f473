"""The check of an upload: it must build, and get through a few trial games without a fault."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from referee.basics.errors import BadBot, BuildFailed, HostError
from referee.basics.text import printable
from referee.basics.units import MB
from referee.match.bot_seat import Usage
from referee.match.bots import ReadyBot, make_bot, sample_bots
from referee.match.loop import MatchLoop
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee_sandbox.backends import Sandbox
from referee_sandbox.intake.advice import advice_on_missing_files
from referee_sandbox.intake.making import Making
from referee_sandbox.intake.project import files_in

TRIAL_DEALS = 3
OPPONENT = "house"
"""The sample bot `random`, which plays any game and takes no time."""
MOVE_LOG_ROOM = 256 * 1024


class CheckReport(NamedTuple):
    failure: str | None
    build_output: str = ""
    games: Sequence[SavedGame] = ()
    usage: Usage | None = None
    """None if it did not get as far as playing."""
    making: Making | None = None
    """None if it was not built."""

    @property
    def slowest_ms(self) -> float | None:
        return round(self.usage.slowest_ns / 1e6, 1) if self.usage else None

    @property
    def peak_mb(self) -> float | None:
        return round(self.usage.peak_bytes / MB, 1) if self.usage else None


class _Faulted(Exception):
    pass


def check_language(language: str, allowed: Sequence[str] | None) -> None:
    if allowed and language not in allowed:
        raise BadBot(
            f"This contest takes only {', '.join(allowed)}, and this bot counts as {language}."
        )


def check_bot(
    sandbox: Sandbox,
    rules: Rules,
    build: Callable[[], ReadyBot],
    seed: str,
    tick: Callable[[], None] = lambda: None,
) -> CheckReport:
    """Builds a bot and plays its trial, for `referee check` and the server alike."""
    try:
        bot = build()
    except BadBot as error:
        output = error.output if isinstance(error, BuildFailed) else ""
        return CheckReport(printable(str(error)), output)
    return run_trial(sandbox, rules, bot, seed, tick)


def run_trial(
    sandbox: Sandbox,
    rules: Rules,
    bot: ReadyBot,
    seed: str,
    tick: Callable[[], None] = lambda: None,
) -> CheckReport:
    source = sandbox.cache.add_source(sample_bots()["random"])
    name = OPPONENT if bot.name != OPPONENT else f"{OPPONENT}#2"
    match = MatchLoop(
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
        for advice in advice_on_missing_files(fault["detail"], files_in(bot.program.folder)):
            failure += f"\n{printable(advice)}"
    return CheckReport(failure, bot.build_output, games, match.usage[bot.name], bot.making)
