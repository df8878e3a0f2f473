"""Matches as work: added, claimed under a lease, and set aside if they keep failing."""

import secrets
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, func, or_, select, update
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee.match.trial import TRIAL_DEALS
from referee_server.db import Bot, Contest, Match, Participant, User, Version, now
from referee_server.services.contests import note_change
from referee_server.services.refusals import Refused
from referee_server.services.site import log_act

MATCH_SECONDS = 30
MOST_TRIES = 5
UNFINISHED = ("waiting", "running")
NOT_DONE = Match.state.in_((*UNFINISHED, "set aside"))
LACKS = "The server lacks a toolchain."
"""Starts the one kind of error that owners are shown. Others may name paths on the host."""
# Matches go in order of age, and these count as that many seconds older. So a ladder's match can
# be overtaken by new versions' first matches, but not for ever.
HEAD_START = {
    "trial": 2e8,
    "final": 1e8,
    "grading": 1e8,
    "placement": 300,
    "challenge": 120,
    "ladder": 0,
    "live": 0,
}
_NOT_ITS_FAULT = (
    "This is not your bot's fault: the server could not check it."
    " An organiser can have it tried again."
)


def add_match(
    db: Session,
    contest: Contest,
    kind: str,
    lineup: Sequence[int],
    deals: int,
    *,
    goes_as: str | None = None,
    **fields: Any,
) -> Match:
    fields = {"rules": contest.rules, "seed": new_seed(), "most_seconds": MATCH_SECONDS} | fields
    match = Match(
        contest_id=contest.id,
        kind=kind,
        lineup=list(lineup),
        deals=deals,
        turn=now(db) - HEAD_START[goes_as or kind],
        **fields,
        participants=[
            Participant(place=place, version_id=each) for place, each in enumerate(lineup)
        ],
    )
    db.add(match)
    return match


def add_check(db: Session, version: Version) -> None:
    """Checks go first, but only one for each entrant: their others wait their turn."""
    theirs = Match.participants.any(Participant.version_id == version.id)
    db.execute(delete(Match).filter_by(kind="trial", state="set aside").where(theirs))
    checking = (
        select(func.count(Version.id))
        .join(Bot)
        .where(
            Version.status == "checking",
            Bot.entrant_id == version.bot.entrant_id,
            Bot.contest_id == version.bot.contest_id,
        )
    )
    goes_as = "trial" if db.scalar(checking) == 1 else "ladder"
    add_match(db, version.bot.contest, "trial", [version.id], TRIAL_DEALS, goes_as=goes_as)


def in_queue(role: str) -> ColumnElement[bool]:
    return Match.kind == "live" if role == "tables" else Match.kind != "live"


def claimable(role: str, moment: float) -> ColumnElement[bool]:
    """Waiting, or held by a worker that has stopped renewing its lease."""
    paused = select(Contest.id).filter_by(is_paused=True)
    return and_(
        Match.state.in_(UNFINISHED),
        Match.held_until <= moment,
        in_queue(role),
        or_(Match.kind.in_(("trial", "live")), Match.contest_id.not_in(paused)),
    )


def claim(db: Session, role: str, lease_seconds: float) -> Match | None:
    moment = now(db)
    query = select(Match).where(claimable(role, moment)).order_by(Match.turn, Match.id).limit(1)
    while match := db.scalar(query):
        if match.state == "running":
            match.error = "Its worker stopped answering."
        if match.tries >= MOST_TRIES:
            _set_aside(db, match)
            continue
        match.state, match.lease = "running", secrets.token_hex(8)
        match.held_until, match.tries = moment + lease_seconds, match.tries + 1
        return match
    return None


def seconds_allowed(match: Match) -> float:
    """Less at each try, so that it gets through where workers keep dying."""
    return match.most_seconds / 4.0 ** (match.tries - 1)


def held(db: Session, match_id: int, lease: str) -> Match | None:
    """The match, unless it has been given to another worker or dropped."""
    return db.scalar(select(Match).filter_by(id=match_id, state="running", lease=lease))


def renew(db: Session, match_id: int, lease: str, lease_seconds: float) -> bool:
    match = held(db, match_id, lease)
    if match:
        match.held_until = now(db) + lease_seconds
    return bool(match)


def give_back(db: Session, match: Match) -> None:
    """The worker is stopping or unwell, which is no mark against the match."""
    match.state, match.lease, match.held_until = "waiting", None, 0
    match.tries -= 1


def fail(db: Session, match: Match, error: str) -> None:
    match.state, match.lease, match.error = "waiting", None, error
    match.held_until = now(db) + match.tries / 2
    if match.tries >= MOST_TRIES:
        _set_aside(db, match)


def _set_aside(db: Session, match: Match) -> None:
    match.state, match.lease = "set aside", None
    if match.kind == "trial":
        version = match.participants[0].version
        version.status, version.reason = "failed", _NOT_ITS_FAULT
        if (match.error or "").startswith(LACKS):
            version.reason += f"\n{match.error}"
    note_change(db, match.contest_id)


def retry(db: Session, by: User, match: Match) -> None:
    if match.state != "set aside":
        raise Refused("That match is not set aside.", 409)
    match.state, match.tries, match.held_until = "waiting", 0, 0
    if match.kind == "trial":
        checking = update(Version).filter_by(id=match.lineup[0])
        db.execute(checking.values(status="checking", reason=None))
    log_act(db, by, f"had match {match.id} tried again")
    note_change(db, match.contest_id)
