from collections import Counter

from flask import render_template, request

from referee_server.http.context import access, db
from referee_server.services.refusals import folded
from referee_server.services.stages.dashboard import DashboardRow, Stand, dashboard
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("dashboard")


def _words_of(row: DashboardRow) -> str:
    student = row.student
    section = student.identifiers.get("section", "")
    return folded(
        f"{student.name} {student.user} {student.email} {student.id} {row.entrant.name} {section}"
    )


@blueprint.get("/contests/<slug>/dashboard")
def page(slug: str) -> str:
    contest = access().contest(slug)
    sought = folded(request.args.get("find", ""))
    found = [row for row in dashboard(db(), contest) if sought in _words_of(row)]
    chosen = [each for each in Stand if each in request.args.getlist("show")]
    rows = [row for row in found if row.stand in chosen or not chosen]
    return render_template(
        "organise/dashboard.html",
        contest=contest,
        stands=list(Stand),
        counts=Counter(row.stand for row in found),
        chosen=chosen,
        addresses=list(dict.fromkeys(row.student.email for row in rows if row.student.email)),
        without_address=sum(not row.student.email for row in rows),
        rows=rows,
    )
