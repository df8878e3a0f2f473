"""Logging in and out, and a user's own page."""

import re

from flask import Blueprint, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_user, logout_user
from wtforms import PasswordField, StringField
from wtforms.validators import InputRequired

from referee_server.db import User, writing
from referee_server.http import provider
from referee_server.http.context import access, db
from referee_server.http.safety import limit_logins
from referee_server.services.accounts import accounts, campus
from referee_server.services.refusals import Refused, one_line
from referee_server.services.site_settings import is_sign_up_open
from referee_server.web.forms import Form, done

blueprint = Blueprint("accounts", __name__)
NEWCOMER = "campus_newcomer"
"""The session's key for a campus login that has no account yet."""


def new_password_field(label: str = "Password") -> PasswordField:
    about = f"{accounts.SHORTEST_PASSWORD} characters or more."
    return PasswordField(
        label, [InputRequired()], description=about, render_kw={"autocomplete": "new-password"}
    )


class LoginForm(Form):
    name = StringField(
        "User name",
        [InputRequired()],
        render_kw={"autocomplete": "username", "autocapitalize": "off"},
    )
    password = PasswordField(
        "Password", [InputRequired()], render_kw={"autocomplete": "current-password"}
    )


class DetailsForm(Form):
    real_name = StringField("Real name")
    email = StringField(
        "E-mail address",
        description="Only you, the organisers and the staff of contests that you join or upload to"
        " see these.",
    )


class PasswordForm(Form):
    current = PasswordField(
        "Current password", [InputRequired()], render_kw={"autocomplete": "current-password"}
    )
    password = new_password_field("New password")


class TokenForm(Form):
    label = StringField("Label", description="Where you will use it, such as “laptop”.")


def start_session(user: User) -> None:
    accounts.require_not_suspended(user)
    session.clear()
    login_user(user)


def way_back() -> str | None:
    """The page to go to after a login, if it is one of ours that stays on this site."""
    back = request.args.get("next", "")
    is_ours = re.fullmatch(r"/(\w[\w/.?=&%+,:@~*-]{0,500})?", back, re.ASCII)
    return back if is_ours and back.partition("?")[0] != url_for("campus.begin") else None


def login_page(form: LoginForm, back: str | None) -> ResponseReturnValue:
    return form.page("accounts/login.html", back=back, is_sign_up_open=is_sign_up_open(db()))


@blueprint.route("/login", methods=["GET", "POST"])
@limit_logins
def login() -> ResponseReturnValue:
    form, back = LoginForm(), way_back()
    if form.validate_on_submit():
        with form.attempt():
            user = accounts.check_password(db(), form.name.data or "", form.password.data or "")
            if not user:
                raise Refused("Wrong name or password.", 401)
            newcomer = session.get(NEWCOMER)
            start_session(user)
            if newcomer and back == url_for("campus.finish"):
                session[NEWCOMER] = newcomer
            return redirect(back or url_for("home.index"), 303)
    return login_page(form, back)


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    logout_user()
    session.clear()
    return redirect(url_for("home.index"), 303)


def _account_page(sent: Form | None = None, secret: str | None = None) -> ResponseReturnValue:
    user = access().logged_in()
    forms = [
        sent if isinstance(sent, kind) else kind(None, obj=user)
        for kind in (DetailsForm, PasswordForm, TokenForm)
    ]
    return (sent or forms[0]).page(
        "accounts/account.html",
        identity=campus.identity_of(db(), user, provider.issuer()),
        forms=forms,
        tokens=accounts.tokens_of(db(), user),
        secret=secret,
    )


@blueprint.route("/account", methods=["GET", "POST"])
def account() -> ResponseReturnValue:
    user = access().logged_in()
    form = DetailsForm()
    if not form.validate_on_submit():
        return _account_page()
    with form.attempt():
        with writing(db()):
            user.real_name = one_line(form.real_name.data, 100, "A name", "real_name")
            user.email = one_line(form.email.data, 254, "An address", "email")
        return done("Saved.", ".account")
    return _account_page(form)


@blueprint.post("/account/password")
def change_password() -> ResponseReturnValue:
    user = access().logged_in()
    form = PasswordForm()
    if form.validate_on_submit():
        with form.attempt():
            if not accounts.check_password(db(), user.name, form.current.data or ""):
                raise Refused("That is not your current password.", 403, "current")
            hashed = accounts.hash_password(form.password.data or "")
            with writing(db()):
                accounts.set_password(db(), user, hashed)
            start_session(user)
            return done(
                "Your password is changed. Your other sessions and your tokens have ended.",
                ".account",
            )
    return _account_page(form)


@blueprint.post("/account/tokens")
def make_token() -> ResponseReturnValue:
    user = access().logged_in()
    form = TokenForm()
    secret = None
    if form.validate_on_submit():
        with form.attempt(), writing(db()):
            _, secret = accounts.add_token(db(), user, form.label.data)
    return _account_page(form, secret)


@blueprint.post("/account/tokens/<int:number>/revoke")
def revoke_token(number: int) -> ResponseReturnValue:
    user = access().logged_in()
    with writing(db()):
        accounts.revoke_token(db(), user, number)
    return done("The token is revoked.", ".account")
