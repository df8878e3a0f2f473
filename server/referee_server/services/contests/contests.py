"""Contests, their calendar, and their ladders."""

import math
import re
from collections.abc import Mapping
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, lazyload

from referee.basics.units import DAY
from referee_server.db import Contest, Entrant, StaffMember, StaffRole, StageKind, StoredStage, User
from referee_server.services.audit_log import log_act
from referee_server.services.contests.changes import changes_in_words
from referee_server.services.contests.settings import tidied
from referee_server.services.contests.times import in_words
from referee_server.services.refusals import Refused


def add_contest(db: Session, by: User | None, slug: str, columns: Mapping[str, Any]) -> Contest:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", slug):
        raise Refused("A short name has up to 40 small letters, digits and hyphens.", field="slug")
    if db.scalar(select(Contest.id).filter_by(slug=slug)):
        raise Refused(f"There is a contest {slug} already.", 409, "slug")
    contest = Contest(slug=slug, **tidied(columns))
    _require_calendar_in_order(contest)
    db.add(contest)
    db.flush()
    db.add(StoredStage(contest_id=contest.id, kind=StageKind.LADDER, rules=contest.rules))
    if by:
        contest.staff.append(StaffMember(user=by, role=StaffRole.OWNER))
        log_act(db, by, f"created the contest {slug}", contest)
    return contest


def change_contest(db: Session, by: User, contest: Contest, columns: Mapping[str, Any]) -> None:
    """Changes and logs settings. Call it through `deadlines.move` if the deadline may change."""
    changed = {
        name: value for name, value in tidied(columns).items() if getattr(contest, name) != value
    }
    if not changed:
        return
    before = {name: getattr(contest, name) for name in changed}
    for name, value in changed.items():
        setattr(contest, name, value)
    _require_calendar_in_order(contest)
    told = changes_in_words(before, changed, contest.time_zone)
    log_act(db, by, f"changed {contest.slug}: {told}", contest)
    if "rules" in changed:
        switch_ladder(db, contest)
    note_change(db, contest.id)


def _require_calendar_in_order(contest: Contest) -> None:
    if contest.opens_at and contest.deadline and contest.deadline <= contest.opens_at:
        raise Refused("The deadline must come after the opening.", field="deadline")


def switch_ladder(db: Session, contest: Contest) -> None:
    """Each set of rules has a ladder of its own, which is taken up again if they come back."""
    query = select(StoredStage).filter_by(contest_id=contest.id, kind=StageKind.LADDER)
    ladders = db.scalars(query.order_by(StoredStage.id.desc())).all()
    fitting = next((each for each in ladders if each.rules.agrees_with(contest.rules)), None)
    for ladder in ladders:
        ladder.is_current = ladder is fitting
    if not fitting:
        db.add(StoredStage(contest_id=contest.id, kind=StageKind.LADDER, rules=contest.rules))


def set_paused(db: Session, by: User, contest: Contest, is_paused: bool) -> None:
    contest.is_paused = is_paused
    log_act(db, by, f"{'paused' if is_paused else 'resumed'} {contest.slug}", contest)
    note_change(db, contest.id)


def note_change(db: Session, contest_id: int) -> None:
    """Have the scheduler look at this contest again."""
    current = update(StoredStage).filter_by(contest_id=contest_id, is_current=True)
    db.execute(current.values(changes=StoredStage.changes + 1))


def current(db: Session, contest: Contest, kind: StageKind) -> StoredStage | None:
    return db.scalar(
        select(StoredStage).filter_by(contest_id=contest.id, kind=kind, is_current=True)
    )


def ladder_of(db: Session, contest: Contest) -> StoredStage:
    ladder = current(db, contest, StageKind.LADDER)
    assert ladder
    return ladder


def deadline_for(contest: Contest, entrant: Entrant | None) -> float | None:
    if contest.deadline is None:
        return None
    return max(contest.deadline, (entrant and entrant.extended_to) or 0)


def extended_in(db: Session, contest: Contest) -> dict[int | None, Entrant]:
    """By id, the few entrants whose deadline may not be the contest's."""
    query = select(Entrant).filter_by(contest_id=contest.id).where(Entrant.extended_to.is_not(None))
    return {each.id: each for each in db.scalars(query.options(lazyload(Entrant.members)))}


def last_deadline(db: Session, contest: Contest) -> float | None:
    if contest.deadline is None:
        return None
    latest = select(func.max(Entrant.extended_to))
    extended = db.scalar(latest.filter_by(contest_id=contest.id, disqualified_for=None))
    return max(contest.deadline, extended or 0)


def closing_for(contest: Contest, entrant: Entrant | None) -> float | None:
    """When their uploads stop being taken: after their deadline and any late days."""
    deadline = deadline_for(contest, entrant)
    return deadline and deadline + contest.late_days * DAY


def last_closing(db: Session, contest: Contest) -> float | None:
    deadline = last_deadline(db, contest)
    return deadline and deadline + contest.late_days * DAY


def days_late(contest: Contest, entrant: Entrant | None, at: float) -> int:
    """The days of 24 hours that have begun since their deadline."""
    deadline = deadline_for(contest, entrant)
    return 0 if deadline is None else max(0, math.ceil((at - deadline) / DAY))


def why_closed(contest: Contest, entrant: Entrant | None, at: float) -> str | None:
    if contest.is_archived:
        return "This contest is over, and has been archived."
    if contest.opens_at and at < contest.opens_at:
        return f"This contest opens on {in_words(contest.opens_at, contest.time_zone)}."
    if (closing := closing_for(contest, entrant)) and at > closing:
        what = "The last late day ended" if contest.late_days else "The deadline passed"
        return f"{what} on {in_words(closing, contest.time_zone)}."
    return None
