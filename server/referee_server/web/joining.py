"""Following a secret link, or signing up."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue
from wtforms import StringField
from wtforms.validators import InputRequired

from referee_server.db import Contest, InvitationKind, writing
from referee_server.http.context import access, db
from referee_server.http.safety import limit_sign_ups
from referee_server.services.accounts import accounts
from referee_server.services.entries import invitations
from referee_server.services.refusals import Refused
from referee_server.services.site_settings import is_sign_up_open
from referee_server.web.accounts import new_password_field, start_session
from referee_server.web.forms import Form, done

blueprint = Blueprint("joining", __name__)
JOINS = (InvitationKind.ORGANISER, InvitationKind.JOIN, InvitationKind.ROSTER)


def user_name_field() -> StringField:
    return StringField(
        "User name",
        [InputRequired()],
        description="Everyone sees it on the leaderboard.",
        render_kw={"autocomplete": "username", "autocapitalize": "off"},
    )


class JoinForm(Form):
    name = user_name_field()
    password = new_password_field()


class ResetForm(Form):
    password = new_password_field("New password")


@blueprint.route("/join/<secret>", methods=["GET", "POST"])
@blueprint.route("/sign-up", methods=["GET", "POST"], endpoint="sign_up")
@limit_sign_ups
def join(secret: str | None = None) -> ResponseReturnValue:
    if not (secret or is_sign_up_open(db())):
        raise Refused("Accounts here come from an invitation link. Ask an organiser for one.", 403)
    user = access().user
    if secret and (joined := invitations.contest_joined_by(db(), secret, user)):
        return redirect(url_for("contests.contest", slug=joined.slug), 303)
    invitation = invitations.find_usable(db(), secret, *JOINS) if secret else None
    contest = (
        db().get(Contest, invitation.contest_id) if invitation and invitation.contest_id else None
    )
    form = Form() if user else JoinForm()
    if form.validate_on_submit():
        with form.attempt():
            hashed = "" if user else accounts.hash_password(form.password.data)
            with writing(db()):
                joiner = user or accounts.add_user(db(), form.name.data, hashed)
                if secret:  # again, now that nobody else can be using it up
                    invitations.accept(db(), invitations.find_usable(db(), secret, *JOINS), joiner)
            start_session(joiner)
            if contest:
                return done(f"Welcome, {joiner.name}.", "contests.contest", slug=contest.slug)
            return done(f"Welcome, {joiner.name}.", "home.index")
    return form.page("accounts/join.html", invitation=invitation, contest=contest)


@blueprint.route("/reset/<secret>", methods=["GET", "POST"])
def reset(secret: str) -> ResponseReturnValue:
    user = invitations.find_usable(db(), secret, InvitationKind.RESET).user
    form = ResetForm()
    assert user
    if form.validate_on_submit():
        with form.attempt():
            hashed = accounts.hash_password(form.password.data or "")
            with writing(db()):
                invitations.find_usable(db(), secret, InvitationKind.RESET)
                accounts.require_not_suspended(user)
                accounts.reset_password(db(), user, hashed)
            start_session(user)
            return done("Your new password is set.", "home.index")
    return form.page("accounts/reset.html", user=user)
