"""A contest's house bots: adding them, and pinning one."""

import math

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from referee.match.bots import sample_bots
from referee_server.db import Bot, writing
from referee_server.http.context import access, db, site, wake
from referee_server.services.entries import bots, uploads
from referee_server.services.entries.house import unfit_samples, why_unfit
from referee_server.services.refusals import Refused
from referee_server.web.forms import done
from referee_server.web.organise.guard import for_owners
from referee_server.web.uploads import UploadForm

blueprint = for_owners("house")


@blueprint.route("/contests/<slug>/house", methods=["GET", "POST"])
def upload(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = UploadForm()
    house = select(Bot).filter_by(contest_id=contest.id, entrant_id=None).order_by(Bot.id)
    return form.receive(contest, as_house=True) or form.page(
        "organise/house.html",
        contest=contest,
        house=db().scalars(house).all(),
        samples=[name for name in sample_bots() if not why_unfit(contest.rules, name)],
        unfit=unfit_samples(db(), contest),
    )


@blueprint.post("/contests/<slug>/house/sample")
def add_sample(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    name = request.form.get("sample", "")
    with writing(db()):
        uploads.add_sample(db(), site().cache, access().logged_in(), contest, name)
    wake()
    return done(f"{name} is a house bot.", ".upload", slug=slug)


@blueprint.post("/bots/<int:number>/role")
def set_role(number: int) -> ResponseReturnValue:
    bot = access().bot(number)
    elo = None
    if request.form.get("elo", "").strip():
        elo = request.form.get("elo", math.nan, float)
        if not abs(elo) <= 10_000:
            raise Refused("A pinned rating is a number from −10,000 to 10,000.")
    with writing(db()):
        bots.set_house_role(db(), access().logged_in(), bot, elo, "slow" in request.form)
    return done("Saved.", ".upload", slug=bot.contest.slug)
