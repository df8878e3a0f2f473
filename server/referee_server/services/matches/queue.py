"""Matches as work: added, held under a lease, and set aside if they keep failing."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, insert, or_, select, update
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee_server.db import (
    Contest,
    Match,
    MatchKind,
    MatchState,
    Participant,
    StoredStage,
    User,
    Version,
    VersionStatus,
    now,
)
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import note_change
from referee_server.services.refusals import Refused

MATCH_SECONDS = 30
MOST_TRIES = 5
UNFINISHED = (MatchState.WAITING, MatchState.RUNNING)
NOT_DONE = Match.state.in_((*UNFINISHED, MatchState.SET_ASIDE))
IS_DONE = ~NOT_DONE
"""Asked for an equal state, SQLite would use that index, and read every match on the site."""
LACKS = "The server lacks a toolchain."
"""Starts the one kind of error that owners are shown. Others may name paths on the host."""
# Checks have an order of their own. A contest's other matches go in order of age, and these count
# as that many seconds older. So a new version's first ones overtake the rest, but not for ever.
_HEAD_START = {
    MatchKind.FINAL: 1e8,
    MatchKind.GRADING: 1e8,
    MatchKind.CUP: 1e8,
    MatchKind.CHALLENGE: 120,
}
PLACEMENT_HEAD_START = 300
_OUTDATED_LEEWAY = 2
"""An outdated match is left to finish, unless it takes so many times as long as it should."""
_POSTPONED_SECONDS = 5
REQUESTED = (MatchKind.TRIAL, MatchKind.CHALLENGE)
NEVER_PAUSED = (MatchKind.TRIAL, MatchKind.LIVE)
_NOT_ITS_FAULT = (
    "This is not your bot's fault: the server could not check it."
    " An organiser can have it tried again."
)
_CANCELLED = (
    "An organiser stopped its check. They can have it tried again, or you can send it again."
)


def new_match(kind: MatchKind, lineup: Sequence[int], deals: int, moment: float) -> dict[str, Any]:
    """The columns that a match starts with, besides its contest and its rules."""
    return {
        "kind": kind,
        "lineup": list(lineup),
        "seed": new_seed(),
        "deals": deals,
        "most_seconds": MATCH_SECONDS,
        "queue_order": moment - _HEAD_START.get(kind, 0),
    }


def add_match(
    db: Session, contest: Contest, kind: MatchKind, lineup: Sequence[int], deals: int
) -> Match:
    match = Match(
        **new_match(kind, lineup, deals, now(db)),
        contest_id=contest.id,
        rules=contest.rules,
        participants=[
            Participant(place=place, version_id=each) for place, each in enumerate(lineup)
        ],
    )
    db.add(match)
    return match


def add_matches(db: Session, matches: Sequence[dict[str, Any]]) -> list[int]:
    """The same for many, in two statements. Returns their ids."""
    if not matches:
        return []
    added = db.execute(insert(Match).returning(Match.id, Match.lineup), matches).all()
    seated = [
        {"match_id": number, "place": place, "version_id": version}
        for number, lineup in added
        for place, version in enumerate(lineup)
    ]
    db.execute(insert(Participant), seated)
    return [number for number, _ in added]


def charge_entrant(db: Session, match: Match) -> None:
    """After a check or a challenge, its entrant rests for as long as it took."""
    if match.kind in REQUESTED and (entrant := match.participants[0].version.bot.entrant):
        moment = now(db)
        entrant.rested_at = moment + (moment - (match.started_at or moment))


def drop_outdated(db: Session, *among: ColumnElement[bool]) -> bool:
    """Deletes ladder matches with a retired version, under old rules, or after the deadline.

    Returns whether there were any.
    """
    playing = select(StoredStage.id).filter_by(is_current=True, is_over=False)
    has_retired = Match.participants.any(
        Participant.version.has(Version.status != VersionStatus.ACTIVE)
    )
    is_overdue = Match.started_at + _OUTDATED_LEEWAY * Match.most_seconds < now(db)
    outdated = delete(Match).where(
        *among,
        NOT_DONE,
        Match.kind == MatchKind.LADDER,
        or_(has_retired, Match.stage_id.not_in(playing)),
        or_(Match.state != MatchState.RUNNING, is_overdue),
    )
    return bool(db.scalars(outdated.returning(Match.id)).all())


def seconds_allowed(match: Match) -> float:
    """A match's time. It shrinks at each try, so that it can finish where workers keep dying."""
    return match.most_seconds / 4.0 ** (match.tries - 1)


def held(db: Session, match_id: int, lease: str) -> Match | None:
    """The match, unless it has been given to another worker or dropped."""
    match = db.get(Match, match_id)
    return match if match and match.state == MatchState.RUNNING and match.lease == lease else None


def renew(db: Session, match_id: int, lease: str, lease_seconds: float) -> bool:
    """Extends a lease, and returns whether the worker should go on."""
    match = held(db, match_id, lease)
    if not match or drop_outdated(db, Match.id == match_id):
        return False
    if match.contest.is_paused and match.kind not in NEVER_PAUSED:
        give_back(match)
        return False
    match.held_until = now(db) + lease_seconds
    charge_entrant(db, match)
    return True


def give_back(match: Match) -> None:
    """Returns a match to the queue without counting the try, as when its worker is stopping."""
    match.state = MatchState.WAITING
    match.lease = None
    match.held_until = 0
    match.tries -= 1


def postpone(db: Session, match: Match, error: str) -> None:
    """Gives a match back for a few seconds, with an error for organisers to see."""
    charge_entrant(db, match)
    give_back(match)
    match.error = error
    match.held_until = now(db) + _POSTPONED_SECONDS


def fail(db: Session, match: Match, error: str) -> None:
    charge_entrant(db, match)
    match.state = MatchState.WAITING
    match.lease = None
    match.error = error
    match.held_until = now(db) + match.tries / 2
    if match.tries >= MOST_TRIES:
        set_aside(db, match)


def set_aside(db: Session, match: Match, told_to_owners: str = _NOT_ITS_FAULT) -> None:
    match.state = MatchState.SET_ASIDE
    match.lease = None
    if match.kind == MatchKind.TRIAL:
        version = match.participants[0].version
        version.status = VersionStatus.FAILED
        version.reason = told_to_owners
        if (match.error or "").startswith(LACKS):
            version.reason += f"\n{match.error}"
    note_change(db, match.contest_id)


def cancel(db: Session, by: User, match: Match | None) -> None:
    """Sets a match aside, so that it is not begun again until an organiser retries it."""
    if not match or match.state not in UNFINISHED:
        raise Refused("That match is no longer waiting or running.", 409)
    log_act(db, by, f"cancelled match {match.id}", match.contest)
    if match.kind == MatchKind.LIVE:
        db.delete(match)
    else:
        match.error = f"It was cancelled by {by.name}."
        set_aside(db, match, _CANCELLED)


def put_back(match: Match) -> None:
    match.state = MatchState.WAITING
    match.tries = 0
    match.held_until = 0
    match.error = None


def retry(db: Session, by: User, match: Match) -> None:
    if match.state != MatchState.SET_ASIDE:
        raise Refused("That match is not set aside.", 409)
    put_back(match)
    if match.kind == MatchKind.TRIAL:
        checking = update(Version).filter_by(id=match.lineup[0])
        db.execute(checking.values(status=VersionStatus.CHECKING, reason=None))
    log_act(db, by, f"had match {match.id} tried again", match.contest)
    note_change(db, match.contest_id)
