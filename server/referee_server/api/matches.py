from typing import Any

from flask import Response, jsonify
from sqlalchemy import Select

from referee.coach.analysis import MOST_GAMES
from referee_server.api import schemas
from referee_server.api.blueprint import api
from referee_server.db import Match
from referee_server.http.context import access, db
from referee_server.http.downloads import download_games_of
from referee_server.services.matches import history, replays
from referee_server.services.paging import page_of


def _page(query: Select[Match], number: int) -> dict[str, Any]:
    page = page_of(db(), query, number)
    return {"matches": page.items, "next_page": number + 1 if page.has_more else None}


@api.get("/contests/<slug>/matches")
@api.input(schemas.PageSchema, location="query", arg_name="given")
@api.output(schemas.MatchesSchema)
def contest_matches(slug: str, given: dict[str, int]) -> dict[str, Any]:
    """A contest's finished matches, the latest first."""
    return _page(history.matches_in(access(), access().contest(slug)), given["page"])


@api.get("/bots/<int:number>/matches")
@api.input(schemas.PageSchema, location="query", arg_name="given")
@api.output(schemas.MatchesSchema)
def bot_matches(number: int, given: dict[str, int]) -> dict[str, Any]:
    """A bot's finished matches, the latest first."""
    return _page(history.matches_of(access(), access().bot(number).versions), given["page"])


@api.get("/matches/<int:number>")
@api.output(schemas.MatchSchema)
def match(number: int) -> Match:
    """A match's state and result."""
    return access().match(number)


@api.get("/versions/<int:number>/games")
@api.doc(responses=schemas.SAVED_GAMES)
def version_games(number: int) -> Response:
    """About 2,000 of a version's latest games, oldest first, each with its `match` and `number`."""
    found = access().version(number)
    return download_games_of(history.latest_to_study(access(), found, MOST_GAMES))


@api.get("/matches/<int:number>/games")
@api.doc(responses=schemas.SAVED_GAMES)
def match_games(number: int) -> Response:
    """A match's games without their private parts, each with its `match` and `number`."""
    found = access().match(number)
    access().require_replay(found)
    return download_games_of([found])


@api.get("/matches/<int:number>/games/<int:game>")
@api.doc(responses={200: {"description": "A saved game.", "content": {"application/json": {}}}})
def game(number: int, game: int) -> Response:
    """One game, counted from 1, with the notes, logs and fault details of your own bots."""
    return jsonify(replays.game_for(access(), access().match(number), game).as_json())


@api.get("/matches/<int:number>/logs/<int:place>")
@api.doc(
    security="token", responses={200: {"description": "The log.", "content": {"text/plain": {}}}}
)
def log(number: int, place: int) -> Response:
    """What your bot printed in a match."""
    return Response(replays.log_for(access(), access().match(number), place), mimetype="text/plain")
