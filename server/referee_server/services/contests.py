"""Contests, their calendar, and their ladders."""

import re
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from referee_server.db import Contest, Entrant, RoundRobin, User
from referee_server.services.refusals import Refused
from referee_server.services.site import log_act
from referee_server.services.times import in_words


def add_contest(db: Session, by: User | None, slug: str, fields: dict[str, Any]) -> Contest:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", slug):
        raise Refused("Use up to 40 small letters, digits and hyphens.", field="slug")
    if db.scalar(select(Contest.id).filter_by(slug=slug)):
        raise Refused(f"There is a contest {slug} already.", 409, "slug")
    db.add(contest := Contest(slug=slug, **fields))
    db.flush()
    db.add(RoundRobin(contest_id=contest.id, kind="ladder", rules=contest.rules))
    if by:
        log_act(db, by, f"created the contest {slug}")
    return contest


def change_contest(db: Session, by: User, contest: Contest, fields: dict[str, Any]) -> None:
    changed = {name: value for name, value in fields.items() if getattr(contest, name) != value}
    if not changed:
        return
    told = ", ".join(
        f"{name} from {getattr(contest, name)!r} to {value!r}" for name, value in changed.items()
    )
    log_act(db, by, f"changed {contest.slug}: {told}")
    for name, value in changed.items():
        setattr(contest, name, value)
    if "rules" in changed:
        _switch_ladder(db, contest)
    note_change(db, contest.id)


def _switch_ladder(db: Session, contest: Contest) -> None:
    """Each set of rules has a ladder of its own, which is taken up again if they come back."""
    ladders = list(db.scalars(select(RoundRobin).filter_by(contest_id=contest.id, kind="ladder")))
    for ladder in ladders:
        ladder.is_current = ladder.rules == contest.rules
    if not any(ladder.is_current for ladder in ladders):
        db.add(RoundRobin(contest_id=contest.id, kind="ladder", rules=contest.rules))


def set_paused(db: Session, by: User, contest: Contest, is_paused: bool) -> None:
    contest.is_paused = is_paused
    log_act(db, by, f"{'paused' if is_paused else 'resumed'} {contest.slug}")
    note_change(db, contest.id)


def note_change(db: Session, contest_id: int) -> None:
    """Have the scheduler look at this contest again."""
    current = update(RoundRobin).filter_by(contest_id=contest_id, is_current=True)
    db.execute(current.values(changes=RoundRobin.changes + 1))


def current(db: Session, contest: Contest, kind: str) -> RoundRobin | None:
    return db.scalar(
        select(RoundRobin).filter_by(contest_id=contest.id, kind=kind, is_current=True)
    )


def ladder_of(db: Session, contest: Contest) -> RoundRobin:
    ladder = current(db, contest, "ladder")
    assert ladder
    return ladder


def deadline_for(contest: Contest, entrant: Entrant | None) -> float | None:
    if contest.deadline is None:
        return None
    return max(contest.deadline, (entrant and entrant.extended_to) or 0)


def last_deadline(db: Session, contest: Contest) -> float | None:
    if contest.deadline is None:
        return None
    extended = db.scalar(select(func.max(Entrant.extended_to)).filter_by(contest_id=contest.id))
    return max(contest.deadline, extended or 0)


def why_closed(contest: Contest, entrant: Entrant | None, at: float) -> str | None:
    if contest.opens_at and at < contest.opens_at:
        return f"This contest opens on {in_words(contest.opens_at, contest.time_zone)}."
    if (deadline := deadline_for(contest, entrant)) and at > deadline:
        return f"The deadline passed on {in_words(deadline, contest.time_zone)}."
    return None
