"""Creating a contest, changing it and pausing it."""

import re
from functools import partial

from flask import request
from flask.typing import ResponseReturnValue

from referee_server.db import writing
from referee_server.http.context import access, db, site
from referee_server.services.contests import contests, packages
from referee_server.services.entries import deadlines
from referee_server.services.operations import founding
from referee_server.web.forms import done
from referee_server.web.organise.contest_form import ContestForm
from referee_server.web.organise.guard import for_any_staff

blueprint = for_any_staff("settings")


@blueprint.route("/organise/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    user = access().founder()
    form = ContestForm()
    form.offer_games()
    if form.validate_on_submit():
        with form.attempt():
            columns = form.columns()
            from_title = "-".join(re.findall("[a-z0-9]+", columns["title"].lower()))[:40]
            slug = (form.slug.data or "").strip().lower() or from_title
            with writing(db()):
                founding.found_contest(db(), site().cache, user, slug, columns)
            return done(
                "The contest is made. Now bring in its entrants.",
                "entrants.entrants_page",
                slug=slug,
            )
    return form.page("organise/contest.html", contest=None)


@blueprint.route("/contests/<slug>/settings", methods=["GET", "POST"])
def edit(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    user = access().owner(contest)
    form = ContestForm(data=ContestForm.values_of(contest) if request.method == "GET" else None)
    form.offer_games(contest)
    if form.validate_on_submit():
        with form.attempt():
            columns = form.columns(contest)
            is_new_ladder = columns["rules"] != contest.rules
            with writing(db()):
                change = partial(
                    founding.change_contest, db(), site().cache, user, contest, columns
                )
                form.require_confirmed(deadlines.move(db(), contest, change))
            return done(
                "Saved." + " These rules have a ladder of their own." * is_new_ladder,
                ".edit",
                slug=slug,
            )
    return form.page(
        "organise/contest.html", contest=contest, keeping=packages.on_earlier_lists(db(), contest)
    )


@blueprint.post("/contests/<slug>/pause")
def pause(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    is_paused = request.form.get("paused") == "yes"
    with writing(db()):
        contests.set_paused(db(), access().owner(contest), contest, is_paused)
    return done(
        "Play is paused. Uploads are still taken and checked." if is_paused else "Play goes on.",
        ".edit",
        slug=slug,
    )
