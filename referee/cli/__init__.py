"""The `referee` command. Each subcommand is a module, imported only when it is run."""

import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from referee.basics.system import system
from referee.cli.errors import Failure, explained, interrupt_on_stop_signals, not_installed

COMMANDS = {
    "Write a bot": {
        "new": "Start a bot from a working example.",
        "games": "List the games, their table sizes and their options.",
        "check": "Test a bot as the server tests an upload.",
        "analyse": "Find the habits and the moves that lose a bot its games.",
        "debug": "Send a bot one saved game, with no clock.",
        "login": "Remember a server and your token for it.",
        "submit": "Upload a bot, and wait for the verdict.",
    },
    "Play and rate": {
        "match": "Play bots against each other.",
        "compare": "Find out whether a change helped.",
        "tournament": "Play a whole round robin, with no server.",
        "replay": "Check and show saved games.",
        "rate": "Rate the bots in saved games.",
        "similar": "Find bots whose code is alike.",
    },
    "Write a game": {"check-game": "Test a game's rules. `new --game-package` starts one."},
    "Run a server": {
        "serve": "Run the site and its workers on this machine.",
        "service": "Run one part of the server, for a site on many machines.",
        "admin": "Manage users, backups and the database.",
        "doctor": "Show which sandboxes and languages work here.",
    },
}
_SUMMARIES = {name: text for section in COMMANDS.values() for name, text in section.items()}


def _load(name: str) -> click.Command:
    """The server's commands come by entry point, so that nothing here imports the server."""
    module = f"{__name__}.commands.{name.replace('-', '_')}"
    if find_spec(module):
        command: click.Command = import_module(module).command
    elif sys.platform == "win32":
        raise Failure(
            f"`referee {name}` is for a server, which doesn't run on Windows itself. Run it inside"
            " WSL 2, or use Docker Compose. To install WSL 2, run: wsl --install"
        )
    else:
        from importlib.metadata import entry_points  # slow, and most commands don't need it

        installed = entry_points(group="referee.commands")
        if name not in installed.names:
            raise not_installed(f"the command `{name}` is missing")
        command = installed[name].load()
    return command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        command = _load(cmd_name)
        command.name = cmd_name
        command.short_help = _SUMMARIES[cmd_name]
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Imports the command that is about to run."""
        # numpy reads this as it loads. The matrices are small, and its threads would compete with
        # the bots and outlive a fork.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.disable()  # modules stay for good, so searching them for garbage is wasted
        try:
            return super().resolve_command(ctx, args)
        finally:
            gc.freeze()
            gc.enable()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), text) for name, text in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        with explained():
            return super().invoke(ctx)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="referee")
def main() -> None:
    """Tournaments for card-game bots.

    \b
    Example:
      referee match greedy random

    \b
    For completion, put this in ~/.bashrc (or use zsh_source in ~/.zshrc):
      eval "$(_REFEREE_COMPLETE=bash_source referee)"
    """
    gc.set_threshold(50_000)  # games make many small objects, and hardly any cycles
    interrupt_on_stop_signals()
    system.set_up_streams()
