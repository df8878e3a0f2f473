"""Archiving and deleting a contest. Unlike all else, these work on one that is archived."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from wtforms import StringField

from referee_server.db import Contest, User, writing
from referee_server.http.context import access, db
from referee_server.services.operations import retiring
from referee_server.web.forms import Form, done

blueprint = Blueprint("retiring", __name__, url_prefix="/contests/<slug>")


class DeletionForm(Form):
    slug = StringField("The contest's short name", render_kw={"autocomplete": "off"})


def _owned(slug: str) -> tuple[Contest, User]:
    access().logged_in()
    contest = access().contest(slug, even_if_archived=True)
    return contest, access().owner(contest)


@blueprint.post("/archive")
def archive(slug: str) -> ResponseReturnValue:
    contest, user = _owned(slug)
    is_archived = request.form.get("archived") == "yes"
    with writing(db()):
        retiring.set_archived(db(), user, contest, is_archived)
    said = "It is archived." if is_archived else "It is back. Play is paused until you resume it."
    return done(said, "settings.edit", slug=slug)


@blueprint.route("/delete", methods=["GET", "POST"])
def delete(slug: str) -> ResponseReturnValue:
    contest, user = _owned(slug)
    form = DeletionForm()
    if form.validate_on_submit():
        with form.attempt():
            title = contest.title
            with writing(db()):
                retiring.delete_contest(db(), user, contest, form.slug.data or "")
            return done(f"{title} is deleted.", "home.index")
    return form.page("organise/delete.html", contest=contest)
