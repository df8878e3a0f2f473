import os
import shlex
import shutil
from pathlib import Path

import click

from referee.cli.errors import Failure
from referee.cli.options import complete_game
from referee.cli.output.terminal import say
from referee.games import find_game
from referee.match.bots import sample_bots
from referee.viewer.rulebook import rules_of
from referee_sandbox.backends import Unavailable, open_sandbox
from referee_sandbox.backends.toolchains import MissingToolchain, toolchains_for
from referee_sandbox.cache import Cache
from referee_sandbox.intake.languages import LANGUAGES

_OTHER_NAMES = {"c++": "cpp", "py": "python", "js": "javascript", "node": "javascript"}
_OTHER_NAMES |= {"sh": "shell", "bash": "shell", "golang": "go"}
_STARTERS = [name for name in LANGUAGES if name in sample_bots()]


class _LanguageName(click.Choice[str]):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(_OTHER_NAMES.get(value.lower(), value.lower()), param, ctx)


@click.command()
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.option(
    "--language", "-l", type=_LanguageName(_STARTERS), default="python", show_default=True
)
@click.option("--game", default="battle", show_default=True, shell_complete=complete_game)
def command(folder: Path, language: str, game: str) -> None:
    """Write a working, commented bot into a new folder.

    \b
    Example:
      referee new my_bot --language rust --game durak
    """
    rules = find_game(game)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Failure(f"{folder} exists already. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    (starter,) = (path for path in sample_bots()[language].iterdir() if path.is_file())
    shutil.copyfile(starter, folder / starter.name)
    (folder / "RULES.md").write_text(rules_of(rules), encoding="utf-8")

    flag, advice = _how_to_run(language)
    bot = shlex.quote(str(folder))
    flags = f"--game {rules.name}{flag}"
    say(f"Wrote {folder / starter.name}, and the rules of {rules.name} beside it.", bold=True)
    say(f"{advice}\nNext:\n  referee check {bot} {flags}\n  referee match {bot} greedy {flags}")


def _how_to_run(language: str) -> tuple[str, str]:
    """The sandbox flag that this machine needs, and advice on it. No Docker image is built."""
    chosen = os.environ.get("REFEREE_SANDBOX", "auto")
    flag = ""
    advice = ""
    if chosen == "auto":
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
        except MissingToolchain as error:
            advice += f"{error}\n"
    return flag, advice
