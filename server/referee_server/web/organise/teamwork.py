"""The report on bots that may be playing for a friend."""

from flask import render_template, request

from referee.tournament.teamwork import words
from referee_server.db import StageKind
from referee_server.http.context import access, db
from referee_server.services.contests import contests
from referee_server.services.stages import teamwork
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("teamwork")


@blueprint.get("/contests/<slug>/teamwork")
def report(slug: str) -> str:
    contest = access().contest(slug)
    found = teamwork.report_on(db(), contest, request.args.get("stage", type=StageKind))
    return render_template(
        "organise/teamwork.html",
        contest=contest,
        found=found,
        has_final=bool(contests.current(db(), contest, StageKind.FINAL)),
        summary=words.summary(found.report),
        caution=words.CAUTION,
    )
