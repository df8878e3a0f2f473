"""The coach's queue. A worker comes to it only when there is no match to play."""

import secrets
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, case, delete, func, or_, select
from sqlalchemy.orm import Session

from referee_server.db import Bot, Contest, Entrant, Study, StudyState, Version, now

SLICE_SECONDS = 5.0
"""A study that has run for this long gives way to any match."""
TURN_SECONDS = 15.0
"""And after this, to another study. It is longer because each start costs a second or two."""
MOST_TRIES = 3
UNFINISHED = (StudyState.WAITING, StudyState.RUNNING)
IS_UNFINISHED = Study.state.in_(UNFINISHED)
IS_A_REVIEW = Study.match_id.is_not(None)
IS_A_VISITORS = and_(IS_A_REVIEW, Study.user_id.is_(None), Study.is_kept.is_(False))
_KEPT_STOPPING = "The server could not finish it. This is not the fault of any bot."


def count(db: Session, *conditions: ColumnElement[bool]) -> int:
    return int(db.scalars(_with_entrants(func.count(Study.id)).where(*conditions)).one())


def unfinished() -> Select[Study]:
    """The longest waiting first."""
    return select(Study).where(IS_UNFINISHED).order_by(Study.queued_at, Study.id)


def _with_entrants(*columns: Any) -> Select[Any]:
    query = select(*columns).select_from(Study).outerjoin(Version, Study.version)
    return query.outerjoin(Bot, Version.bot).outerjoin(Entrant, Bot.entrant).correlate(None)


def being_worked_on(moment: float) -> ColumnElement[bool]:
    return and_(Study.state == StudyState.RUNNING, Study.held_until > moment)


def claimable(moment: float) -> ColumnElement[bool]:
    """An entrant has one analysis running at most. A pause holds up analyses, but not reviews."""
    paused = select(Contest.id).filter_by(is_paused=True).correlate(None)
    busy = _with_entrants(Entrant.id).where(being_worked_on(moment), Entrant.id.is_not(None))
    return and_(
        IS_UNFINISHED,
        Study.held_until <= moment,
        or_(IS_A_REVIEW, Study.contest_id.not_in(paused)),
        or_(Entrant.id.is_(None), Entrant.id.not_in(busy)),
    )


def has_rival(db: Session) -> bool:
    """Whether a study waits that one whose turn is over must give way to."""
    return bool(count(db, claimable(now(db)), ~IS_A_VISITORS))


def claim(db: Session, lease_seconds: float) -> Study | None:
    """In order of waiting, which for an entrant begins when they have rested. Visitors go last."""
    moment = now(db)
    its_turn_at = case(
        (Entrant.rested_at > Study.queued_at, Entrant.rested_at), else_=Study.queued_at
    )
    query: Select[Study] = _with_entrants(Study).where(claimable(moment))
    while study := db.scalar(query.order_by(IS_A_VISITORS, its_turn_at, Study.id).limit(1)):
        if study.state == StudyState.RUNNING:
            note_death(db, study)
            continue
        study.state = StudyState.RUNNING
        study.lease = secrets.token_hex(8)
        study.held_until = moment + lease_seconds
        return study
    return None


def held(db: Session, study_id: int, lease: str | None) -> Study | None:
    """The study, unless it has been given to another worker or deleted."""
    return db.scalar(select(Study).filter_by(id=study_id, state=StudyState.RUNNING, lease=lease))


def charge_entrant(db: Session, study: Study, seconds: float) -> None:
    """They rest as after a challenge, but for a slice at most, since their checks wait too."""
    if study.version and (entrant := study.version.bot.entrant):
        entrant.rested_at = max(entrant.rested_at, now(db) + min(seconds, SLICE_SECONDS))


def give_back(db: Session, study: Study) -> None:
    study.state = StudyState.WAITING
    study.lease = None
    study.held_until = 0
    study.queued_at = now(db)


def note_death(db: Session, study: Study) -> None:
    study.tries += 1
    if study.tries < MOST_TRIES:
        give_back(db, study)
    else:
        fail(db, study, _KEPT_STOPPING)


def fail(db: Session, study: Study, error: str) -> None:
    _end(db, study, StudyState.FAILED)
    study.error = error


def finish(db: Session, study: Study, findings: dict[str, Any]) -> None:
    """An analysis takes the place of its version's earlier one."""
    _end(db, study, StudyState.DONE)
    study.findings = findings
    study.progress = 1
    if study.version_id:
        db.execute(delete(Study).where(Study.version_id == study.version_id, Study.id < study.id))


def _end(db: Session, study: Study, state: StudyState) -> None:
    study.state = state
    study.lease = study.journal = None
    study.finished_at = now(db)
