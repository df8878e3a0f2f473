"""What a contest's staff are told of a cup before its evening."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Match, MatchState, StoredCup, Study
from referee_server.services.coaching import studies
from referee_server.services.cups import evening, knock_out
from referee_server.services.stages import bookings, final, revisions


class CupProgress(NamedTuple):
    waits_for: str | None
    ties: int
    ties_decided: int
    """Both count byes too."""
    set_aside: int
    charts_waiting: int
    warnings: list[str]


def progress_of(db: Session, cup: StoredCup) -> CupProgress:
    absent = knock_out.absent_from(db, cup)
    counted = cup.outcome["absent"] if cup.reached and cup.outcome else absent
    fixtures = knock_out.as_stage(cup, bookings.booked_matches(db, cup.stage), counted).fixtures
    is_its_own = Study.match_id.in_(select(Match.id).filter_by(stage_id=cup.stage_id))
    return CupProgress(
        waits_for=evening.waits_for(db, cup),
        ties=len(fixtures),
        ties_decided=sum(each.is_decided for each in fixtures),
        set_aside=final.matches_by_state(db, cup.stage).get(MatchState.SET_ASIDE, 0),
        charts_waiting=studies.count(db, studies.IS_UNFINISHED, is_its_own),
        warnings=[] if cup.finished_at else _warnings(db, cup, set(absent) & set(cup.seeds)),
    )


def _warnings(db: Session, cup: StoredCup, absent: set[int]) -> list[str]:
    warnings = []
    if cup.reached and cup.outcome and not absent.issubset(cup.outcome["absent"]):
        warnings.append(
            "One of its bots was withdrawn or disqualified after the evening began, and still takes"
            " part. To leave it out, run the cup again."
        )
    elif absent:
        warnings.append(
            "One of its bots was withdrawn or disqualified, so its opponent has a bye. To fill the"
            " place, run the cup again."
        )
    if cup.revision_number and (latest := revisions.latest(db, cup.contest)):
        if latest.number != cup.revision_number:
            warnings.append(
                f"The final has changed since revision {cup.revision_number}, which gave this cup"
                " its standings and seeds. To use the latest, run the cup again."
            )
        if latest.published_at:
            warnings.append("The final is published, so its standings will be no surprise.")
    if not cup.stage.rules.agrees_with(cup.contest.rules):
        warnings.append("The cup's rules are not the contest's present ones.")
    return warnings
