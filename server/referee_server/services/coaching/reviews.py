"""One game's review. It is made when somebody first looks, and is stored for whoever comes next."""

from typing import Any, cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from referee.basics.units import DAY
from referee.coach.findings import GameReview
from referee.coach.words import review_for_viewer
from referee_server.db import Match, MatchGames, Study, StudyState, User, now, writing
from referee_server.services.accounts.access import Access
from referee_server.services.coaching import analyses, studies
from referee_server.services.matches.replays import PERSON
from referee_server.services.matches.results import name_of_place, unpack

MOST_WAITING = 3
"""For one user, and for all visitors together."""
VISITORS_AN_HOUR = 120
MOST_STORED = 10_000
MOST_STORED_FOR_VISITORS = 1000
_HOUR = DAY / 24


def study_of(db: Session, match: Match, game: int) -> Study | None:
    return db.scalar(select(Study).filter_by(match_id=match.id, game=game))


def _added(db: Session, match: Match, game: int) -> Study:
    moment = now(db)
    study = Study(
        contest_id=match.contest_id, match_id=match.id, game=game, asked_at=moment, queued_at=moment
    )
    db.add(study)
    db.flush()
    return study


def order(db: Session, match: Match, game: int) -> Study:
    """For the site's own use: no limit applies, and it is never cleared. Call it in `writing`.

    The scheduler wakes a worker for it. Its `findings` are a GameReview once it is done.
    """
    study = study_of(db, match, game) or _added(db, match, game)
    study.is_kept = True
    return study


def ask(db: Session, user: User | None, match: Match, game: int) -> bool:
    """Returns whether it was queued now. Pages ask again and again, so it seldom takes the lock.

    This makes its own transaction.
    """
    if not _may_ask(db, user, match, game):
        return False
    with writing(db):
        if may_ask := _may_ask(db, user, match, game):
            study = study_of(db, match, game) or _added(db, match, game)
            study.user_id = user.id if user else None
    return may_ask


def _may_ask(db: Session, user: User | None, match: Match, game: int) -> bool:
    study = study_of(db, match, game)
    if user:  # who may also take over a visitor's request, and so move it up the queue
        is_settled = study and (study.user_id or study.state not in studies.UNFINISHED)
        waiting = studies.count(db, studies.IS_UNFINISHED, Study.user_id == user.id)
        return not is_settled and waiting < MOST_WAITING
    return (
        not study
        and studies.count(db, studies.IS_A_VISITORS, studies.IS_UNFINISHED) < MOST_WAITING
        and studies.count(db, studies.IS_A_VISITORS, Study.asked_at > now(db) - _HOUR)
        < VISITORS_AN_HOUR
    )


def for_viewer(access: Access, match: Match, game: int) -> dict[str, Any] | None:
    """The chart, once it is made, and the costly moves that they may see."""
    study = study_of(access.db, match, game)
    findings = (study and study.findings) or {}
    seats = _open_seats(access, match, game) if findings.get("costly_moves") else set()
    marks = [move for move in findings.get("costly_moves", ()) if move["seat"] in seats]
    marks += analyses.examples_in(access, match, game)
    if not (findings or marks):
        return None
    scale = match.rules.edition.scale
    by_move = {move["move"]: move for move in marks}
    marked = {"costly_moves": [by_move[number] for number in sorted(by_move)]}
    return review_for_viewer(cast(GameReview, {"unit": scale and scale.unit} | findings | marked))


def _open_seats(access: Access, match: Match, game: int) -> set[int]:
    """Mistakes are as private as logs, so that the site does not scout for an entrant's rivals."""
    names = {
        name_of_place(each.place)
        for each in match.participants
        if each.version.bot.is_house or access.sees_inside(each.version.bot)
    }
    if access.user and access.user.id == match.user_id:
        names.add(PERSON)
    seats = unpack(access.db.get_one(MatchGames, match.id).packed)[game - 1]["seats"]
    return {seat for seat, name in enumerate(seats) if name in names}


def clear_old(db: Session) -> None:
    """Whatever is cleared is made again when somebody looks, so a failure is not for ever."""
    is_spare = (studies.IS_A_REVIEW, Study.is_kept.is_(False))
    is_stale = (Study.state != StudyState.DONE, Study.asked_at < now(db) - DAY)
    db.execute(delete(Study).where(*is_spare, *is_stale))
    for whose, most in (
        (studies.IS_A_VISITORS, MOST_STORED_FOR_VISITORS),
        (~studies.IS_A_VISITORS, MOST_STORED),
    ):
        oldest = select(Study.id).where(*is_spare, whose).order_by(Study.id.desc()).offset(most)
        db.execute(delete(Study).where(Study.id.in_(oldest)))
