import importlib
import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import count, dropwhile
from typing import Literal, NamedTuple

import click

import referee
from referee.basics.text import counted
from referee.cli.errors import FAILED, Failure
from referee.cli.files.game_package import games_in
from referee.cli.options import complete_game, json_option, typed_options
from referee.cli.output.terminal import indented, say, say_json
from referee.games import Game, Option, Options, RuleError, Value, suite
from referee.match.broken_rules import BrokenRules
from referee.match.editions import edition_of

_USUAL_SEEDS = 50
_SECONDS_A_CHECK = 3
_FEW_CHOICES = 6
_COLOURS = {"passed": "green", "skipped": "yellow", "failed": "red"}
_NOT_THE_GAME = ("<frozen", *(each.__path__[0] + os.sep for each in (referee, importlib)))
_NEEDED_BY_THE_REST = ("games_end", "views_are_json", "games_repeat")


class _Setting(NamedTuple):
    players: int
    options: Options


class _Outcome(NamedTuple):
    check: str
    status: Literal["passed", "skipped", "failed"]
    detail: str


@click.command()
@click.argument("given", metavar="GAME", shell_complete=complete_game)
@click.option("--players", type=int, metavar="N", help="Try only this number of seats.")
@click.option(
    "--option", "options", multiple=True, metavar="KEY=VALUE", help="Fix an option; repeatable."
)
@click.option(
    "--seeds",
    type=click.IntRange(1, 1_000_000),
    metavar="N",
    help=f"Games for each check and setting. [default: {_USUAL_SEEDS}, or fewer if they are slow]",
)
@json_option
def command(
    given: str, players: int | None, options: tuple[str, ...], seeds: int | None, as_json: bool
) -> None:
    """Test a game's rules with random games, at every table size and with each option varied.

    GAME is a game's name, a folder with a pyproject.toml, or module:Class. The exit status is 1
    if a check fails.

    \b
    Example:
      referee check-game ./my-game
    """
    warnings.simplefilter("ignore", suite.SkippedCheck)
    fixed = typed_options(options)
    reports = []
    has_failed = False
    for name, load in games_in(given).items():
        checks: list[dict[str, str]] = []
        for outcome in _outcomes(load, players, fixed, seeds):
            if not as_json:
                _say_outcome(outcome, title=None if checks else name)
            checks.append(outcome._asdict())
            has_failed |= outcome.status == "failed"
        reports.append({"game": name, "checks": checks})
    if as_json:
        say_json({"passed": not has_failed, "games": reports})
    else:
        say("\nA check failed." if has_failed else "\nNo check failed.", bold=True)
    if has_failed:
        raise click.exceptions.Exit(FAILED)


def _say_outcome(outcome: _Outcome, title: str | None) -> None:
    if title:
        say(title, bold=True)
    say(f"  {outcome.status:8}", fg=_COLOURS[outcome.status], nl=False)
    if outcome.status == "failed":
        say(f"{outcome.check}\n{indented(outcome.detail, 10)}")
    else:
        say(f"{outcome.check:30}{outcome.detail}")


def _outcomes(
    load: Callable[[], type[Game]], players: int | None, fixed: dict[str, str], seeds: int | None
) -> Iterator[_Outcome]:
    try:
        with redirect_stdout(sys.stderr):
            rules = load()
            rules.check_size(rules.usual_size)
            rules.read_options({})
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        yield _Outcome("it_loads", "failed", _explanation(error))
        return
    settings = _settings(rules, players, fixed)
    yield _Outcome(
        "it_loads", "passed", f"{counted(len(settings), 'setting')} of seats and options"
    )
    attempts = {
        check.__name__: partial(_run, check, rules, settings, seeds) for check in suite.CHECKS
    }
    attempts["it_can_be_rated"] = partial(_find_editions, rules, settings)
    blocker = None
    for name, attempt in attempts.items():
        if blocker:
            yield _Outcome(name, "skipped", f"{blocker} must pass first")
            continue
        try:
            with redirect_stdout(sys.stderr):
                outcome = attempt(name)
        except (Exception, SystemExit) as error:
            outcome = _Outcome(name, "failed", _explanation(error))
            blocker = name if name in _NEEDED_BY_THE_REST else None
        yield outcome


def _explanation(error: BaseException) -> str:
    """Its message, or for an exception in the game's code the traceback from that code on."""
    if isinstance(error, RuleError) and error.__cause__:
        error = error.__cause__
    elif isinstance(error, suite.GameFlaw | BrokenRules | RuleError):
        return "\n".join([str(error), *getattr(error, "__notes__", ())])
    report = traceback.TracebackException.from_exception(error)
    frames = dropwhile(lambda frame: frame.filename.startswith(_NOT_THE_GAME), report.stack)
    report.stack[:] = list(frames) or report.stack[-1:]
    return "".join(report.format()).rstrip()


def _settings(rules: type[Game], players: int | None, fixed: dict[str, str]) -> list[_Setting]:
    """Each table size, and then each option that is not fixed, varied alone."""
    if players is not None:
        rules.check_size(players)
    usual = rules.read_options(fixed)
    settings = [_Setting(size, usual) for size in ([players] if players else rules.table_sizes)]
    size = players or rules.usual_size
    for name, option in rules.known_options.items():
        for value in _values_to_try(option):
            try:
                options = rules.read_options({name: value} | fixed)
                if _Setting(size, options) in settings:
                    continue
                with redirect_stdout(sys.stderr):
                    suite.Trial(rules, size, 0, options).deal()
            except RuleError:
                continue  # a game may refuse options that don't go together
            except Exception:
                options = {**usual, name: value}  # the first check will report it
            settings.append(_Setting(size, options))
    return settings


def _values_to_try(option: Option) -> list[Value]:
    choices = option.between or option.choices
    if len(choices) <= _FEW_CHOICES or not isinstance(choices, range):
        return list(choices)
    # The top of a long range is only a limit, and a game of that length could take hours.
    return [choices[0], choices[1], choices[min(len(choices), 50) - 1]]


def _run(
    check: suite.Check, rules: type[Game], settings: list[_Setting], seeds: int | None, name: str
) -> _Outcome:
    deadline = time.monotonic() + _SECONDS_A_CHECK
    reasons = []
    for seed in count():
        reasons += [check(suite.Trial(rules, size, seed, options)) for size, options in settings]
        if seed + 1 == (seeds or _USUAL_SEEDS) or (not seeds and time.monotonic() > deadline):
            break
    if None not in reasons:
        return _Outcome(name, "skipped", str(reasons[0]))
    return _Outcome(name, "passed", counted(reasons.count(None), "game"))


def _find_editions(rules: type[Game], settings: list[_Setting], name: str) -> _Outcome:
    for players, options in settings:
        edition_of(rules, players, options)
    return _Outcome(name, "passed", counted(len(settings), "setting"))
