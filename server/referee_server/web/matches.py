"""A match, and its games in the viewer."""

import io

from flask import Blueprint, Response, render_template, url_for

from referee.viewer.frames import frames_of
from referee.viewer.outcome import seat_names, verdict
from referee_server.http.context import access
from referee_server.http.downloads import download
from referee_server.services.coaching import reviews
from referee_server.services.matches import replays
from referee_server.services.paging import slice_of
from referee_server.web.templating import page_number

blueprint = Blueprint("matches", __name__, url_prefix="/matches/<int:number>")
GAMES_A_PAGE = 24


@blueprint.get("")
def match(number: int) -> str:
    found = access().match(number)
    games = replays.games_of(access(), found) if access().sees_replay(found) else []
    return render_template(
        "matches/match.html",
        match=found,
        contest=found.contest,
        names=replays.names_in(found),
        page=slice_of(games, page_number(), GAMES_A_PAGE),
        verdict=verdict,
        winners=lambda game: {game.seats[seat] for seat in game.winners},
    )


@blueprint.get("/games/<int:game>")
def game(number: int, game: int) -> str:
    found = access().match(number)
    record = replays.game_for(access(), found, game)
    rotations = [
        {
            "number": place,
            "deal": other.deal,
            "names": seat_names(other),
            "url": url_for(".game", number=number, game=place),
        }
        for place, other in enumerate(replays.games_of(access(), found), 1)
        if other.deal == record.deal
    ]
    review = reviews.for_viewer(access(), found, game)
    replay = frames_of(record) | {"number": game, "rotations": rotations, "review": review}
    replay["own_seats"] = replays.own_seats(access(), found, record)
    return render_template(
        "matches/game.html", match=found, contest=found.contest, game=game, replay=replay
    )


@blueprint.get("/games.jsonl")
def games(number: int) -> Response:
    lines = b"".join(each.as_line() for each in replays.games_of(access(), access().match(number)))
    return download(io.BytesIO(lines), f"match-{number}.jsonl", "application/x-ndjson")


@blueprint.get("/logs/<int:place>")
def log(number: int, place: int) -> Response:
    return Response(replays.log_for(access(), access().match(number), place), mimetype="text/plain")
