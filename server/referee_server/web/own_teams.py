"""The page on which students form their own teams."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from wtforms import StringField
from wtforms.validators import InputRequired

from referee_server.db import Bot, Contest, Entrant, User, writing
from referee_server.http.context import access, db, wake
from referee_server.services.entries import bots, entrants, own_teams
from referee_server.web.forms import Form, done

blueprint = Blueprint("own_teams", __name__, url_prefix="/contests/<slug>/team")


class NewTeamForm(Form):
    team = StringField("Team's name", [InputRequired()], description="Everyone sees it.")


class TeammateForm(Form):
    name = StringField("User name", [InputRequired()], render_kw={"autocapitalize": "off"})


def _names(some: list[Bot]) -> str:
    return ", ".join(bot.name for bot in some)


def _question_on_leaving(team: Entrant, user: User) -> str:
    taken, left = own_teams.parting(db(), team, user)
    sentences = [f"Leave {team.team}?"]
    if left:
        sentences.append(f"The team keeps {_names(left)}, with every version, even your own.")
    if taken:
        sentences.append(f"You take {_names(taken)} with you.")
    elif left:
        sentences.append("You will have nothing handed in until you upload a bot.")
    return " ".join(sentences)


def _page(contest: Contest, sent: Form) -> ResponseReturnValue:
    user = access().logged_in()
    entrant = entrants.entrant_of(db(), contest, user)
    invitees = own_teams.invitees(db(), entrant) if entrant else []
    return sent.page(
        "contests/team.html",
        contest=contest,
        entrant=entrant,
        why_fixed=own_teams.why_fixed(db(), contest, entrant),
        fixed_from=own_teams.fixed_from(contest),
        invitees=invitees,
        has_room=entrant and own_teams.has_room(entrant, invitees),
        not_joined=own_teams.not_joined(db(), entrant) if entrant else [],
        question_on_leaving=entrant and _question_on_leaving(entrant, user),
        inviting={
            team: (own_teams.members_mark(team), own_teams.without_room(db(), entrant, team))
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
            own = entrants.entrant_of(db(), contest, user)
            playing = bots.in_play(db(), own) if own else []
            joined = own_teams.accept(db(), contest, user, number, request.form.get("members", ""))
        wake()
        news = f"You are in {joined.team}."
        if withdrawn := [bot for bot in playing if bot.is_withdrawn]:
            news += f" It had no room for {_names(withdrawn)}, now withdrawn."
        return done(news, ".team", slug=slug)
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
