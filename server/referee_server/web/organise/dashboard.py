from collections import Counter

from flask import render_template, request

from referee_server.http.context import access, db
from referee_server.services.paging import slice_of
from referee_server.services.stages.dashboard import Stand, dashboard, last_uploads
from referee_server.web.organise.guard import for_staff
from referee_server.web.templating import page_number

blueprint = for_staff("dashboard")
STUDENTS_A_PAGE = 100


@blueprint.get("/contests/<slug>/dashboard")
def page(slug: str) -> str:
    contest = access().contest(slug)
    found = dashboard(db(), contest)
    if sought := request.args.get("find"):
        found = [row for row in found if row.student.is_found_by(sought, row.entrant)]
    chosen = [each for each in Stand if each in request.args.getlist("show")]
    rows = [row for row in found if row.stand in chosen or not chosen]
    shown = slice_of(rows, page_number(), STUDENTS_A_PAGE)
    return render_template(
        "organise/dashboard.html",
        contest=contest,
        stands=list(Stand),
        counts=Counter(row.stand for row in found),
        chosen=chosen,
        addresses=list(dict.fromkeys(row.student.email for row in rows if row.student.email)),
        without_address=sum(not row.student.email for row in rows),
        has_points=any(row.points is not None for row in rows),
        page=shown,
        last_uploads=last_uploads(db(), contest, shown.items),
    )
