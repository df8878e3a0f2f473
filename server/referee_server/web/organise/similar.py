"""The report on similar code, and the zip of submissions."""

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue

from referee.similar.pairs import CAUTION
from referee_server.http.context import access, db, site
from referee_server.http.downloads import download_submissions
from referee_server.services.code import similar
from referee_server.services.paging import slice_of
from referee_server.web.forms import done
from referee_server.web.organise.guard import for_staff
from referee_server.web.templating import page_number

blueprint = for_staff("similar", "/contests/<slug>")


@blueprint.get("/similar")
def report(slug: str) -> str:
    contest = access().contest(slug)
    earlier = similar.chosen_contests(access(), contest, request.args.getlist("earlier"))
    found = site().similarity.report(db(), contest, earlier)
    return render_template(
        "code/similar.html",
        contest=contest,
        others=similar.other_contests(access(), contest),
        earlier=[each.slug for each in earlier],
        report=found,
        page=slice_of(found.pairs, page_number(), 50),
        caution=CAUTION,
    )


@blueprint.get("/similar/<int:a>/<int:b>")
def pair(slug: str, a: int, b: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    earlier = similar.chosen_contests(access(), contest, request.args.getlist("earlier"))
    slugs = [each.slug for each in earlier]
    found = site().similarity.report(db(), contest, earlier)
    if not (alike := similar.pair_in(found, a, b)):
        why = "is no longer in the list" if found.is_up_to_date else "is being compared again"
        return done(f"That pair {why}.", ".report", slug=slug, earlier=slugs)
    return render_template(
        "code/pair.html",
        contest=contest,
        earlier=slugs,
        report=found,
        pair=alike,
        passages=similar.passages(db(), site().cache, found, alike),
        caution=CAUTION,
    )


@blueprint.get("/submissions.zip")
def submissions(slug: str) -> Response:
    return download_submissions(access().contest(slug))
