"""A contest's public pages."""

from typing import Any

from flask import Blueprint, Response, render_template

from referee.games.registry import is_plug_in
from referee.match.bots import why_sample_cannot_play
from referee_server.db import Contest, Revision, Role, now
from referee_server.db.documents import Row
from referee_server.http.context import access, db, site
from referee_server.http.downloads import download_games
from referee_server.services.contests import announcements, contests
from referee_server.services.entries import bots, deadlines, entrants
from referee_server.services.operations import health
from referee_server.services.paging import page_of, slice_of
from referee_server.services.stages import leaderboards, movement, rule_changes
from referee_server.web.freshness import skip_if_unchanged
from referee_server.web.match_filter import MatchFilter
from referee_server.web.starting import starters_for
from referee_server.web.templating import page_number

blueprint = Blueprint("contests", __name__, url_prefix="/contests/<slug>")
LEADERBOARD_ROWS = 200
CROSSTABLE_SIZE = 25


@blueprint.get("")
def contest(slug: str) -> str:
    found = access().contest(slug)
    skip_if_unchanged([found])
    at = now(db())
    entrant = entrants.entrant_of(db(), found, access().user)
    why_closed = contests.why_closed(found, entrant, at)
    return render_template(
        "contests/front.html",
        **_standings(found),
        at=at,
        entrant=entrant,
        late_bots=deadlines.late_bots(db(), entrant) if entrant and why_closed else [],
        deadline=contests.deadline_for(found, entrant),
        closing=contests.closing_for(found, entrant),
        why_closed=why_closed,
        announcements=announcements.newest_first(db(), found),
        **_start(found),
    )


def _start(contest: Contest) -> dict[str, Any]:
    rules = contest.rules
    if contest.is_archived or rules.why_game_fails():
        return {"can_start": False}
    return {
        "can_start": True,
        "starters": starters_for(contest),
        "has_plug_in": is_plug_in(rules.game_class),
        "rival": "random" if why_sample_cannot_play("greedy", rules.game_class) else "greedy",
    }


@blueprint.get("/leaderboard")
def leaderboard(slug: str) -> str:
    found = access().contest(slug)
    skip_if_unchanged([found])
    standings = _standings(found)
    return render_template(
        "contests/leaderboard.html",
        **standings,
        page=slice_of(standings["board"].rows, page_number(), LEADERBOARD_ROWS),
        has_new_rules=rule_changes.has_replaced_a_ladder(db(), found),
        has_workers=health.fit_workers(db(), site().settings, Role.MATCHES),
    )


def published_final(contest: Contest) -> Revision | None:
    return next((each for each in access().revisions(contest) if each.published_at), None)


def finalists_in(final: Revision | None) -> list[Row]:
    """A final's places are among the entrants' bots, as its prizes are."""
    return [row for row in final.content["rows"] if not row["is_house"]] if final else []


def _standings(contest: Contest) -> dict[str, Any]:
    board = leaderboards.leaderboard(db(), contest)
    return {
        "contest": contest,
        "board": board,
        "moves": movement.movements(board.fit, board.rows, now(db())),
        "final": published_final(contest),
        "own_bots": bots.bots_of(db(), entrants.entrant_of(db(), contest, access().user)),
    }


@blueprint.get("/crosstable")
def crosstable(slug: str) -> str:
    found = access().contest(slug)
    table = leaderboards.crosstable(db(), found)
    rows, columns = (
        slice_of(table.rows, page_number(name), CROSSTABLE_SIZE) for name in ("page", "columns")
    )
    cells = table.pairs.cells(
        *(slice(each.start, each.start + CROSSTABLE_SIZE) for each in (rows, columns))
    )
    return render_template(
        "contests/crosstable.html",
        contest=found,
        rows=rows,
        columns=columns,
        cells=cells,
        scale=table.pairs.scale,
        magnification=table.magnification,
    )


@blueprint.get("/matches")
def matches(slug: str) -> str:
    found = access().contest(slug)
    chosen = MatchFilter.of_request(found)
    page = page_of(db(), chosen.matches(), page_number())
    return render_template("contests/matches.html", contest=found, page=page, chosen=chosen)


@blueprint.get("/games.jsonl")
def games(slug: str) -> Response:
    return download_games(access().contest(slug))
