from flask import request
from flask.typing import ResponseReturnValue

from referee_server.db import writing
from referee_server.http.context import access, db
from referee_server.services.entries import disqualification
from referee_server.web.forms import done
from referee_server.web.organise.guard import for_staff

blueprint = for_staff("disqualifying")


@blueprint.post("/bots/<int:number>/disqualify")
def disqualify(number: int) -> ResponseReturnValue:
    bot = access().bot(number)
    user = access().require_inside(bot)
    with writing(db()):
        if request.form.get("out") == "yes":
            disqualification.disqualify(db(), user, bot, request.form.get("why"))
            outcome = "disqualified, and their games leave the ratings"
        else:
            disqualification.reinstate(db(), user, bot)
            outcome = "reinstated"
    return done(
        f"{bot.owner if bot.entrant else bot.name} is {outcome}.", "bots.bot", number=number
    )
