"""The final's standings, and what an organiser does with them."""

import io
import tempfile

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from referee.tournament.sheets import as_csv
from referee_server.db import Revision, writing
from referee_server.http.context import db, site, viewer
from referee_server.http.downloads import download
from referee_server.services import contests, finals, grading, revisions
from referee_server.services.paging import slice_of
from referee_server.services.refusals import Refused
from referee_server.web.contests import LEADERBOARD_ROWS
from referee_server.web.forms import done
from referee_server.web.templating import page_number

blueprint = Blueprint("finals", __name__, url_prefix="/contests/<slug>/final")


def _revision(slug: str, number: int) -> Revision:
    for revision in viewer().revisions(viewer().contest(slug)):
        if revision.number == number:
            return revision
    raise Refused("There is no such revision of this final.", 404)


@blueprint.get("")
def final(slug: str) -> str:
    contest = viewer().contest(slug)
    made, asked = viewer().revisions(contest), request.args.get("revision", type=int)
    shown = _revision(slug, asked) if asked else next(iter(made), None)
    robin = contests.current(db(), contest, "final")
    is_playing = bool(robin and not robin.is_over)
    return render_template(
        "contests/final.html",
        contest=contest,
        revisions=made,
        shown=shown,
        robin=robin,
        page=slice_of(shown.content["rows"] if shown else [], page_number(), LEADERBOARD_ROWS),
        waits_for=finals.waits_for(db(), contest),
        is_playing=is_playing,
        is_settling=bool(robin and not revisions.is_concluded(db(), robin)),
        matches=finals.progress(db(), robin) if robin and is_playing else {},
    )


@blueprint.post("/rerun")
def rerun(slug: str) -> ResponseReturnValue:
    user, contest = viewer().organiser(), viewer().contest(slug)
    with writing(db()):
        finals.rerun(db(), user, contest)
    return done("The final is being played again, on fresh deals.", ".final", slug=slug)


@blueprint.post("/<int:number>/publish")
def publish(slug: str, number: int) -> ResponseReturnValue:
    user, revision = viewer().organiser(), _revision(slug, number)
    with writing(db()):
        revisions.publish(db(), user, revision)
    return done(f"Revision {number} is published.", ".final", slug=slug)


@blueprint.get("/<int:number>/grades.csv")
def grades(slug: str, number: int) -> Response:
    viewer().organiser()
    sheet = as_csv(grading.grade_sheet(db(), site().cache, _revision(slug, number)))
    return download(io.BytesIO(sheet), f"{slug}-grades-{number}.csv", "text/csv")


@blueprint.get("/<int:number>/submissions.zip")
def submissions(slug: str, number: int) -> Response:
    viewer().organiser()
    revision = _revision(slug, number)
    archive = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    grading.write_submissions(db(), revision, archive)
    return download(archive, f"{slug}-submissions-{number}.zip", "application/zip")
