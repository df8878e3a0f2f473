"""Creating a contest, changing it and pausing it."""

import re

from flask import render_template, request
from flask.typing import ResponseReturnValue

from referee_server.db import Contest, writing
from referee_server.http.context import access, db, site
from referee_server.services.contests import contests, packages
from referee_server.services.operations import contest_setup
from referee_server.services.operations.copying import PRESETS, copy_contest
from referee_server.services.refusals import Refused
from referee_server.web.forms import done
from referee_server.web.organise.contest_form import ContestForm
from referee_server.web.organise.guard import for_any_staff
from referee_server.web.organise.option_fields import OptionFields

blueprint = for_any_staff("settings")


@blueprint.route("/organise/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    user = access().founder()
    original = _original()
    preset = None if original else request.args.get("preset", "class")
    if original:
        values = ContestForm.values_of(original) | {"opens_at": None, "deadline": None}
    elif preset in PRESETS:
        values = dict(PRESETS[preset].columns)
    else:
        raise Refused(f"The presets are {' and '.join(PRESETS)}.", 404)
    form = ContestForm(data=values if request.method == "GET" else None)
    form.offer_games(original.rules if original else None)
    if form.is_to_be_saved():
        with form.attempt():
            columns = form.columns()
            from_title = "-".join(re.findall("[a-z0-9]+", columns["title"].lower()))[:40]
            slug = (form.slug.data or "").strip().lower() or from_title
            with writing(db()):
                if original:
                    contest = copy_contest(db(), site().cache, user, slug, original, columns)
                else:
                    contest = contest_setup.found_contest(db(), site().cache, user, slug, columns)
            said = "The contest is made. Now bring in its entrants."
            if contest.rubric and contest.rubric.milestones:
                said += " Its rubric's milestones need new dates, too."
            return done(said, "entrants.entrants_page", slug=slug)
    return form.page(
        "organise/contest.html",
        contest=None,
        presets=PRESETS,
        preset=preset,
        originals=[each for each in reversed(access().contests()) if access().is_staff(each)],
        original=original,
    )


def _original() -> Contest | None:
    """The contest that is to be copied."""
    if not (slug := request.args.get("copy")):
        return None
    original = access().contest(slug, even_if_archived=True)
    access().staff(original)
    return original


@blueprint.get("/organise/options")
def options() -> str:
    """The part of the form that changes with the game."""
    fields = OptionFields(request.args.get("game", "")[:200], {})
    return render_template("organise/options.html", options=fields)


@blueprint.route("/contests/<slug>/settings", methods=["GET", "POST"])
def edit(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    user = access().owner(contest)
    form = ContestForm(data=ContestForm.values_of(contest) if request.method == "GET" else None)
    form.offer_games(contest.rules)
    if form.is_to_be_saved():
        with form.attempt():
            columns = form.columns(contest)
            is_new_ladder = columns["rules"] != contest.rules
            with writing(db()):
                shut_out = contest_setup.change_contest(db(), site().cache, user, contest, columns)
                form.require_confirmed(shut_out)
            said = "Saved. These rules have a ladder of their own." if is_new_ladder else "Saved."
            return done(said, ".edit", slug=slug)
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
