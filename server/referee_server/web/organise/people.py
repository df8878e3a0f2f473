"""The site's users, as organisers see them."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from wtforms import StringField

from referee_server.db import Contest, User, writing
from referee_server.http.context import access, db, site
from referee_server.services.accounts import accounts
from referee_server.services.entries import invitations
from referee_server.services.operations.erasing import erasure
from referee_server.services.operations.erasing.belongings import belongings_of
from referee_server.services.paging import page_of
from referee_server.services.refusals import Refused
from referee_server.web.forms import Form, done
from referee_server.web.organise.guard import for_organisers
from referee_server.web.templating import page_number

blueprint = for_organisers("people", "/organise")


class ErasureForm(Form):
    name = StringField("Their user name", render_kw={"autocomplete": "off"})


def _user(number: int) -> User:
    if not (user := db().get(User, number)) or user.is_erased:
        raise Refused("There is no such user.", 404)
    return user


@blueprint.get("/people")
def people() -> str:
    page = page_of(
        db(), select(User).filter_by(is_erased=False).order_by(User.key), page_number(), 100
    )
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


@blueprint.post("/people/<int:number>/suspension")
def set_suspended(number: int) -> ResponseReturnValue:
    is_suspended = request.form.get("suspended") == "yes"
    with writing(db()):
        accounts.set_suspended(db(), access().organiser(), user := _user(number), is_suspended)
    news = "is suspended. Their bots play on." if is_suspended else "can log in again."
    return done(f"{user.name} {news}", ".people")


@blueprint.route("/people/<int:number>/erase", methods=["GET", "POST"])
def erase(number: int) -> ResponseReturnValue:
    user = _user(number)
    form = ErasureForm()
    if form.validate_on_submit():
        with form.attempt():
            erasure.erase(db(), site().cache, access().organiser(), user, form.name.data or "")
            return done("Their data is erased. Earlier backups still hold it.", ".people")
    titles = dict(db().execute(select(Contest.id, Contest.title)).all())
    theirs = belongings_of(db(), user)
    return form.page("organise/erase.html", user=user, theirs=theirs, titles=titles)
