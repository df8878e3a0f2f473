from collections.abc import Iterator
from typing import Any

import orjson
from flask import Response

from referee.tournament.ratings import Cell
from referee_server.api import schemas
from referee_server.api.blueprint import api
from referee_server.db import Contest
from referee_server.db.documents import stored_mean
from referee_server.http.context import access, db, site
from referee_server.http.downloads import download_game_code, download_games
from referee_server.services.contests import packages
from referee_server.services.stages import leaderboards

REPORTED = ("language_versions", "package_status", "package_error")
"""What the workers say of a contest."""


def described(contest: Contest) -> dict[str, Any]:
    stored = schemas.ContestSchema(exclude=["edition", *REPORTED]).fields
    lease_seconds = site().settings.lease_seconds
    installations = packages.installations(db(), lease_seconds, contest)
    errors = "\n".join(error for each in installations for error in each.errors)
    unready = (each.status for each in installations if not each.is_ready)
    return {name: getattr(contest, name) for name in stored} | {
        "language_versions": packages.language_versions(db(), contest, lease_seconds),
        "package_status": min(unready, default="ready"),  # "failed" before "installing"
        "package_error": errors if errors and access().is_staff(contest) else None,
    }


@api.get("/contests")
@api.output(schemas.ContestsSchema)
def contests() -> dict[str, Any]:
    """The contests that you may see."""
    return {"contests": list(map(described, access().contests()))}


@api.get("/contests/<slug>")
@api.output(schemas.ContestSchema)
def contest(slug: str) -> dict[str, Any]:
    """A contest's rules, limits, languages and packages."""
    return described(access().contest(slug))


@api.get("/contests/<slug>/leaderboard")
@api.output(schemas.LeaderboardSchema)
def leaderboard(slug: str) -> dict[str, Any]:
    """The ladder: best first, and provisional last. A match is pending until it is rated."""
    board = leaderboards.leaderboard(db(), access().contest(slug))
    return {
        "bots": board.rows,
        "unrated": [each["name"] for each in board.unrated],
        "pin": board.pin and board.pin._asdict(),
        "repeated_games": board.fit.get("repeated_games", 0),
        "pending_matches": board.pending_matches,
        "forecast": board.fit["forecast"],
    }


@api.get("/contests/<slug>/crosstable")
@api.output(schemas.CrosstableSchema)
def crosstable(slug: str) -> Response:
    """Each active bot against each other."""
    table = leaderboards.crosstable(db(), access().contest(slug))

    def parts() -> Iterator[bytes]:
        """A row at a time, since a large field has millions of cells."""
        yield b'{"bots":%b,"cells":[' % orjson.dumps([row["name"] for row in table.rows])
        for place in range(len(table.rows)):
            (cells,) = table.pairs.cells(slice(place, place + 1))
            yield b"," * (place > 0) + orjson.dumps(cells, default=_as_list)
        yield b"]}\n"

    return Response(parts(), mimetype="application/json")


def _as_list(cell: Cell) -> list[object]:
    return [cell.share, cell.games, *([stored_mean(cell.mean_score)] if cell.mean_score else [])]


@api.get("/contests/<slug>/final")
@api.output(schemas.FinalSchema)
def final(slug: str) -> dict[str, Any]:
    """The final's published revisions, the latest first."""
    return {"revisions": access().revisions(access().contest(slug))}


@api.get("/contests/<slug>/games")
@api.doc(responses=schemas.SAVED_GAMES)
def games(slug: str) -> Response:
    """Exactly the games in the ratings, without their private parts."""
    return download_games(access().contest(slug))


@api.get("/contests/<slug>/final/<int:number>/games")
@api.doc(responses=schemas.SAVED_GAMES)
def games_of_final(slug: str, number: int) -> Response:
    """The games behind the ratings in a revision of the final."""
    contest = access().contest(slug)
    return download_games(contest, access().revision(contest, number))


@api.get("/contests/<slug>/game")
@api.doc(responses={200: {"description": "Its Python files.", "content": {"application/zip": {}}}})
def game_code(slug: str) -> Response:
    """The plug-in that the contest plays, as `referee games --install` fetches it."""
    return download_game_code(access().contest(slug))
