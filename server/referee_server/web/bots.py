"""A bot's page and a version's, and what their owners can do there."""

from typing import Any

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from referee.tournament.ratings import Cell
from referee_server.db import Bot, Version, VersionStatus, now, writing
from referee_server.db.documents import Listed
from referee_server.http.arrival import arrival_time
from referee_server.http.context import access, db, wake
from referee_server.http.downloads import download_version
from referee_server.services.entries import bots, entrants
from referee_server.services.matches import highlights, history
from referee_server.services.paging import page_of, slice_of
from referee_server.services.stages import leaderboards, movement
from referee_server.services.unrated import challenges
from referee_server.web.charts import rating_chart
from referee_server.web.contests import finalists_in, published_final
from referee_server.web.forms import done
from referee_server.web.templating import page_number

blueprint = Blueprint("bots", __name__)


def _record(bot: Bot) -> list[tuple[Listed, Cell]]:
    """Each opponent that it has met, with how it did."""
    table = leaderboards.crosstable(db(), bot.contest)
    for place, row in enumerate(table.rows):
        if row["bot"] == bot.id:
            (cells,) = table.pairs.cells(slice(place, place + 1))
            return [(other, cell) for other, cell in zip(table.rows, cells, strict=True) if cell]
    return []


def _mishaps(version: Version | None) -> dict[str, Any]:
    if not (version and access().sees_inside(version.bot)):
        return {}
    return {
        kind: history.mishaps(access(), version, kind) for kind in ("first_fault", "first_loss")
    }


@blueprint.get("/bots/<int:number>")
def bot(number: int) -> str:
    found = access().bot(number)
    contest = found.contest
    active = bots.active_version(found)
    board = leaderboards.leaderboard(db(), contest)
    ratings = {each.id: leaderboards.rating_of(board.fit, each) for each in found.versions}
    theirs = bots.bots_of(db(), entrants.entrant_of(db(), contest, access().user))
    challengers = [each for each in theirs if each is not found and bots.active_version(each)]
    return render_template(
        "bots/bot.html",
        bot=found,
        contest=contest,
        active=active,
        board=board,
        row=next((each for each in board.rows if each["bot"] == found.id), None),
        moves=movement.movements(board.fit, board.rows, now(db())),
        finalists=finalists_in(published_final(contest)),
        best_wins=highlights.best_wins(access(), found, leaderboards.elos(db(), contest)),
        gains={each.id: leaderboards.gain_of(board.fit, each) for each in found.versions},
        ratings=ratings,
        first_rated=next((each for each in found.versions if ratings[each.id]), None),
        chart=rating_chart(
            history.rating_points(access(), found),
            {each.id: each.number for each in found.versions},
        ),
        record=slice_of(_record(found), page_number("opponents")),
        versions=slice_of(found.versions[::-1], page_number("versions"), 15),
        page=page_of(db(), history.matches_of(access(), found.versions), page_number(), 15),
        mishaps=_mishaps(active or (found.versions[-1] if found.versions else None)),
        challengers=[(each, challenges.left_today(db(), each)) for each in challengers if active],
    )


@blueprint.get("/versions/<int:number>")
def version(number: int) -> str:
    found = access().version(number)
    board = leaderboards.leaderboard(db(), found.bot.contest)
    return render_template(
        "bots/version.html",
        version=found,
        bot=found.bot,
        contest=found.bot.contest,
        board=board,
        moves=movement.movements(board.fit, board.rows, now(db())),
        rank=board.rank_of(found),
        rating=leaderboards.rating_of(board.fit, found),
        progress=leaderboards.gain_of(board.fit, found),
        active=bots.active_version(found.bot),
        trials=history.trials_of(db(), found),
        mishaps=_mishaps(found),
    )


@blueprint.get("/versions/<int:number>/file")
def version_file(number: int) -> Response:
    return download_version(access().version(number))


@blueprint.post("/versions/<int:number>/activate")
def activate(number: int) -> ResponseReturnValue:
    found = access().version(number)
    user = access().require_inside(found.bot)
    with writing(db()):
        bots.roll_back(db(), user, found, arrival_time())
    if found.status == VersionStatus.CHECKING:
        wake()
        return done("It will play if it passes its check.", ".version", number=number)
    return done(f"Version {found.number} is playing again.", ".bot", number=found.bot_id)


@blueprint.post("/bots/<int:number>/withdraw")
def withdraw(number: int) -> ResponseReturnValue:
    found = access().bot(number)
    user = access().require_inside(found)
    with writing(db()):
        bots.withdraw(db(), user, found, arrival_time())
    return done(f"{found.name} is withdrawn.", ".bot", number=number)


@blueprint.post("/bots/<int:number>/bring-back")
def bring_back(number: int) -> ResponseReturnValue:
    found = access().bot(number)
    user = access().require_inside(found)
    with writing(db()):
        bots.bring_back(db(), user, found, arrival_time())
    return done(f"{found.name} is back.", ".bot", number=number)


@blueprint.post("/bots/<int:number>/challenge/<int:opponent>")
def challenge(number: int, opponent: int) -> ResponseReturnValue:
    ours = access().bot(number)
    user = access().require_inside(ours)
    theirs = access().bot(opponent)
    with writing(db()):
        match = challenges.challenge(db(), user, ours, theirs)
    wake()
    return redirect(url_for("matches.match", number=match.id), 303)
