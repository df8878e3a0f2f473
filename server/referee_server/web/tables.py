"""Sitting down to play against bots."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from wtforms import FieldList, SelectField

from referee.games import RuleError, find_game
from referee_server.db import Bot, Role, Version, VersionStatus, writing
from referee_server.http.context import access, db, site, wake
from referee_server.services.unrated import tables
from referee_server.web.forms import Form, choices, done

blueprint = Blueprint("tables", __name__)


@blueprint.route("/contests/<slug>/play", methods=["GET", "POST"])
def choose(slug: str) -> ResponseReturnValue:
    user = access().logged_in()
    contest = access().contest(slug)
    playing = select(Bot.id, Bot.name).join(Version).filter_by(status=VersionStatus.ACTIVE)
    active = db().execute(playing.where(Bot.contest_id == contest.id).order_by(Bot.key)).all()
    usual = request.args.get(
        "bot", next((bot.id for bot in active if bot.name == "greedy"), None), int
    )
    partner_count = tables.partner_count(contest.rules)

    def bot_fields(count: int) -> Any:
        names = choices({bot.id: bot.name for bot in active})
        field = SelectField(choices=names, coerce=int, default=usual)
        return FieldList(field, min_entries=count, max_entries=count)

    class CompanyForm(Form):
        partners = bot_fields(partner_count)
        opponents = bot_fields(contest.rules.players - 1 - partner_count)

    form = CompanyForm()
    if form.validate_on_submit():
        with form.attempt():
            chosen = list(map(access().bot, [*form.partners.data, *form.opponents.data]))
            table = tables.sit_down(db(), user, contest, chosen, site().settings.tables)
            wake(Role.TABLES)
            return redirect(url_for(".table", number=table.match_id), 303)
    return form.page(
        "tables/choose.html",
        contest=contest,
        open_table=tables.open_table_of(db(), user),
        idle_minutes=tables.IDLE_MINUTES,
    )


@blueprint.get("/tables/<int:number>")
def table(number: int) -> str:
    found = tables.table_for(db(), access().logged_in(), number)
    return render_template(
        "tables/table.html",
        state=tables.state_of(found),
        contest=found.match.contest,
        summary=_summary_of(found.match.rules.game),
    )


def _summary_of(game: str) -> str:
    try:
        return find_game(game).summary
    except RuleError:  # a finished game can be looked at after its plug-in has gone
        return ""


@blueprint.route("/tables/<int:number>/state", methods=["GET", "POST"])
def state(number: int) -> dict[str, Any]:
    user = access().logged_in()
    if request.method == "POST":
        turn = request.form.get("turn", 0, int)
        move = request.form.get("move", "")
        return tables.state_of(tables.make_move(db(), user, number, turn, move))
    return tables.state_of(tables.table_for(db(), user, number))


@blueprint.post("/tables/<int:number>/leave")
def leave(number: int) -> ResponseReturnValue:
    user = access().logged_in()
    with writing(db()):
        found = tables.table_for(db(), user, number)
        slug = found.match.contest.slug
        tables.leave(db(), found)
    return done("You have left the table.", ".choose", slug=slug)
