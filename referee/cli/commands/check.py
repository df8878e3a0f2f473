from pathlib import Path
from typing import Any

import click

from referee.cli.errors import FAILED
from referee.cli.loading import find_bots, open_for
from referee.cli.options import FILE_TO_WRITE, BotName, Setup, json_option, setup_options
from referee.cli.outputs import GAMES, check_outputs, write
from referee.cli.terminal import counted, indented, say, say_json
from referee.match.bots import make_bot, names_for
from referee.match.deals import new_seed
from referee.match.trial import check_language, run_trial
from referee_sandbox.errors import BadBot
from referee_sandbox.limits import MB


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
    setup, paths = Setup(**flags), find_bots((given,))
    rules, (name,) = setup.rules(), names_for(paths)
    check_outputs(paths, (save, GAMES))
    trial, build_output = None, ""
    with open_for(setup.sandbox, paths) as sandbox:
        try:
            source = sandbox.cache.add_source(paths[0])
            check_language(source.recipe.language, setup.languages)
            bot = make_bot(sandbox, rules.game_class, name, source)
            trial = run_trial(sandbox, rules, bot, setup.seed or new_seed())
            reason, build_output = trial.failure, bot.build_output
        except BadBot as error:
            reason = str(error)
    if trial and save:
        write(save, GAMES, (game.as_line() for game in trial.games))
    slowest_ms = trial and round(trial.usage.slowest_ns / 1e6, 1)
    peak_mb = trial and round(trial.usage.peak_bytes / MB, 1)
    if as_json:
        say_json(
            {
                "name": name,
                "status": "failed" if reason else "passed",
                "reason": reason,
                "slowest_move_ms": slowest_ms,
                "peak_memory_mb": peak_mb,
                "build_output": build_output,
            }
        )
    else:
        if build_output.strip():
            say(f"Its build printed:\n{indented(build_output.strip())}\n")
        if reason:
            say(f"{name} failed.", bold=True, fg="red")
            say(indented(reason))
        elif trial:
            games = counted(len(trial.games), "trial game")
            say(f"{name} passed: {games} of {rules.game} with no fault.", bold=True, fg="green")
        if trial:
            clock = f"{rules.move_ms} and a reserve of {rules.reserve_ms}"
            say(f"Slowest move: {slowest_ms} ms, of {clock}.")
            say(f"Peak memory: {peak_mb} MB, of {rules.memory_mb}.")
    if reason:
        raise click.exceptions.Exit(FAILED)
