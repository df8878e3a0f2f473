"""The site's front page."""

from typing import NamedTuple

from flask import Blueprint, render_template

from referee_server.db import Contest, Revision, now
from referee_server.db.documents import Row
from referee_server.http.context import access, db
from referee_server.services.contests.contests import closing_for, deadline_for
from referee_server.services.entries import entrants
from referee_server.services.site_settings import is_sign_up_open
from referee_server.services.stages.leaderboards import Leaderboard, leaderboard
from referee_server.services.stages.movement import Movement, movements
from referee_server.web.contests import finalists_in, published_final
from referee_server.web.freshness import skip_if_unchanged

blueprint = Blueprint("home", __name__)


class ContestCard(NamedTuple):
    contest: Contest
    board: Leaderboard
    moves: dict[int, Movement]
    final: Revision | None
    deadline: float | None
    """The reader's own, as is `closing`."""
    closing: float | None

    @property
    def finalists(self) -> list[Row]:
        return finalists_in(self.final)


def _card(contest: Contest) -> ContestCard:
    entrant = entrants.entrant_of(db(), contest, access().user)
    board = leaderboard(db(), contest)
    return ContestCard(
        contest=contest,
        board=board,
        moves=movements(board.fit, board.rows, now(db())),
        final=published_final(contest),
        deadline=deadline_for(contest, entrant),
        closing=closing_for(contest, entrant),
    )


@blueprint.get("/")
def index() -> str:
    contests = access().contests()
    present = [each for each in contests if not each.is_archived]
    skip_if_unchanged(present)
    return render_template(
        "home.html",
        cards=[_card(each) for each in present],
        archived=[each for each in contests if each.is_archived],
        at=now(db()),
        is_sign_up_open=is_sign_up_open(db()),
    )
