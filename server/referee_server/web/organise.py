"""The organisers' pages for the whole site."""

from apiflask import APIBlueprint
from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from wtforms import IntegerField, SelectField
from wtforms.validators import InputRequired, NumberRange, Optional

from referee_server.db import Act, Contest, Invitation, Match, User, writing
from referee_server.http.context import db, site, viewer, wake
from referee_server.services import accounts, health, invitations, queue
from referee_server.services.paging import page_of
from referee_server.services.refusals import Refused
from referee_server.services.site import is_sign_up_open, set_sign_up
from referee_server.web.forms import Form, choices, done
from referee_server.web.templating import page_number


def for_organisers(name: str, prefix: str | None = None) -> Blueprint:
    # APIFlask can only describe an app whose guarded blueprints are of its own kind.
    guarded = APIBlueprint(name, __name__, url_prefix=prefix, enable_openapi=False)

    @guarded.before_request
    def guard() -> None:
        viewer().organiser()

    return guarded


blueprint = for_organisers("organise", "/organise")


class InvitationForm(Form):
    contest = SelectField("Joins")
    uses = IntegerField(
        "People", [Optional(), NumberRange(1, 100_000)], description="Empty for any number."
    )
    days = IntegerField("Days", [InputRequired(), NumberRange(1, 366)], default=14)


@blueprint.route("", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    contests, form = viewer().contests(), InvitationForm()
    form.contest.choices = choices(
        {"": "the site only"} | {each.slug: each.title for each in contests}
    )
    if form.validate_on_submit():
        contest = viewer().contest(form.contest.data) if form.contest.data else None
        with writing(db()):
            invitations.invite(
                db(), viewer().organiser(), contest, form.uses.data, form.days.data or 1
            )
        return done(
            "Here is the link. Send it to those who may join.", ".index", _anchor="invitations"
        )
    links = db().scalars(select(Invitation).filter_by(kind="join").order_by(Invitation.id.desc()))
    return form.page(
        "organise/index.html",
        contests={each.id: each for each in contests},
        links=list(filter(invitations.is_usable, links)),
        is_sign_up_open=is_sign_up_open(db()),
    )


@blueprint.post("/invitations/<int:number>/withdraw")
def withdraw_invitation(number: int) -> ResponseReturnValue:
    with writing(db()):
        if not (invitation := db().get(Invitation, number)):
            raise Refused("There is no such invitation.", 404)
        invitations.withdraw(db(), viewer().organiser(), invitation)
    if invitation.kind == "roster":
        return done(
            "That link no longer works.",
            "entrants.entrants_page",
            slug=db().get_one(Contest, invitation.contest_id).slug,
        )
    return done("That link no longer works.", ".index")


@blueprint.post("/sign-up")
def sign_up() -> ResponseReturnValue:
    is_open = request.form.get("open") == "yes"
    with writing(db()):
        set_sign_up(db(), viewer().organiser(), is_open)
    return done("Anyone may now sign up." if is_open else "Sign-up is closed.", ".index")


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
        link = invitations.reset_link(db(), viewer().organiser(), _user(number))
    return render_template("organise/reset.html", link=link)


@blueprint.post("/people/<int:number>/role")
def set_role(number: int) -> ResponseReturnValue:
    with writing(db()):
        accounts.set_organiser(
            db(), viewer().organiser(), _user(number), request.form.get("organiser") == "yes"
        )
    return done("Saved.", ".people")


@blueprint.get("/status")
def status() -> str:
    troubled = select(Match).where(
        Match.state.in_(("waiting", "running", "set aside")), Match.error.is_not(None)
    )
    return render_template(
        "organise/status.html",
        health=health.health(db(), site().settings),
        page=page_of(db(), troubled.order_by(Match.id), page_number()),
        lease_seconds=site().settings.lease_seconds,
    )


@blueprint.post("/matches/retry")
def retry() -> ResponseReturnValue:
    """The match in the form, or all that are set aside."""
    aside, only = select(Match).filter_by(state="set aside"), request.form.get("match")
    with writing(db()):
        matches = [match for match in db().scalars(aside).all() if only in (None, str(match.id))]
        for match in matches:
            queue.retry(db(), viewer().organiser(), match)
    wake()
    return done(f"Back in the queue: {len(matches)}.", ".status")


@blueprint.get("/log")
def log() -> str:
    return render_template(
        "organise/log.html",
        page=page_of(db(), select(Act).order_by(Act.id.desc()), page_number(), 100),
    )
