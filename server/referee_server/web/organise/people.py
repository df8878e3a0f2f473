"""The site's users, as organisers see them."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from referee_server.db import User, writing
from referee_server.http.context import access, db
from referee_server.services.accounts import accounts
from referee_server.services.entries import invitations
from referee_server.services.paging import page_of
from referee_server.services.refusals import Refused
from referee_server.web.forms import done
from referee_server.web.organise.guard import for_organisers
from referee_server.web.templating import page_number

blueprint = for_organisers("people", "/organise")


def _user(number: int) -> User:
    if not (user := db().get(User, number)):
        raise Refused("There is no such user.", 404)
    return user


@blueprint.get("/people")
def people() -> str:
    page = page_of(db(), select(User).order_by(User.key), page_number(), 100)
    return render_template("organise/people.html", page=page)


@blueprint.post("/people/<int:number>/reset")
def reset_password(number: int) -> str:
    with writing(db()):
        link = invitations.reset_link(db(), access().organiser(), _user(number))
    return render_template("organise/reset.html", link=link)


@blueprint.post("/people/<int:number>/role")
def set_role(number: int) -> ResponseReturnValue:
    with writing(db()):
        accounts.set_organiser(
            db(), access().organiser(), _user(number), request.form.get("organiser") == "yes"
        )
    return done("Saved.", ".people")
