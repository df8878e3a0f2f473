"""Files that the pages and the API both hand out. None is ever shown as a page."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO

from flask import Response, send_file
from sqlalchemy.orm import Session

from referee.games.registry import is_plug_in
from referee.match.game_package import package_of
from referee_server.db import Contest, Match, Revision, Version
from referee_server.http.context import access, db, site
from referee_server.services.code import handed_in
from referee_server.services.entries import bots, files
from referee_server.services.matches import replays
from referee_server.services.refusals import Refused
from referee_server.services.stages import rated_games
from referee_server.services.stages.grade_sheet import safe_name

_JSON_LINES = "application/x-ndjson"


def download(content: IO[bytes], name: str, mimetype: str = "application/octet-stream") -> Response:
    content.seek(0)
    return send_file(content, mimetype, as_attachment=True, download_name=safe_name(name))


def download_zip(contents: Mapping[str, bytes | str], name: str) -> Response:
    """For a few small files, since it is made in memory."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in contents.items():
            archive.writestr(path, content)
    return download(packed, name, "application/zip")


def _streamed(pieces: Callable[[Session], Iterator[bytes]], name: str, mimetype: str) -> Response:
    database = site().database

    def body() -> Iterator[bytes]:
        with database.session() as session:  # the request's own is closed before this is read
            yield from pieces(session)

    disposition = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(body(), mimetype=mimetype, headers=disposition)


def download_version(version: Version) -> Response:
    access().require_inside(version.bot)
    bots.require_not_erased(version.bot)
    whole = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    whole.writelines(files.read(db(), version.upload))
    return download(whole, version.file_name)


def download_submissions(contest: Contest, revision: Revision | None = None) -> Response:
    contents = handed_in.submission_files(db(), contest, revision)
    name = f"{contest.slug}-submissions" + (f"-{revision.number}" if revision else "")
    return _streamed(partial(handed_in.zipped, contents=contents), f"{name}.zip", "application/zip")


def download_game_code(contest: Contest) -> Response:
    """Exactly the files that the contest's Python bots are given."""
    rules = contest.rules
    if rules.why_game_fails():
        raise Refused(f"This server can't play {rules.game} at present, so it can't send it.", 404)
    if not is_plug_in(rules.game_class):
        raise Refused(f"{rules.game} is not a plug-in, so there is nothing to fetch.", 404)
    return download_zip(package_of(rules.game_class), f"{rules.game}.zip")


def download_games(contest: Contest, revision: Revision | None = None) -> Response:
    """The ladder's rated games, or those of a revision of the final."""
    access().require_all_replays(contest)
    if revision:
        of_final = partial(rated_games.games_of_final, revision_id=revision.id)
        return _streamed(of_final, f"{contest.slug}-final-{revision.number}.jsonl", _JSON_LINES)
    of_ladder = partial(rated_games.games_of_ladder, contest=contest)
    return _streamed(of_ladder, f"{contest.slug}.jsonl", _JSON_LINES)


def download_games_of(matches: list[Match]) -> Response:
    """The games of matches that the reader may watch, each saying where it is from."""
    names = {match.id: replays.names_in(match) for match in matches}
    database = site().database

    def lines() -> Iterator[bytes]:
        for match_id, theirs in names.items():
            with database.session() as session:  # a slow reader must not keep a connection
                games = replays.numbered_lines(session, match_id, theirs)
            yield games

    return Response(lines(), mimetype=_JSON_LINES)
