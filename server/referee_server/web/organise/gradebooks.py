"""The grades, as files for Canvas, Moodle and Brightspace."""

import codecs
import io

from flask import Response, render_template, request

from referee.tournament.sheets import as_csv
from referee_server.http.context import access, db, revision_of
from referee_server.http.downloads import download
from referee_server.services.refusals import Refused, one_line
from referee_server.services.stages import final, marks
from referee_server.services.stages.gradebooks import GRADEBOOKS
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("gradebooks", "/contests/<slug>/final/<int:number>/gradebook")


@blueprint.get("")
def choose(slug: str, number: int) -> str:
    revision = revision_of(slug, number)
    return render_template(
        "organise/gradebooks.html",
        contest=revision.contest,
        revision=revision,
        is_latest=revision is access().revisions(revision.contest)[0],
        is_settled=final.is_up_to_date(db(), revision.contest),
        most_points=marks.most_points(revision.contest),
        marks=marks.marks_in(db(), revision),
        gradebooks=GRADEBOOKS,
    )


@blueprint.get("/<system>.csv")
def file(slug: str, number: int, system: str) -> Response:
    revision = revision_of(slug, number)
    if system not in GRADEBOOKS:
        raise Refused(f"There are files for {', '.join(GRADEBOOKS)}.", 404)
    if (most_points := marks.most_points(revision.contest)) is None:
        raise Refused("This contest has no rubric, so it has no points.", 409)
    item = one_line(request.args.get("item"), 100, "The name") or revision.contest.title
    rows = GRADEBOOKS[system].file(marks.marks_in(db(), revision), item, most_points)
    content = as_csv(rows).removeprefix(codecs.BOM_UTF8)  # it is for a program, not for Excel
    return download(io.BytesIO(content), f"{slug}-{system}-{number}.csv", "text/csv")
