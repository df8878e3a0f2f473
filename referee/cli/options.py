"""The options that the playing commands share, and what they come to."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from referee.cli.errors import Failure
from referee.cli.packages import Supplier
from referee.games import find_game, game_names
from referee.games.registry import openspiel_names
from referee.match import rules as defaults
from referee.match.bots import sample_bots
from referee.match.rules import Rules, table_size
from referee_sandbox.backends import CONFINED

Function = TypeVar("Function", bound=Callable[..., Any])
FILE_TO_READ = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_TO_WRITE = click.Path(dir_okay=False, writable=True, path_type=Path)
MOST_GAMES = 10**9


class BotName(click.types.StringParamType):
    name = "bot"

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        paths = (str(path) for path in Path(incomplete + "_").parent.glob("[!.]*"))
        names = (*sample_bots(), *paths)
        return [CompletionItem(name) for name in names if name.startswith(incomplete)] or [
            CompletionItem(incomplete, type="file")
        ]


class Number(click.FloatRange):
    """A range that also refuses "nan"."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return self.fail(f"{value} is not a number.") if math.isnan(number) else number


def complete_game(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    names = game_names() + (openspiel_names() if start.startswith("op") else [])
    return [name for name in names if name.startswith(start)]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def typed_options(flags: Iterable[str]) -> dict[str, str]:
    """What was given with --option, before the game has checked it."""
    options = {}
    for flag in flags:
        key, equals, value = flag.partition("=")
        if not equals:
            raise Failure(f"--option takes KEY=VALUE, not {flag!r}.")
        options[key] = value
    return options


def _all(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


sandbox_option = click.option(
    "--sandbox",
    type=click.Choice(["auto", *CONFINED, "none"], case_sensitive=False),
    default="auto",
    envvar="REFEREE_SANDBOX",
    show_default=True,
    show_envvar=True,
    help="Use none only for bots that you trust.",
)
package_option = click.option(
    "--package",
    "packages",
    multiple=True,
    metavar="NAME",
    help="A Python package for the bots, such as scipy, or a requirements.txt; repeatable.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
setup_options = _all(
    click.option("--game", shell_complete=complete_game, help="[default: battle]"),
    click.option("--players", type=int, metavar="N", help="The number of seats."),
    click.option(
        "--option", "options", multiple=True, metavar="KEY=VALUE", help="A game option; repeatable."
    ),
    click.option(
        "--move-ms",
        type=click.IntRange(1, defaults.MOST_MS),
        metavar="MS",
        help=f"Each move's allowance. [default: {defaults.MOVE_MS}]",
    ),
    click.option(
        "--reserve-ms",
        type=click.IntRange(0, defaults.MOST_MS),
        metavar="MS",
        help=f"Each game's reserve. [default: {defaults.RESERVE_MS}]",
    ),
    click.option(
        "--memory-mb",
        type=click.IntRange(defaults.LEAST_MEMORY_MB, defaults.MOST_MEMORY_MB),
        metavar="MB",
        help=f"For each seat. [default: {defaults.MEMORY_MB}]",
    ),
    click.option(
        "--contest", metavar="URL", help="Take the game, limits and packages from a contest."
    ),
    package_option,
    click.option("--seed", help="Any text. [default: random]"),
    sandbox_option,
)
play_options = _all(
    setup_options,
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        default=usable_cores,
        metavar="N",
        help="Games played side by side. [default: the usable cores]",
    ),
    click.option("--save", type=FILE_TO_WRITE, help="Write the games."),
    click.option(
        "--logs", type=click.Path(file_okay=False, path_type=Path), help="Write each bot's log."
    ),
    json_option,
)


@dataclass
class Setup:
    game: str | None
    players: int | None
    options: tuple[str, ...]
    move_ms: int | None
    reserve_ms: int | None
    memory_mb: int | None
    contest: str | None
    packages: tuple[str, ...]
    seed: str | None
    sandbox: str
    languages: list[str] | None = None
    """Those that the contest allows, if it has been asked and has a list."""
    supplier: Supplier = field(default_factory=Supplier)
    """It too is known once `rules` has been called."""

    def rules(self, bots: int | None = None) -> Rules:
        """The rules from the flags, then the contest. With `bots`, the table seats that many."""
        base: dict[str, Any] = {"game": "battle", "options": {}, "players": None}
        contest = None
        if self.contest:
            from referee.cli.fetched_games import require_game
            from referee.cli.remote import Server

            server = Server.of_contest(self.contest)
            contest = server.contest_settings()
            require_game(server, contest)
            base = contest["rules"]
            self.languages = contest["languages"]
        self.supplier = Supplier(self.packages, contest)
        game = find_game(self.game or base["game"])
        if self.contest and game.name != base["game"]:
            raise Failure(f"That contest plays {base['game']}, not {game.name}.")
        options = base["options"] | typed_options(self.options)
        players = base["players"] if self.players is None else self.players
        flags = {name: getattr(self, name) for name in ("move_ms", "reserve_ms", "memory_mb")}
        limits = {name: base[name] for name in flags if name in base}
        limits |= {name: number for name, number in flags.items() if number is not None}
        return Rules.checked(
            game.name, options, table_size(game, bots, players) if bots else players, **limits
        )
