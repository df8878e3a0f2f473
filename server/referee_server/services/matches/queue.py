"""Matches as work: added, claimed under a lease, and set aside if they keep failing."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, case, delete, or_, select, update
from sqlalchemy.orm import Session

from referee.match.deals import new_seed
from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Match,
    MatchKind,
    MatchState,
    Participant,
    Role,
    StoredStage,
    Submission,
    User,
    Version,
    VersionStatus,
    now,
)
from referee_server.services.audit_log import log_act
from referee_server.services.contests.contests import note_change
from referee_server.services.contests.packages import can_be_played_with
from referee_server.services.refusals import Refused

MATCH_SECONDS = 30
MOST_TRIES = 5
UNFINISHED = (MatchState.WAITING, MatchState.RUNNING)
NOT_DONE = Match.state.in_((*UNFINISHED, MatchState.SET_ASIDE))
_IS_AWAITED = Match.is_for_spare_time.is_(False)
LACKS = "The server lacks a toolchain."
"""Starts the one kind of error that owners are shown. Others may name paths on the host."""
# Checks have an order of their own. Other matches go in order of age, and these count as that many
# seconds older. So a ladder's match can be overtaken by new versions' first ones, but not for ever.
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
_REQUESTED = (MatchKind.TRIAL, MatchKind.CHALLENGE)
_NEVER_PAUSED = (MatchKind.TRIAL, MatchKind.LIVE)
_NOT_ITS_FAULT = (
    "This is not your bot's fault: the server could not check it."
    " An organiser can have it tried again."
)
_CANCELLED = (
    "An organiser stopped its check. They can have it tried again, or you can send it again."
)


def add_match(
    db: Session, contest: Contest, kind: MatchKind, lineup: Sequence[int], deals: int
) -> Match:
    match = Match(
        contest_id=contest.id,
        kind=kind,
        rules=contest.rules,
        lineup=list(lineup),
        seed=new_seed(),
        deals=deals,
        most_seconds=MATCH_SECONDS,
        queue_order=now(db) - _HEAD_START.get(kind, 0),
        participants=[
            Participant(place=place, version_id=each) for place, each in enumerate(lineup)
        ],
    )
    db.add(match)
    return match


def in_queue(role: Role) -> ColumnElement[bool]:
    return Match.kind == MatchKind.LIVE if role == Role.TABLES else Match.kind != MatchKind.LIVE


def _requests(kind: MatchKind, *columns: Any) -> Select[Any]:
    """Checks or challenges, each with the version, the bot and any entrant that it is for."""
    query = select(*columns).select_from(Match).join(Participant).join(Version).join(Bot)
    query = query.outerjoin(Entrant, Bot.entrant)
    return query.where(Match.kind == kind, Participant.place == 0).correlate(None)


def _behind_their_own(kind: MatchKind, moment: float) -> Select[Any]:
    """The requests that must wait because their entrant has one of that kind running."""
    busy = _requests(kind, Entrant.id).where(
        Match.state == MatchState.RUNNING, Match.held_until > moment
    )
    return _requests(kind, Match.id).where(Match.state.in_(UNFINISHED), Entrant.id.in_(busy))


def claimable(role: Role, moment: float) -> ColumnElement[bool]:
    """Selects matches that are waiting, or whose worker has stopped renewing its lease."""
    paused = select(Contest.id).filter_by(is_paused=True).correlate(None)
    return and_(
        Match.state.in_(UNFINISHED),
        Match.held_until <= moment,
        in_queue(role),
        or_(Match.kind.in_(_NEVER_PAUSED), Match.contest_id.not_in(paused)),
        *(Match.id.not_in(_behind_their_own(kind, moment)) for kind in _REQUESTED),
    )


def _playable(
    db: Session, role: Role, moment: float, installed: Collection[int]
) -> ColumnElement[bool]:
    """Selects what a worker may claim that has those sets of packages."""
    return and_(claimable(role, moment), can_be_played_with(db, installed))


def has_awaited_work(db: Session, installed: Collection[int] = ()) -> bool:
    """Whether a match for spare time must give way."""
    is_playable = _playable(db, Role.MATCHES, now(db), installed)
    return bool(db.scalar(select(Match.id).where(is_playable, _IS_AWAITED).limit(1)))


def has_work(db: Session, installed: Collection[int] = ()) -> bool:
    """Whether any match waits for this worker, so that the coach must give way."""
    is_playable = _playable(db, Role.MATCHES, now(db), installed)
    return bool(db.scalar(select(Match.id).where(is_playable).limit(1)))


def _next_for_spare_time(db: Session, is_playable: ColumnElement[bool]) -> Match | None:
    return db.scalar(select(Match).where(is_playable).order_by(Match.id).limit(1))


def _next(db: Session, is_playable: ColumnElement[bool], moment: float) -> Match | None:
    """Checks go first: entrants in turn, and each one's newest upload before their older ones.

    What an entrant who is resting has asked for goes last.
    """
    is_free = and_(is_playable, _IS_AWAITED)
    its_turn_at = case(
        (Entrant.rested_at > Match.created_at, Entrant.rested_at), else_=Match.created_at
    )
    turns = _requests(MatchKind.TRIAL, Bot.entrant_id, Entrant.rested_at).where(is_free)
    first = db.execute(turns.order_by(its_turn_at, Match.id).limit(1)).first()
    if not first or (first.rested_at or 0) > moment:
        resting = _requests(MatchKind.CHALLENGE, Match.id).where(
            NOT_DONE, Entrant.rested_at > moment
        )
        others = select(Match).where(is_free, Match.kind != MatchKind.TRIAL)
        match = db.scalar(
            others.order_by(Match.id.in_(resting), Match.queue_order, Match.id).limit(1)
        )
        if match or not first:
            return match
    theirs = _requests(MatchKind.TRIAL, Match).where(is_free, Bot.entrant_id == first.entrant_id)
    newest_first = theirs.join(Submission).order_by(
        Submission.received_at.desc(), Submission.id.desc()
    )
    check: Match | None = db.scalar(newest_first.limit(1))
    return check


def claim(
    db: Session,
    role: Role,
    lease_seconds: float,
    worker: str | None = None,
    installed: Collection[int] = (),
) -> Match | None:
    moment = now(db)
    drop_outdated(db)
    is_playable = _playable(db, role, moment, installed)
    while match := _next(db, is_playable, moment) or _next_for_spare_time(db, is_playable):
        if match.state == MatchState.RUNNING:
            match.error = "Its worker stopped answering."
        if match.tries >= MOST_TRIES:
            _set_aside(db, match)
            continue
        match.state = MatchState.RUNNING
        match.lease = secrets.token_hex(8)
        match.held_until = moment + lease_seconds
        match.tries += 1
        match.worker = worker
        match.started_at = moment
        if match.kind == MatchKind.TRIAL:
            match.rules = match.contest.rules
        charge_entrant(db, match)
        return match
    return None


def charge_entrant(db: Session, match: Match) -> None:
    """After a check or a challenge, its entrant rests for as long as it took."""
    if match.kind in _REQUESTED and (entrant := match.participants[0].version.bot.entrant):
        moment = now(db)
        entrant.rested_at = moment + (moment - (match.started_at or moment))


def drop_outdated(db: Session) -> None:
    """Deletes ladder matches with a retired version, under old rules, or after the deadline."""
    playing = select(StoredStage.id).filter_by(is_current=True, is_over=False)
    has_retired = Match.participants.any(
        Participant.version.has(Version.status != VersionStatus.ACTIVE)
    )
    is_overdue = Match.started_at + _OUTDATED_LEEWAY * Match.most_seconds < now(db)
    outdated = delete(Match).where(
        NOT_DONE,
        Match.kind == MatchKind.LADDER,
        or_(has_retired, Match.stage_id.not_in(playing)),
        or_(Match.state != MatchState.RUNNING, is_overdue),
    )
    db.execute(outdated)


def seconds_allowed(match: Match) -> float:
    """A match's time. It shrinks at each try, so that it can finish where workers keep dying."""
    return match.most_seconds / 4.0 ** (match.tries - 1)


def held(db: Session, match_id: int, lease: str) -> Match | None:
    """The match, unless it has been given to another worker or dropped."""
    return db.scalar(select(Match).filter_by(id=match_id, state=MatchState.RUNNING, lease=lease))


def renew(db: Session, match_id: int, lease: str, lease_seconds: float) -> bool:
    """Extends a lease, and returns whether the worker should go on."""
    match = held(db, match_id, lease)
    if not match:
        return False
    if match.contest.is_paused and match.kind not in _NEVER_PAUSED:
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
        _set_aside(db, match)


def _set_aside(db: Session, match: Match, told_to_owners: str = _NOT_ITS_FAULT) -> None:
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
        _set_aside(db, match, _CANCELLED)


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
