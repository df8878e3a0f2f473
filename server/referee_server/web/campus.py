"""Logging in through the campus.

It begins with a link, not a form: the content security policy lets no form lead to another host.
"""

import re
import time

from flask import Blueprint, flash, redirect, session, url_for
from flask.typing import ResponseReturnValue

from referee_server.db import Contest, Invitation, User, writing
from referee_server.http import provider
from referee_server.http.context import access, db
from referee_server.http.safety import limit_sign_ups
from referee_server.services.accounts import accounts, campus
from referee_server.services.accounts.campus import CampusPerson
from referee_server.services.entries import campus_roster, invitations
from referee_server.services.refusals import Refused
from referee_server.services.site_settings import is_sign_up_open
from referee_server.web.accounts import NEWCOMER, LoginForm, login_page, start_session, way_back
from referee_server.web.forms import Form, done
from referee_server.web.joining import JOINS, user_name_field

blueprint = Blueprint("campus", __name__)
_BACK = "campus_back"
_SECONDS_TO_FINISH = 15 * 60


class NameForm(Form):
    name = user_name_field()


def _refused(refusal: Refused, back: str | None) -> ResponseReturnValue:
    if access().user or refusal.status == 404:
        raise refusal
    form = LoginForm(None)
    with form.attempt():
        raise refusal
    return login_page(form, back)


@blueprint.get("/login/campus")
def begin() -> ResponseReturnValue:
    session[_BACK] = back = way_back()
    try:
        return provider.send_to_provider()
    except Refused as refusal:
        return _refused(refusal, back)


def _person_returned() -> CampusPerson:
    answer = provider.read_answer()
    person = answer.person
    if answer.is_id_a_number:
        person = person._replace(campus_id=campus_roster.with_its_zeros(db(), person.campus_id))
    if not campus_roster.rows_for(db(), person):
        provider.log_no_match(answer)
    return person


@blueprint.get("/login/campus/callback")
def callback() -> ResponseReturnValue:
    back = session.get(_BACK)
    session.pop(NEWCOMER, None)
    try:
        person = _person_returned()
        with writing(db()):
            if user := campus.user_of(db(), person):
                accounts.require_not_suspended(user)
                identity = campus.link(db(), access().user or user, person)
                joined = campus_roster.take_rows(db(), identity)
        if user:
            return _let_in(user, joined, back)
        if not access().user:
            _require_welcome(person, back)
    except Refused as refusal:
        return _refused(refusal, back)
    session[NEWCOMER] = {"person": list(person), "back": back, "at": time.time()}
    return redirect(url_for(".finish"), 303)


def _invitation_in(back: str | None) -> Invitation | None:
    """The link by which they came, if any."""
    found = re.fullmatch(r"/join/([\w-]+)", back or "")
    return invitations.find_usable(db(), found[1], *JOINS) if found else None


def _require_welcome(person: CampusPerson, back: str | None) -> None:
    """Refuses someone who may not have a new account."""
    rows = campus_roster.rows_for(db(), person)
    if campus_roster.free_among(rows):
        return
    if any(row.user_id for row in rows):
        raise Refused(
            "An account has taken your place on the roster already. If it is yours, log in with"
            " its password, and link your campus login under Account. If not, tell your teacher.",
            409,
        )
    if link := _invitation_in(back):
        campus_roster.require_no_contradiction(link, person)
    if link or is_sign_up_open(db()):
        return
    if rows:
        raise Refused("Two rows of the roster name you. Ask your teacher to remove one.", 409)
    raise Refused(
        f"{_why_unlisted(person)} If you have a password here, log in with it, and link your"
        " campus login under Account.",
        403,
    )


def _why_unlisted(person: CampusPerson) -> str:
    known_by = campus_roster.known_by(person)
    searched = f"No roster here has {known_by}. " if known_by else ""
    if person.has_unverified_email:
        return (
            f"{searched}The campus has not verified your e-mail address, so it can't be used to"
            " find you. Verify it there and try again, or ask your teacher for an invitation link."
        )
    if searched:
        return f"{searched}Ask your teacher to add you, or for an invitation link."
    return (
        "The campus gave no address or id for you, so no roster can be searched."
        " Tell your teacher, and ask for an invitation link."
    )


@blueprint.route("/login/campus/account", methods=["GET", "POST"])
@limit_sign_ups
def finish() -> ResponseReturnValue:
    """A first login makes an account, or is linked to the one that is logged in."""
    newcomer = session.get(NEWCOMER)
    if not newcomer or time.time() > newcomer["at"] + _SECONDS_TO_FINISH:
        return _refused(Refused("That login has run out. Try again.", 400), None)
    person, back, user = CampusPerson(*newcomer["person"]), newcomer["back"], access().user
    form = Form() if user else NameForm()
    if form.validate_on_submit():
        with form.attempt():
            with writing(db()):
                if not user:
                    _require_welcome(person, back)
                joiner = user or accounts.add_user(db(), form.name.data, password_hash="")
                is_listed = bool(campus_roster.free_among(campus_roster.rows_for(db(), person)))
                link = None if user or is_listed else _invitation_in(back)
                joined = campus_roster.take_rows(db(), campus.link(db(), joiner, person))
                if link:  # used up now, or it could make any number of accounts
                    invitations.accept(db(), link, joiner)
                    joined = [db().get_one(Contest, link.contest_id)] if link.contest_id else []
            greeting = "Your campus login is linked." if user else f"Welcome, {joiner.name}."
            return _let_in(joiner, joined, None if link else back, greeting)
    has_account = any(row.user_id for row in campus_roster.rows_for(db(), person))
    return form.page("accounts/campus.html", person=person, has_account=has_account)


def _let_in(
    user: User, joined: list[Contest], back: str | None, greeting: str = ""
) -> ResponseReturnValue:
    start_session(user)
    news = [greeting, *(f"You are now in {contest.title}." for contest in joined)]
    if message := " ".join(filter(None, news)):
        flash(message)
    if len(joined) == 1 and back in (None, "/"):
        back = url_for("contests.contest", slug=joined[0].slug)
    return redirect(back or url_for("home.index"), 303)


@blueprint.post("/account/campus/unlink")
def unlink() -> ResponseReturnValue:
    user = access().logged_in()
    with writing(db()):
        campus.unlink(db(), user)
    return done("Your campus login no longer opens this account.", "accounts.account")
