import shutil
import time
from pathlib import Path
from typing import Any

import click

from referee.basics.errors import BadBot
from referee.basics.text import counted
from referee.cli.errors import FAILED, Failure
from referee.cli.loading import find_bots
from referee.cli.options import BotName
from referee.cli.output.making import making_as_text
from referee.cli.output.terminal import indented, remark, say
from referee.cli.remote import Server
from referee.match.bots import name_of
from referee.match.supplies import could_import
from referee_sandbox.cache import Cache, Source
from referee_sandbox.intake.making import as_built


@click.command()
@click.argument("given", metavar="BOT", type=BotName())
@click.option("--contest", metavar="URL_OR_SLUG", help="[default: the one you last used]")
@click.option("--name", help="[default: your bot in that contest, or else the file's name]")
@click.option("--no-wait", is_flag=True, help="Don't wait for the verdict.")
def command(given: str, contest: str | None, name: str | None, no_wait: bool) -> None:
    """Upload a bot to the server that you logged in to, and print the verdict.

    The exit status is 0 if it passes and 1 if it is refused or fails.

    \b
    Example:
      referee submit my_bot --contest durak
    """
    (path,) = find_bots((given,))
    server = Server.chosen(contest)
    if not server.contest:
        slugs = [each["slug"] for each in server.ask("GET", "contests")["contests"]]
        if len(slugs) != 1:
            raise Failure(
                f"Say which contest with --contest: {', '.join(slugs) or 'there is none'}."
            )
        server.contest = slugs[0]
    names = [name] if name else _usual_names(server, path)
    try:
        with Cache().inspect(path) as source:
            # What was unpacked is what is sent, so a .git or a .venv never leaves this machine.
            if path.is_dir():
                path = Path(shutil.make_archive(f"{source.folder}-upload", "zip", source.folder))
            name, version = _upload(server, path, names)
    except BadBot as error:
        raise Failure(f"{given}: {error}", FAILED) from error
    server.remember()
    page = f"{server.site}/versions/{version['id']}"
    remark(f"Uploaded as {name} to {server.contest}: {page}")
    if days := version.get("days_late"):
        remark(f"It is {counted(days, 'day')} late. The contest's page says what that costs.")
    if version["status"] == "checking" and not no_wait:
        _say_why_it_may_wait(server, source)
    while version["status"] == "checking" and not no_wait:
        time.sleep(1)
        version = server.ask("GET", f"versions/{version['id']}")
    if version["status"] == "failed":
        say(f"{name} failed. Its last good version, if any, plays on.", bold=True, fg="red")
        say(indented(version["reason"]))
    else:
        say(f"{name} is {version['status']}.", bold=True)
    if making := version.get("making"):
        remark(making_as_text(as_built(source.recipe.making(), making)))
    if version["status"] == "failed":
        raise click.exceptions.Exit(FAILED)


def _usual_names(server: Server, path: Path) -> list[str]:
    """The second is for when the first is taken, as a whole class's `my_bot` soon is."""
    me = server.ask("GET", "me")
    mine = [
        bot["name"]
        for bot in me["bots"]
        if bot["contest"] == server.contest and not bot["is_house"]
    ]
    if len(mine) == server.ask("GET", f"contests/{server.contest}")["bots_each"] == 1:
        return mine
    stem = name_of(path)
    return [stem, f"{me['name']}-{stem}"[:40]]


def _upload(server: Server, path: Path, names: list[str]) -> tuple[str, Any]:
    name, *others = names
    try:
        with path.open("rb") as file:
            upload = {"files": {"file": (path.name, file)}, "data": {"name": name}}
            return name, server.ask("POST", f"contests/{server.contest}/bots", **upload)
    except Failure as error:
        if "is taken" not in error.message:
            raise
        if not others:
            raise Failure(f"{error.message} Give it with --name.", error.exit_code) from error
    return _upload(server, path, others)


def _say_why_it_may_wait(server: Server, source: Source) -> None:
    status = server.ask("GET", f"contests/{server.contest}").get("package_status", "ready")
    if status != "ready" and could_import(source):
        remark(
            "The server does not have the contest's Python packages ready yet, so the check waits."
            " Your upload counts from now, and Ctrl-C loses nothing."
        )
