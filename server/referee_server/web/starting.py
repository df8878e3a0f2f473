"""What an entrant needs at home: Referee itself, and a bot to start from."""

import io
import shlex
from typing import NamedTuple

from flask import Blueprint, Response, send_file

from referee.games.registry import OPENSPIEL
from referee.starters import STARTERS, starter_files
from referee_server.db import Contest
from referee_server.http.context import access, full_url
from referee_server.http.downloads import download_zip
from referee_server.services.operations.wheel import wheel, wheel_name
from referee_server.services.refusals import Refused

blueprint = Blueprint("starting", __name__)


class InstallCommands(NamedTuple):
    posix: str
    windows: str


def install_commands(contest: Contest | None = None) -> InstallCommands:
    wanted = full_url("starting.release", wheel_file=wheel_name())
    if contest and contest.rules.game.startswith(OPENSPIEL):
        wanted = f"referee[openspiel]@{wanted}"
    return InstallCommands(
        "python3 -m venv referee-env && . referee-env/bin/activate"
        f" && pip install {shlex.quote(wanted)}",
        # Through cmd, because Windows' own PowerShell has no && and won't run `activate`.
        rf'cmd /k "py -m venv referee-env && referee-env\Scripts\pip install {wanted}'
        r' && referee-env\Scripts\activate"',
    )


def starters_for(contest: Contest) -> list[str]:
    return [name for name in STARTERS if not contest.languages or name in contest.languages]


@blueprint.get("/install/<wheel_file>")
def release(wheel_file: str) -> Response:
    """It is open to all, since pip can't log in."""
    if wheel_file != wheel_name():
        raise Refused("This site runs another release now. Copy the command from it again.", 404)
    return send_file(
        io.BytesIO(wheel()), "application/zip", as_attachment=True, download_name=wheel_file
    )


@blueprint.get("/contests/<slug>/starters/<language>.zip")
def starter(slug: str, language: str) -> Response:
    contest = access().contest(slug)
    if language not in starters_for(contest) or contest.rules.why_game_fails():
        raise Refused("This contest has no such starter.", 404)
    files = starter_files(language, contest.rules.game_class)
    in_folder = {f"my_bot/{path.as_posix()}": content for path, content in files.items()}
    return download_zip(in_folder, "my_bot.zip")
