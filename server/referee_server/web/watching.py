"""Addresses that choose a game to watch, so that the pages that link to them need not."""

from functools import lru_cache
from importlib.resources import files
from typing import Any

import orjson
from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from referee.match.records import SavedGame
from referee.viewer.frames import frames_of
from referee_server.db import Contest, Match, MatchKind
from referee_server.http.context import access, db
from referee_server.services.matches import highlights, replays
from referee_server.services.matches.results import name_of_place
from referee_server.services.refusals import Refused
from referee_server.services.stages import leaderboards

blueprint = Blueprint("watching", __name__)
_MATCHES_IN_TURN = 5
_MOST_MOVES = 600
"""Nobody would watch a longer game to its end on the front page."""


@blueprint.get("/versions/<int:number>/watch")
def version(number: int) -> ResponseReturnValue:
    found = access().version(number)
    kind = MatchKind.FINAL if request.args.get("in") == "final" else MatchKind.LADDER
    elos = leaderboards.elos(db(), found.bot.contest)
    if not (chosen := highlights.match_to_watch(access(), found, kind, elos)):
        raise Refused(f"{found.bot.name} has no game here that is open to you.", 404)
    return _to_a_game(chosen, chosen.lineup.index(found.id))


@blueprint.get("/matches/<int:number>/watch")
def match(number: int) -> ResponseReturnValue:
    found = access().match(number)
    replays.require_game(access(), found, 1)
    return _to_a_game(found, request.args.get("place", type=int))


def _to_a_game(chosen: Match, place: int | None) -> ResponseReturnValue:
    game, _ = highlights.game_to_watch(access(), chosen, place)
    return redirect(url_for("matches.game", number=chosen.id, game=game))


@blueprint.get("/featured.json")
def featured() -> Response:
    shown = _featured(request.args.get("turn", 0, int))
    return Response(orjson.dumps(shown), mimetype="application/json")


def _featured(turn: int) -> dict[str, Any]:
    """The front page's game. Each `turn` gives another, and the reader's contests come first."""
    contests = [each for each in access().contests() if not each.is_archived]
    contests.sort(key=lambda each: each.id not in access().entrants)
    rounds, start = divmod(turn, len(contests) or 1)
    for contest in contests[start:] + contests[:start]:
        if shown := _from_the_ladder(contest, rounds):
            return shown
    lines = (files("referee_server") / "static/house-games.jsonl").read_bytes().splitlines()
    replay = _frames(lines[turn % len(lines)])
    players = [{"name": name} for name in replay["names"]]
    return {"replay": replay, "players": players, "title": "Two house bots play Battle"}


def _from_the_ladder(contest: Contest, turn: int) -> dict[str, Any] | None:
    elos = leaderboards.elos(db(), contest)
    if not (matches := highlights.top_matches(access(), contest, elos, _MATCHES_IN_TURN)):
        return None
    chosen = matches[turn % len(matches)]
    number, game = highlights.game_to_watch(access(), chosen)
    if len(game.moves) > _MOST_MOVES or "frames" not in (replay := _frames(game.as_line())):
        return None
    names = replays.names_in(chosen)
    players = [
        {
            "name": names[name_of_place(each.place)],
            "avatar": url_for("avatars.avatar", seed=each.version.bot_id),
        }
        for each in chosen.participants
    ]
    url = url_for("matches.game", number=chosen.id, game=number)
    return {"replay": replay, "players": players, "title": contest.title, "url": url}


@lru_cache(maxsize=32)
def _frames(line: bytes) -> dict[str, Any]:
    """Kept by the whole saved game, so a bot's old name can't outlive a change to it."""
    return frames_of(SavedGame.from_json(orjson.loads(line)))
