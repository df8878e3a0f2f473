"""A version's analysis, and the request by which a game's page gets its review."""

from contextlib import suppress

from flask import Blueprint, Response, jsonify, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from referee.coach import words
from referee_server.db import writing
from referee_server.http.context import access, db, wake
from referee_server.http.safety import csrf
from referee_server.services.accounts.access import Access
from referee_server.services.coaching import analyses, reviews
from referee_server.services.matches import replays
from referee_server.services.refusals import Refused

blueprint = Blueprint("coaching", __name__)


@blueprint.get("/versions/<int:number>/analysis")
def analysis(number: int) -> str:
    found = access().version(number)
    access().require_inside(found.bot)
    return render_template(
        "bots/analysis.html",
        version=found,
        bot=found.bot,
        contest=found.bot.contest,
        study=analyses.latest_request(db(), found),
        report=analyses.report_on(access(), found),
        refusal=analyses.why_not(access(), found),
        words=words,
    )


@blueprint.post("/versions/<int:number>/analysis")
def analyse(number: int) -> ResponseReturnValue:
    found = access().version(number)
    access().require_inside(found.bot)
    with suppress(Refused), writing(db()):  # the page says why
        analyses.ask(access(), found)
    wake()
    return redirect(url_for(".analysis", number=number), 303)


@blueprint.post("/matches/<int:number>/games/<int:game>/review")
def review(number: int, game: int) -> Response:
    """Asks for it if need be. That changes nothing in the contest, which may be archived."""
    reader = Access(db(), access().user)
    found = reader.match(number)
    replays.require_game(reader, found, game)
    if reviews.ask(db(), reader.user, found, game):
        wake()
    study = reviews.study_of(db(), found, game)
    return jsonify(
        state=study.state if study else "busy",
        error=study and study.error,
        review=reviews.for_viewer(reader, found, game) if study and study.findings else None,
    )


csrf.exempt(review)  # or every visitor to a game's page would need a cookie
