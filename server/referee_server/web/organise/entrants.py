"""A contest's entrants: the roster, teams and extensions."""

import io
from collections import defaultdict

from flask import Response, request
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select
from wtforms import SelectField, StringField
from wtforms.validators import InputRequired

from referee.tournament.sheets import as_csv
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Invitation,
    InvitationKind,
    User,
    Version,
    VersionStatus,
    writing,
)
from referee_server.http.context import access, db, full_url
from referee_server.http.downloads import download
from referee_server.services.accounts import accounts
from referee_server.services.contests.times import from_the_wall
from referee_server.services.entries import bots, deadlines, entrants, roster, side_effects
from referee_server.services.paging import page_of
from referee_server.services.stages.grades import Student, students_in
from referee_server.web.forms import DeadlineForm, Form, choices, done, moment_field
from referee_server.web.organise.guard import for_staff
from referee_server.web.templating import page_number

blueprint = for_staff("entrants", "/contests/<slug>/entrants")


class PlaceForm(Form):
    name = StringField("User name", [InputRequired()])
    team = StringField("Team", description="Empty for a team of one.")


class ExtensionForm(DeadlineForm):
    entrant = SelectField("Entrant", coerce=int)
    until = moment_field("Until", "Empty to take an extension back.")


def _extension_form(
    contest: Contest, students: dict[int, list[Student]], **arguments: None
) -> ExtensionForm:
    form = ExtensionForm(**arguments)
    form.entrant.choices = choices(
        {
            number: " · ".join(filter(None, [name, *(each.name for each in students[number])]))
            for number, name in entrants.names_in(db(), contest).items()
        }
    )
    return form


def _shown_versions(ids: list[int]) -> dict[int | None, list[Version]]:
    """For each bot of those entrants, the version that plays, or else the latest."""
    playing = func.max(Version.id).filter(Version.status == VersionStatus.ACTIVE)
    query = select(func.coalesce(playing, func.max(Version.id))).join(Version.bot)
    query = query.where(Bot.entrant_id.in_(ids)).group_by(Bot.id)
    found = defaultdict(list)
    for version in sorted(
        bots.versions_by_id(db(), db().scalars(query)).values(), key=lambda each: each.bot_id
    ):
        found[version.bot.entrant_id].append(version)
    return found


def _page(contest: Contest, sent: Form | None = None) -> ResponseReturnValue:
    everyone = select(Entrant).filter_by(contest_id=contest.id).order_by(Entrant.id)
    page = page_of(db(), everyone, page_number(), 100)
    ids = [each.id for each in page.items]
    students = students_in(db(), contest.id)
    people = [student for team in students.values() for student in team]
    invited = select(Invitation).filter_by(kind=InvitationKind.ROSTER, user_id=None)
    invited = invited.where(Invitation.entrant_id.in_(ids)).order_by(Invitation.id)
    place = sent if isinstance(sent, PlaceForm) else PlaceForm(formdata=None)
    extension = (
        sent
        if isinstance(sent, ExtensionForm)
        else _extension_form(contest, students, formdata=None)
    )
    return (sent or place).page(
        "organise/entrants.html",
        contest=contest,
        page=page,
        place=place,
        extension=extension,
        students=students,
        has_roster=any(each.invitation_id for each in people),
        unlisted=[each for each in people if not each.invitation_id],
        invited=db().scalars(invited).all(),
        versions=_shown_versions(ids),
    )


def _with(said: str, effects: list[str]) -> str:
    return " ".join([said, *effects])


@blueprint.route("", methods=["GET", "POST"])
def entrants_page(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = PlaceForm()
    if form.validate_on_submit():
        with form.attempt():
            with writing(db()):
                user = accounts.user_named(db(), form.name.data or "")
                by = access().logged_in()
                effects = side_effects.of(
                    db(), contest, lambda: entrants.place(db(), by, contest, user, form.team.data)
                )
            return done(_with(f"{user.name} is in.", effects), ".entrants_page", slug=slug)
    return _page(contest, form)


@blueprint.post("/extension")
def extend(slug: str) -> ResponseReturnValue:
    contest = access().contest(slug)
    form = _extension_form(contest, students_in(db(), contest.id))
    if form.validate_on_submit():
        with form.attempt():
            until = from_the_wall(form.until.data, contest.time_zone, "until")
            with writing(db()):
                entrant = db().get_one(Entrant, form.entrant.data)
                form.require_confirmed(deadlines.extend(db(), access().logged_in(), entrant, until))
            return done("Saved.", ".entrants_page", slug=slug)
    return _page(contest, form)


@blueprint.post("/attach/<int:number>")
def attach(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    with writing(db()):
        by, user = access().logged_in(), accounts.find_user(db(), request.form.get("name", ""))
        effects = side_effects.of(
            db(), contest, lambda: roster.attach(db(), by, contest, number, user)
        )
    return done(_with("The row is theirs now.", effects), ".entrants_page", slug=slug)


@blueprint.post("/detach/<int:number>")
def detach(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    with writing(db()):
        roster.detach(db(), access().logged_in(), contest, number)
    return done("The row is an invitation again, with a new link.", ".entrants_page", slug=slug)


@blueprint.post("/remove/<int:number>")
def remove(slug: str, number: int) -> ResponseReturnValue:
    contest = access().contest(slug)
    with writing(db()):
        if user := db().get(User, number):
            entrants.remove(db(), access().logged_in(), contest, user)
    return done(
        "Removed. Placing them again brings back their row of the roster and any bot of their own.",
        ".entrants_page",
        slug=slug,
    )


@blueprint.get("/invitations.csv")
def invitations(slug: str) -> Response:
    contest = access().contest(slug)
    teams = {each.id: each.team or "" for each in entrants.entrants_in(db(), contest)}
    rows = [
        (
            row.real_name,
            row.email,
            teams[row.entrant_id or 0],
            row.user.name if row.user else "",
            "" if row.user else full_url("joining.join", secret=row.secret),
            row.student_id,
        )
        for row in roster.invitations_in(db(), contest)
    ]
    sheet = as_csv([("name", "email", "team", "user", "link", "id"), *rows])
    return download(io.BytesIO(sheet), f"{contest.slug}-invitations.csv", "text/csv")
