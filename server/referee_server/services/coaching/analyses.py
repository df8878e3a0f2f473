"""A version's analysis: which games it takes, who may ask for it, and who may read it."""

from typing import NamedTuple, cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, selectinload

from referee.coach.findings import Analysis, JudgedMove
from referee_server.db import Bot, Match, Study, StudyState, Version, now
from referee_server.services.accounts.access import Access
from referee_server.services.coaching import studies
from referee_server.services.matches import history
from referee_server.services.refusals import Refused

MOST_GAMES = 300
FEWEST_GAMES = 20
MOST_WAITING = 2
"""For one entrant, or for a contest's house bots."""


class Report(NamedTuple):
    analysis: Analysis
    games: list[tuple[int, int]]
    """The match and the number in it of the analysis's game 1, game 2, and so on."""
    made_at: float | None


def latest_request(db: Session, version: Version) -> Study | None:
    query = select(Study).filter_by(version_id=version.id)
    return db.scalar(query.order_by(Study.id.desc()).limit(1))


def report_on(access: Access, version: Version) -> Report | None:
    """Only for its owners and the staff, and only while they may watch every game in it."""
    if not access.sees_inside(version.bot):
        return None
    study = access.db.scalar(select(Study).filter_by(version_id=version.id, state=StudyState.DONE))
    if not (study and study.findings and study.games):
        return None
    numbers = {match_id for match_id, _ in study.games}
    query = select(Match).where(Match.id.in_(numbers), access.visible_matches())
    matches = access.db.scalars(query.options(selectinload(Match.participants))).all()
    if sum(map(access.sees_replay, matches)) < len(numbers):
        return None
    analysis = cast(Analysis, study.findings | {"bot": version.bot.name})
    return Report(analysis, [(match, game) for match, game in study.games], study.finished_at)


def examples_in(access: Access, match: Match, game: int) -> list[JudgedMove]:
    """The moves of one game that are named by the analyses that they may read."""
    moves = []
    for version in {each.version for each in match.participants}:
        if report := report_on(access, version):
            examples = [move for habit in report.analysis["habits"] for move in habit["examples"]]
            for move in examples + report.analysis["costly_moves"]:
                if report.games[move["game"] - 1] == (match.id, game):
                    moves.append(move)
    return moves


def _games_for(access: Access, version: Version) -> list[tuple[int, int]]:
    """An unpublished final is left out even if the staff ask, so that the owners can read it."""
    is_public = Access(access.db, None).visible_matches()
    matches = history.latest_to_study(access, version, MOST_GAMES, is_public)
    return [(each.id, game) for each in matches for game in range(1, each.games + 1)][-MOST_GAMES:]


def why_not(access: Access, version: Version) -> Refused | None:
    """Why they can't ask for an analysis now."""
    bot = version.bot
    contest = bot.contest
    if bot.is_erased:
        return Refused("This bot has been erased.", 410)
    if contest.is_archived or contest.is_paused:
        state = "archived" if contest.is_archived else "paused"
        return Refused(f"This contest is {state}, so no analysis can be made.", 409)
    latest = latest_request(access.db, version)
    if latest and latest.state in studies.UNFINISHED:
        return Refused("An analysis of this version is on its way already.", 409)
    games = _games_for(access, version)
    if len(games) < FEWEST_GAMES:
        return Refused(
            f"An analysis needs {FEWEST_GAMES} games that you may watch, played under rules that"
            f" this server still has. This version has {len(games)}.",
            409,
        )
    if (report := report_on(access, version)) and set(games) <= set(report.games):
        return Refused("You can ask again when this version has played new games.", 409)
    theirs = (Bot.contest_id == contest.id, Bot.entrant_id == bot.entrant_id)
    if studies.count(access.db, studies.IS_UNFINISHED, *theirs) >= MOST_WAITING:
        return Refused(f"{MOST_WAITING} analyses are on their way. Wait for one to end.", 429)
    return None


def ask(access: Access, version: Version) -> None:
    if refusal := why_not(access, version):
        raise refusal
    db = access.db
    db.execute(delete(Study).filter_by(version_id=version.id, state=StudyState.FAILED))
    moment = now(db)
    db.add(
        Study(
            contest_id=version.bot.contest_id,
            version_id=version.id,
            games=_games_for(access, version),
            asked_at=moment,
            queued_at=moment,
        )
    )
