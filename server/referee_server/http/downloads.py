"""Files that the pages and the API both hand out. None is ever shown as a page."""

import tempfile
from collections.abc import Iterator
from typing import IO

from flask import Response, send_file

from referee_server.db import Contest, Version
from referee_server.http.context import access, db, site
from referee_server.services.entries import files
from referee_server.services.stages import leaderboards
from referee_server.services.stages.grade_sheet import safe_name


def download(content: IO[bytes], name: str, mimetype: str = "application/octet-stream") -> Response:
    content.seek(0)
    return send_file(content, mimetype, as_attachment=True, download_name=safe_name(name))


def download_version(version: Version) -> Response:
    access().require_inside(version.bot)
    whole = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    whole.writelines(files.read(db(), version.upload))
    return download(whole, version.file_name)


def download_games(contest: Contest) -> Response:
    access().require_all_replays(contest)
    database = site().database

    def lines() -> Iterator[bytes]:
        with database.session() as session:  # the request's own is closed before this is read
            yield from leaderboards.rated_games(session, contest)

    disposition = {"Content-Disposition": f"attachment; filename={contest.slug}.jsonl"}
    return Response(lines(), mimetype="application/x-ndjson", headers=disposition)
