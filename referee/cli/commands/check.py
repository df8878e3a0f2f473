import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from referee.basics.text import counted
from referee.cli.errors import FAILED
from referee.cli.files.outputs import GAMES, check_outputs, write
from referee.cli.loading import BotLoader, find_variant, open_for
from referee.cli.options import FILE_TO_WRITE, BotName, Setup, json_option, setup_options
from referee.cli.output.making import making_as_text
from referee.cli.output.terminal import indented, say, say_json
from referee.match.bots import ReadyBot
from referee.match.check import CheckReport, check_bot, check_language
from referee.match.deals import new_seed
from referee.match.rules import Rules
from referee.match.variants import by_name


@click.command()
@click.argument("given", metavar="BOT", type=BotName())
@setup_options
@click.option("--save", type=FILE_TO_WRITE, help="Write the trial games.")
@json_option
def command(given: str, save: Path | None, as_json: bool, **flags: Any) -> None:
    """Unpack and build a bot, and play the trial games that the server would.

    The exit status is 0 if it passes and 1 if it fails.

    \b
    Example:
      referee check my_bot --contest https://bots.example.org/contests/durak
    """
    setup = Setup(**flags)
    variant = find_variant(given)
    paths = [variant.path]
    rules = setup.rules()
    (name,) = by_name([variant])
    check_outputs(paths, (save, GAMES))
    with open_for(setup.sandbox, paths) as sandbox:
        planned = None

        def build() -> ReadyBot:
            nonlocal planned
            source = sandbox.cache.add_source(variant.path)
            planned = source.recipe.making()
            check_language(source.recipe.language, setup.languages)
            bot = setup.supplier.make_bot(sandbox, rules.game_class, name, source)
            bot = bot._replace(parameters=variant.parameters)
            BotLoader(sandbox, rules, setup.supplier).try_parameters(bot)
            return bot

        with redirect_stdout(sys.stderr):  # a game's own `print`s must not get into the result
            report = check_bot(sandbox, rules, build, setup.seed or new_seed())
    report = report._replace(making=report.making or planned)
    if report.games and save:
        write(save, GAMES, (game.as_line() for game in report.games))
    if as_json:
        say_json(
            {
                "name": name,
                "status": "failed" if report.failure else "passed",
                "reason": report.failure,
                "slowest_move_ms": report.slowest_ms,
                "peak_memory_mb": report.peak_mb,
                "build_output": report.build_output,
                "making": report.making,
            }
        )
    else:
        _say_report(name, rules, report)
    if report.failure:
        raise click.exceptions.Exit(FAILED)


def _say_report(name: str, rules: Rules, report: CheckReport) -> None:
    if report.games and report.build_output.strip():  # a failed build's is part of the reason
        say(f"Its build printed:\n{indented(report.build_output.strip())}\n")
    if report.failure:
        say(f"{name} failed.", bold=True, fg="red")
        say(indented(report.failure))
    else:
        games = counted(len(report.games), "trial game")
        say(f"{name} passed: {games} of {rules.game} with no fault.", bold=True, fg="green")
    if report.making:
        say(making_as_text(report.making))
    if report.games:
        clock = f"{rules.move_ms} and a reserve of {rules.reserve_ms}"
        say(f"Slowest move: {report.slowest_ms} ms, of {clock}.")
        say(f"Peak memory: {report.peak_mb} MB, of {rules.memory_mb}.")
