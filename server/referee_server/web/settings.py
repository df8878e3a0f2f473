"""Creating a contest, changing it and pausing it."""

import re

from flask import request
from flask.typing import ResponseReturnValue

from referee_server.db import writing
from referee_server.http.context import db, site, viewer
from referee_server.services import contests, uploads
from referee_server.services.founding import HOUSE_BOTS
from referee_server.web.contest_form import ContestForm
from referee_server.web.forms import done
from referee_server.web.guard import for_organisers

blueprint = for_organisers("settings")


@blueprint.route("/organise/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    user, form = viewer().organiser(), ContestForm()
    if form.validate_on_submit():
        with form.attempt():
            columns = form.columns()
            from_title = "-".join(re.findall("[a-z0-9]+", columns["title"].lower()))[:40]
            slug = (form.slug.data or "").strip().lower() or from_title
            with writing(db()):
                contest = contests.add_contest(db(), user, slug, columns)
                for name in HOUSE_BOTS:
                    uploads.add_sample(db(), site().cache, None, contest, name)
            return done(
                "The contest is made. Now bring in its entrants.",
                "entrants.entrants_page",
                slug=slug,
            )
    return form.page("organise/contest.html", contest=None)


@blueprint.route("/contests/<slug>/settings", methods=["GET", "POST"])
def edit(slug: str) -> ResponseReturnValue:
    contest = viewer().contest(slug)
    form = ContestForm(data=ContestForm.values_of(contest) if request.method == "GET" else None)
    if form.validate_on_submit():
        with form.attempt():
            columns = form.columns()
            is_new_ladder = columns["rules"] != contest.rules
            with writing(db()):
                contests.change_contest(db(), viewer().organiser(), contest, columns)
            return done(
                "Saved." + " These rules have a ladder of their own." * is_new_ladder,
                ".edit",
                slug=slug,
            )
    return form.page("organise/contest.html", contest=contest)


@blueprint.post("/contests/<slug>/pause")
def pause(slug: str) -> ResponseReturnValue:
    contest, is_paused = viewer().contest(slug), request.form.get("paused") == "yes"
    with writing(db()):
        contests.set_paused(db(), viewer().organiser(), contest, is_paused)
    return done(
        "Play is paused. Uploads are still taken and checked." if is_paused else "Play goes on.",
        ".edit",
        slug=slug,
    )
