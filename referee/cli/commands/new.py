import os
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from referee.basics.system import system
from referee.cli.errors import Failure
from referee.cli.files.game_package import game_name_for, write_game_package
from referee.cli.options import complete_game
from referee.cli.output.terminal import say
from referee.games import Game, find_game
from referee.match.bots import why_sample_cannot_play
from referee.starters import STARTERS, starter_files
from referee_sandbox.backends import Unavailable, open_sandbox
from referee_sandbox.backends.host_provisions import on_this_host
from referee_sandbox.backends.toolchains import MissingToolchain, toolchains_for
from referee_sandbox.cache import Cache
from referee_sandbox.intake.languages.provisions import PROVISIONS

_OTHER_NAMES = {"c++": "cpp", "py": "python", "js": "javascript", "node": "javascript"}
_OTHER_NAMES |= {"sh": "shell", "bash": "shell", "golang": "go"}


class _LanguageName(click.Choice[str]):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(_OTHER_NAMES.get(value.lower(), value.lower()), param, ctx)


@click.command()
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.option("--language", "-l", type=_LanguageName(STARTERS), help="[default: python]")
@click.option("--game", shell_complete=complete_game, help="[default: battle]")
@click.option("--game-package", is_flag=True, help="Write a new game instead of a bot.")
def command(folder: Path, language: str | None, game: str | None, game_package: bool) -> None:
    """Write a working, commented bot or game into a new folder.

    \b
    Example:
      referee new my_bot --language rust --game durak
      referee new --game-package my-game
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Failure(f"{folder} exists already. Choose another name.")
    if not game_package:
        _new_bot(folder, language or "python", find_game(game or "battle"))
    elif game or language not in (None, "python"):
        raise Failure("--game-package writes a game in Python. --game and --language are for bots.")
    else:
        _new_game(folder)


def _new_bot(folder: Path, language: str, rules: type[Game]) -> None:
    files = starter_files(language, rules)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    main = next(name for name in files if name.stem.lower() == "main")

    flag, advice = _how_to_run(language)
    bot = system.as_typed(str(folder))
    rival = "random" if why_sample_cannot_play("greedy", rules) else "greedy"
    flags = f"--game {system.as_typed(rules.name)}{flag}"
    say(f"Wrote {folder / main}, and the rules of {rules.name} beside it.", bold=True)
    say(f"{advice}\nNext:\n  referee check {bot} {flags}\n  referee match {bot} {rival} {flags}")


def _new_game(folder: Path) -> None:
    name = game_name_for(folder)
    rules = write_game_package(folder, name)
    flag, advice = _how_to_run("python")
    # Without the ./ an installer could take it for a package on PyPI.
    place = system.as_typed(str(folder) if folder.is_absolute() else f"./{folder}")
    say(f"Wrote the game {name}. Its rules are in {rules}.", bold=True)
    say(f"{advice}\nNext, check it, install it beside Referee, and play it:")
    say(f"  referee check-game {place}\n  {_installer()} {place}")
    say(f"  referee match greedy random --game {name}{flag}")


def _installer() -> str:
    """The start of a command that installs a folder where this Referee will find it."""
    environment = Path(sys.prefix)
    python = system.as_typed(sys.executable)
    if (environment / "pipx_metadata.json").exists():
        return f"pipx inject --editable {system.as_typed(environment.name)}"
    if find_spec("pip"):
        return f"{python} -m pip install --editable"
    return f"uv pip install --python {python} --editable"


def _how_to_run(language: str) -> tuple[str, str]:
    """The sandbox flag that this machine needs, and advice on it. No Docker image is built."""
    chosen = os.environ.get("REFEREE_SANDBOX", "auto")
    flag = ""
    advice = ""
    if chosen == "auto" and sys.platform == "win32":
        flag = " --sandbox none"
        advice = "Referee has no sandbox on Windows, so run only bots that you trust.\n"
    elif chosen == "auto":
        try:
            open_sandbox("bubblewrap", Cache()).close()
        except Unavailable:
            from referee_sandbox.backends.docker.engine import connect

            try:
                connect().close()
                return "", "Bots will run in Docker. The first run builds its image, once.\n"
            except Unavailable:
                flag = " --sandbox none"
                advice = "This machine has no sandbox, so run only bots that you trust.\n"
    if chosen != "docker":
        try:
            toolchains_for((language,), and_any_other=False)
            on_this_host(each.name for each in PROVISIONS if each.language == language)
        except MissingToolchain as error:
            advice += f"{error}\n"
    return flag, advice
