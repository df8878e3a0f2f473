"""The page on which students form their own teams."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from wtforms import StringField
from wtforms.validators import InputRequired

from referee_server.db import Contest, writing
from referee_server.http.context import access, db, wake
from referee_server.services.entries import bots, entrants, own_teams
from referee_server.web.forms import Form, done

blueprint = Blueprint("own_teams", __name__, url_prefix="/contests/<slug>/team")


class NewTeamForm(Form):
    team = StringField("Team's name", [InputRequired()], description="Everyone sees it.")


class TeammateForm(Form):
    name = StringField("User name", [InputRequired()], render_kw={"autocapitalize": "off"})


def _page(contest: Contest, sent: Form) -> ResponseReturnValue:
    user = access().logged_in()
    entrant = entrants.entrant_of(db(), contest, user)
    return sent.page(
        "contests/team.html",
        contest=contest,
        entrant=entrant,
        why_fixed=own_teams.why_fixed(db(), contest, entrant),
        fixed_from=own_teams.fixed_from(contest),
        invitees=own_teams.invitees(db(), entrant) if entrant else [],
        inviting={
            team: own_teams.members_mark(team)
            for team in own_teams.teams_inviting(db(), contest, user)
        },
        bots=bots.bots_of(db(), entrant),
        new_team=sent if isinstance(sent, NewTeamForm) else NewTeamForm(formdata=None),
        teammate=sent if isinstance(sent, TeammateForm) else TeammateForm(formdata=None),
    )


@blueprint.route("", methods=["GET", "POST"])
def team(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    form = NewTeamForm()
    if form.validate_on_submit():
        with form.attempt():
            with writing(db()):
                own_teams.make(db(), contest, user, form.team.data)
            return done("Your team is made. Now invite the others.", ".team", slug=slug)
    return _page(contest, form)


@blueprint.post("/invite")
def invite(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    form = TeammateForm()
    if form.validate_on_submit():
        with form.attempt():
            with writing(db()):
                newcomer = own_teams.invite(db(), contest, user, form.name.data or "")
            return done(f"You have invited {newcomer.name}.", ".team", slug=slug)
    return _page(contest, form)


@blueprint.post("/take-back")
def take_back(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    with writing(db()):
        if entrant := entrants.entrant_of(db(), contest, user):
            for invitee in own_teams.invitees(db(), entrant):
                if invitee.user.name == request.form.get("name"):
                    own_teams.drop_offers(db(), entrant, invitee.user.id)
    return done("The invitation is taken back.", ".team", slug=slug)


@blueprint.post("/accept")
def accept(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    form = Form()
    with form.attempt():
        with writing(db()):
            number = request.form.get("number", 0, int)
            joined = own_teams.accept(db(), contest, user, number, request.form.get("members", ""))
        wake()
        return done(f"You are in {joined.team}.", ".team", slug=slug)
    return _page(contest, form)


@blueprint.post("/decline")
def decline(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    with writing(db()):
        for inviting in own_teams.teams_inviting(db(), contest, user):
            if inviting.id == request.form.get("number", 0, int):
                own_teams.drop_offers(db(), inviting, user.id)
    return done("You have declined.", ".team", slug=slug)


@blueprint.post("/leave")
def leave(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    with writing(db()):
        own_teams.leave(db(), contest, user)
    wake()
    return done("You have left the team.", ".team", slug=slug)
