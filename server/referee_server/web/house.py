"""What organisers do to bots: add house bots, pin one, and disqualify."""

import math

from flask import request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from referee.match.bots import sample_bots
from referee_server.db import Bot, writing
from referee_server.http.context import db, site, viewer, wake
from referee_server.services import bots, uploads
from referee_server.services.refusals import Refused, one_line
from referee_server.web.forms import done
from referee_server.web.guard import for_organisers
from referee_server.web.uploads import UploadForm

blueprint = for_organisers("house")


@blueprint.route("/contests/<slug>/house", methods=["GET", "POST"])
def upload(slug: str) -> ResponseReturnValue:
    contest, form = viewer().contest(slug), UploadForm()
    house = select(Bot).filter_by(contest_id=contest.id, entrant_id=None).order_by(Bot.id)
    return form.receive(contest, as_house=True) or form.page(
        "organise/house.html",
        contest=contest,
        house=db().scalars(house).all(),
        samples=sample_bots(),
    )


@blueprint.post("/contests/<slug>/house/sample")
def add_sample(slug: str) -> ResponseReturnValue:
    contest, name = viewer().contest(slug), request.form.get("sample", "")
    with writing(db()):
        uploads.add_sample(db(), site().cache, viewer().organiser(), contest, name)
    wake()
    return done(f"{name} is a house bot.", ".upload", slug=slug)


@blueprint.post("/bots/<int:number>/role")
def set_role(number: int) -> ResponseReturnValue:
    bot, elo = viewer().bot(number), None
    if request.form.get("elo", "").strip():
        elo = request.form.get("elo", math.nan, float)
        if not abs(elo) <= 10_000:
            raise Refused("A pinned rating is a number from −10,000 to 10,000.")
    with writing(db()):
        bots.set_house_role(db(), viewer().organiser(), bot, elo, "slow" in request.form)
    return done("Saved.", ".upload", slug=bot.contest.slug)


@blueprint.post("/bots/<int:number>/disqualify")
def disqualify(number: int) -> ResponseReturnValue:
    bot, is_out = viewer().bot(number), request.form.get("out") == "yes"
    why = one_line(request.form.get("why"), 500, "A reason")
    with writing(db()):
        bots.set_disqualified(db(), viewer().organiser(), bot, is_out, why)
    message = (
        f"{bot.name} is disqualified, and its games leave the ratings."
        if is_out
        else f"{bot.name} is back."
    )
    return done(message, "bots.bot", number=number)
