"""The final's standings, and what staff do with them."""

import io

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from referee.tournament.sheets import as_csv
from referee_server.db import Match, MatchState, StageKind, now, writing
from referee_server.http.context import access, contest_of_request, db, revision_of, site, wake
from referee_server.http.downloads import download, download_games, download_submissions
from referee_server.services.contests import contests
from referee_server.services.matches import queue
from referee_server.services.paging import slice_of
from referee_server.services.stages import final, grade_sheet, revisions
from referee_server.web.contests import LEADERBOARD_ROWS
from referee_server.web.forms import done
from referee_server.web.templating import page_number

blueprint = Blueprint("finals", __name__, url_prefix="/contests/<slug>/final")


@blueprint.get("", endpoint="final")
def final_page(slug: str) -> str:
    contest = access().contest(slug)
    made = access().revisions(contest)
    asked = request.args.get("revision", type=int)
    shown = revision_of(slug, asked) if asked else next(iter(made), None)
    stage = contests.current(db(), contest, StageKind.FINAL)
    not_yet = final.why_not_yet(contest, now(db()))
    is_playing = bool(stage and not (stage.is_over or not_yet))
    return render_template(
        "contests/final.html",
        contest=contest,
        revisions=made,
        shown=shown,
        stage=stage,
        page=slice_of(shown.content["rows"] if shown else [], page_number(), LEADERBOARD_ROWS),
        not_yet=not_yet,
        waits_for=final.waits_for(db(), contest),
        is_playing=is_playing,
        is_settling=bool(stage and not (not_yet or final.is_concluded(db(), stage))),
        matches=final.matches_by_state(db(), stage) if stage and is_playing else {},
    )


@blueprint.post("/rerun")
def run_now(slug: str) -> ResponseReturnValue:
    contest = contest_of_request()
    user = access().owner(contest)
    with writing(db()):
        is_again = final.run_now(db(), user, contest)
    how = (
        "again, on fresh deals" if is_again else "now. Anyone with an extension joins when it ends"
    )
    return done(f"The final is being played {how}.", ".final", slug=slug)


@blueprint.post("/retry")
def retry(slug: str) -> ResponseReturnValue:
    contest = contest_of_request()
    user = access().staff(contest)
    aside = select(Match).filter_by(contest_id=contest.id, state=MatchState.SET_ASIDE)
    with writing(db()):
        for match in db().scalars(aside).all():
            queue.retry(db(), user, match)
    wake()
    return done("The matches that were set aside are back in the queue.", ".final", slug=slug)


@blueprint.post("/<int:number>/publish")
def publish(slug: str, number: int) -> ResponseReturnValue:
    user = access().owner(contest_of_request())
    revision = revision_of(slug, number)
    with writing(db()):
        revisions.publish(db(), user, revision)
    return done(f"Revision {number} is published.", ".final", slug=slug)


@blueprint.get("/<int:number>/games.jsonl")
def games(slug: str, number: int) -> Response:
    return download_games(access().contest(slug), revision_of(slug, number))


@blueprint.get("/<int:number>/grades.csv")
def grades(slug: str, number: int) -> Response:
    access().staff(contest_of_request())
    sheet = as_csv(grade_sheet.grade_sheet(db(), site().cache, revision_of(slug, number)))
    return download(io.BytesIO(sheet), f"{slug}-grades-{number}.csv", "text/csv")


@blueprint.get("/<int:number>/submissions.zip")
def submissions(slug: str, number: int) -> Response:
    access().staff(contest_of_request())
    return download_submissions(contest_of_request(), revision_of(slug, number))
