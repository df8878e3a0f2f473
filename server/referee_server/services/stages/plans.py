"""One look at a stage gives a plan: its ratings, and what to change in the queue.

A plan is worked out with no lock held. Storing it gives way if another was stored first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, delete, insert, select, update
from sqlalchemy.orm import Session

from referee.basics.units import DAY
from referee.tournament.ratings import Standing
from referee.tournament.stages import Pairing
from referee_server.db import (
    Contest,
    Entrant,
    Match,
    MatchKind,
    RatingPoint,
    StoredStage,
    now,
    version_id_of,
    writing,
)
from referee_server.db.documents import StoredFit
from referee_server.services.matches import queue

GUEST_SECONDS = 12
MATCHES_AT_ONCE = 200
_IDS_AT_ONCE = 5000


class Snapshot(NamedTuple):
    """A stage as it was before anything else was read, so that no later change is missed."""

    at: float
    changes: int
    fit_number: int


def snapshot_of(db: Session, stage: StoredStage) -> Snapshot:
    return Snapshot(now(db), stage.changes, stage.fit_number)


@dataclass(frozen=True)
class Plan:
    snapshot: Snapshot
    is_over: bool
    fit: StoredFit
    crosstable: bytes
    newly_fitted: Sequence[int]
    """The matches that are in the ratings for the first time."""
    new_matches: Sequence[tuple[MatchKind, Pairing]]
    """`store` queues the first of them, and `queue_more` the rest."""
    unwanted: Sequence[int] = ()
    """Matches that are still to be played, and that would no longer count."""
    chart_points: Sequence[Standing] = ()


def unfitted(stage: StoredStage) -> ColumnElement[bool]:
    return and_(Match.stage_id == stage.id, Match.fit_number.is_(None))


def is_stale(db: Session, stage: StoredStage) -> bool:
    """Whether something has changed, a match has ended or a deadline has passed since its plan."""
    if stage.changes != stage.fitted_changes:
        return True
    moment = now(db)
    results = select(Match.id).where(unfitted(stage), queue.IS_DONE)
    return bool(db.scalar(results.limit(1))) or any(
        _has_deadline_between(db, stage.contest, stage.planned_at - grace, moment - grace)
        for grace in {0, stage.contest.late_days * DAY}
    )


def _has_deadline_between(db: Session, contest: Contest, start: float, end: float) -> bool:
    extensions = select(Entrant.id).filter_by(contest_id=contest.id)
    ended = extensions.where(Entrant.extended_to >= start, Entrant.extended_to < end)
    return bool((contest.deadline and start <= contest.deadline < end) or db.scalar(ended.limit(1)))


def store(db: Session, stage: StoredStage, plan: Plan) -> bool:
    """Stores a plan unless a newer one or a new result got there first, and says whether it did."""
    unwanted = Match.id.in_(plan.unwanted)
    has_ended_since = db.scalar(select(Match.id).where(unwanted, queue.IS_DONE))
    if stage.fit_number != plan.snapshot.fit_number or has_ended_since or not stage.is_current:
        return False
    stage.fit_number += 1
    stage.fitted_changes = plan.snapshot.changes
    stage.planned_at = plan.snapshot.at
    stage.is_over = plan.is_over
    stage.fit = plan.fit
    stage.crosstable = plan.crosstable
    for start in range(0, len(plan.newly_fitted), _IDS_AT_ONCE):
        batch = Match.id.in_(plan.newly_fitted[start : start + _IDS_AT_ONCE])
        marking = update(Match).where(batch).values(fit_number=stage.fit_number)
        db.execute(marking, execution_options={"synchronize_session": False})
    if plan.chart_points:
        db.execute(insert(RatingPoint), [_point(stage, each) for each in plan.chart_points])
    db.execute(delete(Match).where(unwanted))
    _queue(db, stage, plan.new_matches[:MATCHES_AT_ONCE])
    queue.drop_outdated(db)
    return True


def queue_more(db: Session, stage: StoredStage, plan: Plan) -> None:
    """The rest of a plan that was just stored, in transactions so short that no worker notices.

    Each counts as a new plan, so two schedulers can't both queue what is owed.
    """
    for start in range(MATCHES_AT_ONCE, len(plan.new_matches), MATCHES_AT_ONCE):
        fit_number = stage.fit_number
        with writing(db):
            if stage.fit_number != fit_number or not stage.is_current:
                return
            stage.fit_number += 1
            some = plan.new_matches[start : start + MATCHES_AT_ONCE]
            queue.drop_outdated(db, Match.id.in_(_queue(db, stage, some)))


def _queue(
    db: Session, stage: StoredStage, matches: Sequence[tuple[MatchKind, Pairing]]
) -> list[int]:
    moment = now(db)
    # So that they are claimed in this order.
    rows = [_match(stage, *each, moment + place * 1e-6) for place, each in enumerate(matches)]
    return queue.add_matches(db, rows)


def _point(stage: StoredStage, standing: Standing) -> dict[str, Any]:
    return {
        "stage_id": stage.id,
        "version_id": version_id_of(standing.name),
        "elo": standing.elo,
        "low": standing.interval[0],
        "high": standing.interval[1],
    }


def _match(stage: StoredStage, kind: MatchKind, pairing: Pairing, moment: float) -> dict[str, Any]:
    match = queue.new_match(kind, list(map(version_id_of, pairing.lineup)), pairing.deals, moment)
    if pairing.has_guest:
        match["most_seconds"] = GUEST_SECONDS
    if pairing.is_placement:
        match["queue_order"] -= queue.PLACEMENT_HEAD_START
    return match | {
        "contest_id": stage.contest_id,
        "stage_id": stage.id,
        "rules": stage.rules,
        "seed": pairing.seed or match["seed"],
        "first_deal": pairing.first_deal,
        "is_for_spare_time": pairing.is_for_spare_time,
    }
