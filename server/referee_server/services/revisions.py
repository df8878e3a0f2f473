"""A final's standings, once it is played. They never change: a correction is a new revision."""

import time
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from referee_server.db import Match, Participant, Revision, RoundRobin, User
from referee_server.services import bots
from referee_server.services.leaderboards import as_row, unfitted
from referee_server.services.site import log_act


def is_played(db: Session, final: RoundRobin) -> bool:
    unplayed = select(Match.id).filter_by(round_robin_id=final.id).where(Match.state != "done")
    return not (
        final.changes != final.fitted_changes
        or (final.contest.is_paused and not final.is_over)
        or db.scalar(unplayed.limit(1))
        or db.scalar(select(Match.id).where(unfitted(final)).limit(1))
    )


def _last_revision(db: Session, final: RoundRobin) -> Revision | None:
    query = select(Revision).filter_by(contest_id=final.contest_id)
    return db.scalar(query.order_by(Revision.number.desc()).limit(1))


def _excluded(final: RoundRobin) -> list[int]:
    return sorted(set((final.fit or {}).get("excluded", ())) & set(final.finalists or ()))


def is_concluded(db: Session, final: RoundRobin) -> bool:
    """Whether the last revision is of these games and these bots."""
    last = _last_revision(db, final)
    if not (last and last.round_robin_id == final.id and final.changes == final.fitted_changes):
        return False
    return bool(last.content["excluded"] == _excluded(final))


def conclude(db: Session, final: RoundRobin) -> None:
    """Make a revision if all is played, and one is called for."""
    if not (final.is_current and is_played(db, final)) or is_concluded(db, final):
        return
    final.is_over, last, why = True, _last_revision(db, final), "The final."
    if last:
        is_same = last.round_robin_id == final.id
        why = "A bot was disqualified or reinstated." if is_same else "The final was run again."
    db.add(
        Revision(
            contest_id=final.contest_id,
            round_robin_id=final.id,
            number=last.number + 1 if last else 1,
            why=why,
            content=_content(db, final) | {"excluded": _excluded(final)},
        )
    )


def _content(db: Session, final: RoundRobin) -> dict[str, Any]:
    assert final.fit
    versions = {each.id: each for each in db.scalars(bots.versions_in(final.contest))}
    played = select(
        Match.kind,
        Match.lineup,
        Match.games,
        Participant.version_id,
        Participant.points,
        Participant.faults,
    )
    grades: dict[str, dict[str, Any]] = {
        str(each): {"faults": 0, "house": {}} for each in final.finalists or ()
    }
    for kind, lineup, games, version_id, points, faults in db.execute(
        played.join(Participant).where(Match.round_robin_id == final.id)
    ):
        grade = grades[str(version_id)]
        grade["faults"] += faults
        if kind == "grading" and version_id == lineup[0]:
            before = grade["house"].get(name := versions[lineup[1]].bot.name, (0, 0))
            grade["house"][name] = (before[0] + points, before[1] + games)
    return {
        "rows": [as_row(each, versions[int(each["name"])]) for each in final.fit["standings"]],
        "grades": grades,
        "games": final.fit["games"],
        "rules": final.rules,
    }


def publish(db: Session, by: User, revision: Revision) -> None:
    revision.published_at = revision.published_at or time.time()
    log_act(db, by, f"published revision {revision.number} of the final of {revision.contest.slug}")
