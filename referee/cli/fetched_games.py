"""Gets a contest's game from its server. The code is installed only when the person agrees."""

import io
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from referee.basics.system import system
from referee.basics.text import counted, printable
from referee.basics.units import MB
from referee.cli.errors import FAILED, Failure
from referee.cli.output.terminal import remark
from referee.cli.remote import Server
from referee.games import find_game
from referee.games.registry import BUILT_IN, OPENSPIEL, fetched_games_folder, plug_ins
from referee.match.game_package import RECORD
from referee.match.rules import Rules

MOST_MB = 20
MOST_FILES = 2000
_ALLOWED_NAME = re.compile(rf"(\w+/)*\w+\.py|{re.escape(RECORD)}/(METADATA|entry_points\.txt)")


def is_fetchable(game: str) -> bool:
    """False for a game that comes with Referee or OpenSpiel, or that was installed by hand."""
    if game in BUILT_IN or game.startswith(OPENSPIEL):
        return False
    plug_in = plug_ins().get(game.lower())
    return not plug_in or bool(plug_in.fetched_to)


def require_game(server: Server, contest: dict[str, Any]) -> None:
    """Makes sure that the contest's game is here, and says so if its rules are not the same."""
    game = contest["rules"]["game"]
    by_hand = f"referee games --install {server.site}/contests/{server.contest}"
    is_here = game.lower() in plug_ins()
    # A script that has the game must not stop at a question about a newer copy.
    if is_fetchable(game) and (not is_here or sys.stdin.isatty()):
        is_current = install(server, game, has_agreed=False)
        if not (is_current or is_here):
            raise Failure(f"{game} was not installed. To agree in a script, run: {by_hand} --yes")
    find_game(game)
    theirs = Rules.from_stored(contest["rules"] | {"edition": contest.get("edition", {})})
    if theirs.edition.fingerprint and theirs.why_unplayable():
        differs = f"The contest's rules of {game} are not those that are installed here."
        if is_fetchable(game):
            raise Failure(f"{differs} To get them, run: {by_hand}")
        remark(f"{differs} Games may go differently there, so update your copy.")


def install(server: Server, game: str, *, has_agreed: bool) -> bool:
    """Returns whether the server's copy is the one that is here now."""
    files = _unpacked(server.download(f"contests/{server.contest}/game", MOST_MB * MB))
    folder = Path(fetched_games_folder(), quote(game.lower(), safe="").replace(".", "%2E"))
    if files == _files_in(folder):
        return True
    code = counted(sum(name.endswith(".py") for name in files), "Python file")
    remark(
        f"This contest plays {game}. {server.site} has {'other' if folder.exists() else 'its'}"
        f" rules in {code}, to be put in {folder}.\nThe rules run as you, outside any sandbox, so"
        " install them only if you trust that server."
    )
    if not (has_agreed or _agrees(f"Install {printable(game)}?")):
        return False
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        shutil.rmtree(folder, ignore_errors=True)
        system.rename(draft, folder)
    plug_ins.cache_clear()
    return True


def _agrees(question: str) -> bool:
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        remark("")
        return False


def _files_in(folder: Path) -> dict[str, bytes]:
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path.read_bytes() for name, path in paths.items() if _ALLOWED_NAME.fullmatch(name)
    }


def _unpacked(packed: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            members = archive.infolist()
            if len(members) > MOST_FILES or sum(each.file_size for each in members) > MOST_MB * MB:
                raise Failure(f"That game is over {MOST_MB} MB or {MOST_FILES} files.", FAILED)
            if not (members and all(_ALLOWED_NAME.fullmatch(each.filename) for each in members)):
                raise Failure("The server sent something other than a game's code.", FAILED)
            return {each.filename: archive.read(each) for each in members}
    except zipfile.BadZipFile as error:
        raise Failure(f"The game that the server sent is damaged: {error}.", FAILED) from error
