"""The front page for staff, with its invitations, and the organisers' log."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from wtforms import IntegerField, SelectField
from wtforms.validators import InputRequired, NumberRange, Optional

from referee_server.db import Act, Contest, Invitation, InvitationKind, writing
from referee_server.http.context import access, db
from referee_server.services.entries import invitations
from referee_server.services.paging import page_of
from referee_server.services.refusals import Refused
from referee_server.services.site_settings import is_sign_up_open, set_sign_up
from referee_server.web.forms import Form, choices, done
from referee_server.web.organise.guard import for_any_staff
from referee_server.web.templating import page_number

blueprint = for_any_staff("organise", "/organise")


class InvitationForm(Form):
    contest = SelectField("Joins")
    uses = IntegerField(
        "People", [Optional(), NumberRange(1, 100_000)], description="Empty for any number."
    )
    days = IntegerField("Days", [InputRequired(), NumberRange(1, 366)], default=14)


@blueprint.route("", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    contests = list(filter(access().is_staff, access().contests()))
    form = InvitationForm()
    form.contest.choices = choices(
        ({"": "the site only"} if access().is_organiser else {})
        | {each.slug: each.title for each in contests if not each.is_archived}
    )
    if form.validate_on_submit():
        contest = access().contest(form.contest.data) if form.contest.data else None
        with writing(db()):
            invitations.invite(
                db(), access().logged_in(), contest, form.uses.data, form.days.data or 1
            )
        return done(
            "Here is the link. Send it to those who may join.", ".index", _anchor="invitations"
        )
    links = db().scalars(
        select(Invitation).filter_by(kind=InvitationKind.JOIN).order_by(Invitation.id.desc())
    )
    theirs = (link for link in links if access().is_organiser or link.contest_id in access().roles)
    return form.page(
        "organise/index.html",
        contests={each.id: each for each in contests},
        links=list(filter(invitations.is_usable, theirs)),
        is_sign_up_open=is_sign_up_open(db()),
    )


@blueprint.post("/invitations/<int:number>/withdraw")
def withdraw_invitation(number: int) -> ResponseReturnValue:
    with writing(db()):
        invitation = db().get(Invitation, number)
        if not (invitation and (access().is_organiser or invitation.contest_id in access().roles)):
            raise Refused("There is no such invitation.", 404)
        contest = db().get(Contest, invitation.contest_id) if invitation.contest_id else None
        if contest:
            access().contest(contest.slug)  # which refuses to change an archived one
        invitations.withdraw(db(), access().logged_in(), invitation)
    if contest and invitation.kind == InvitationKind.ROSTER:
        return done("That link no longer works.", "entrants.entrants_page", slug=contest.slug)
    return done("That link no longer works.", ".index")


@blueprint.post("/sign-up")
def sign_up() -> ResponseReturnValue:
    is_open = request.form.get("open") == "yes"
    with writing(db()):
        set_sign_up(db(), access().organiser(), is_open)
    return done("Anyone may now sign up." if is_open else "Sign-up is closed.", ".index")


@blueprint.get("/log")
def log() -> str:
    access().organiser()
    return render_template(
        "organise/log.html",
        page=page_of(db(), select(Act).order_by(Act.id.desc()), page_number(), 100),
    )
