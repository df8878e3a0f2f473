"""What a contest's staff are told of a cup before its evening."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Match, StoredCup, Study
from referee_server.services.coaching import studies
from referee_server.services.cups import cups, evening, knock_out
from referee_server.services.stages import bookings, final, revisions


class CupProgress(NamedTuple):
    waits_for: str | None
    ties: int
    ties_decided: int
    """Neither counts a bye, once it is known to be one."""
    set_aside: list[str]
    """The ties that wait for a match that was set aside, in words."""
    charts_waiting: int
    warnings: list[str]
    revision_to_publish: int | None
    """The final's, if the evening has shown it and the site still keeps it private."""


def progress_of(db: Session, cup: StoredCup) -> CupProgress:
    absent = cups.absent_among(db, cup.standings)
    counted = cup.outcome["absent"] if cup.reached and cup.outcome else absent
    matches = bookings.in_order(bookings.booked_matches(db, cup.stage))
    fixtures = knock_out.as_stage(cup, matches, counted).fixtures
    ties = [each for each in fixtures if each.tie or not each.is_decided]
    is_its_own = Study.match_id.in_(select(Match.id).filter_by(stage_id=cup.stage_id))
    return CupProgress(
        waits_for=None if cup.reached else evening.why_unready(cup, absent),
        ties=len(ties),
        ties_decided=sum(each.is_decided for each in ties),
        set_aside=sorted(set(map(_rivals_in, knock_out.set_aside(db, cup)))),
        charts_waiting=studies.count(db, studies.IS_UNFINISHED, is_its_own),
        warnings=(
            _warnings_after_podium(db, cup)
            if cup.finished_at
            else _warnings(db, cup, set(absent) & set(cup.seeds))
        ),
        revision_to_publish=_revision_to_publish(db, cup),
    )


def _rivals_in(match: Match) -> str:
    return " against ".join(sorted({each.version.bot.name for each in match.participants}))


def _revision_to_publish(db: Session, cup: StoredCup) -> int | None:
    latest = revisions.latest(db, cup.contest) if cup.finished_at else None
    if latest and latest.number == cup.revision_number and not latest.published_at:
        return latest.number
    return None


def _warnings_after_podium(db: Session, cup: StoredCup) -> list[str]:
    latest = revisions.latest(db, cup.contest) if cup.revision_number else None
    if not latest or latest.number == cup.revision_number or latest.published_at:
        return []
    return [
        f"The final has changed since revision {cup.revision_number}, which the evening showed. Its"
        " latest standings are still private. Check them on the Final tab, and publish them there."
    ]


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
        elif not final.is_up_to_date(db, cup.contest):
            warnings.append("The final is being played on, so its standings may change.")
        if latest.published_at:
            warnings.append("The final is published, so its standings will be no surprise.")
    if not cup.stage.rules.agrees_with(cup.contest.rules):
        warnings.append("The cup's rules are not the contest's present ones.")
    return warnings
