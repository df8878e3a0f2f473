"""Posting an announcement, and removing one."""

from flask.typing import ResponseReturnValue
from wtforms import TextAreaField

from referee_server.db import writing
from referee_server.http.context import access, db
from referee_server.services.contests import announcements
from referee_server.web.forms import Form, done
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("announcing", "/contests/<slug>/announcements")


class AnnouncementForm(Form):
    text = TextAreaField(
        "Announcement",
        description="In Markdown. It is shown at the top of the contest's front page.",
        render_kw={"rows": 6, "required": True},
    )


@blueprint.route("", methods=["GET", "POST"])
def post(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = AnnouncementForm()
    if form.validate_on_submit():
        with form.attempt():
            with writing(db()):
                announcements.post(db(), access().staff(contest), contest, form.text.data or "")
            return done("It is posted.", "contests.contest", slug=slug)
    return form.page("organise/announce.html", contest=contest)


@blueprint.post("/<int:number>/remove")
def remove(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    with writing(db()):
        announcements.remove(db(), access().staff(contest), contest, number)
    return done("The announcement is removed.", "contests.contest", slug=slug)
