"""Which match a worker takes next. A large contest must never keep a small one waiting for long.

A claim holds the lock that all writers share, and the database's statistics on a queue are always
out of date. So the queries are plain, they are built once, they bypass the session's bookkeeping,
and the choosing is done here.
"""

import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, bindparam, func, or_, select
from sqlalchemy.orm import Session

from referee_server.db import (
    Bot,
    Contest,
    Entrant,
    Match,
    MatchKind,
    MatchState,
    Participant,
    Role,
    Submission,
    Version,
    now,
)
from referee_server.services.contests.packages import Lacking, can_be_played_without, lacking_from
from referee_server.services.matches import queue

_RECENT_MATCHES = 50
_RECENT = (
    select(Match.contest_id, Match.seconds)
    .where(Match.finished_at.is_not(None))
    .order_by(Match.finished_at.desc())
    .limit(_RECENT_MATCHES)
)
_IS_WAITING = Match.state == MatchState.WAITING
_IS_REQUESTED = Match.kind.in_(queue.REQUESTED)


class _Candidate(NamedTuple):
    id: int
    contest_id: int
    queue_order: float


class _Unfinished(NamedTuple):
    """A match that is running, or a check or a challenge that waits."""

    id: int
    contest_id: int
    queue_order: float
    kind: MatchKind
    is_for_spare_time: bool
    is_playable: bool
    is_held: bool
    # The rest are read only for checks and challenges.
    created_at: float = 0
    entrant_id: int | None = None
    sent_at: float | None = None
    rested_at: float = 0


def in_queue(role: Role) -> ColumnElement[bool]:
    return Match.kind == MatchKind.LIVE if role == Role.TABLES else Match.kind != MatchKind.LIVE


def is_free(role: Role, moment: Any) -> ColumnElement[bool]:
    """Of the unfinished matches, selects those that no lease, postponement or pause holds."""
    paused = select(Contest.id).filter_by(is_paused=True).correlate(None)
    is_never_paused = or_(*(Match.kind == kind for kind in queue.NEVER_PAUSED))
    is_unpaused = or_(is_never_paused, Match.contest_id.not_in(paused))
    return and_(in_queue(role), Match.held_until <= moment, is_unpaused)


class _Queries:
    """For a worker in that role, which lacks those packages. Each needs the `moment`."""

    def __init__(self, role: Role, lacking: Lacking) -> None:
        moment = bindparam("moment", type_=Match.held_until.type)
        is_playable = and_(is_free(role, moment), can_be_played_without(lacking))
        facts = select(
            Match.id,
            Match.contest_id,
            Match.queue_order,
            Match.kind,
            Match.is_for_spare_time,
            is_playable,
            and_(Match.state == MatchState.RUNNING, Match.held_until > moment),
        )
        self.running = facts.where(Match.state == MatchState.RUNNING)

        waiting = select(Match.id).where(_IS_WAITING, Match.contest_id == Contest.id).limit(1)
        is_ordinary = and_(*(Match.kind != kind for kind in queue.REQUESTED))
        first = waiting.where(is_ordinary, is_playable, Match.is_for_spare_time.is_(False))
        first = first.order_by(Match.queue_order)
        requested = [waiting.filter_by(kind=kind).order_by(Match.id) for kind in queue.REQUESTED]
        self.contests = select(
            Contest.id,
            first.scalar_subquery().label("first"),
            first.with_only_columns(Match.queue_order).scalar_subquery().label("queue_order"),
            func.coalesce(*(each.scalar_subquery() for each in requested)).label("request"),
        )

        sent = select(func.max(Submission.received_at)).where(Submission.version_id == Version.id)
        self.requests = (
            facts.add_columns(Match.created_at, Bot.entrant_id, sent.scalar_subquery())
            .add_columns(func.coalesce(Entrant.rested_at, 0))
            .select_from(Match)
            .join(Participant)
            .join(Version)
            .join(Bot)
            .outerjoin(Entrant, Bot.entrant)
            .where(Match.state.in_(queue.UNFINISHED), _IS_REQUESTED, Participant.place == 0)
        )
        spare = select(Match.id).where(Match.state.in_(queue.UNFINISHED), Match.is_for_spare_time)
        self.for_spare_time = spare.where(is_playable)


_queries = lru_cache(maxsize=4)(_Queries)


def _free_requests(requests: Sequence[_Unfinished], kind: MatchKind) -> list[_Unfinished]:
    """An entrant has only one check running at a time, and one challenge."""
    busy = {each.entrant_id for each in requests if each.kind == kind and each.is_held} - {None}
    return [
        each
        for each in requests
        if each.kind == kind and each.is_playable and each.entrant_id not in busy
    ]


def _next_check(checks: Sequence[_Unfinished], moment: float) -> _Unfinished:
    """From the contest that has fewest. Its entrants go in turn, each with their newest upload."""
    backlog = Counter(each.contest_id for each in checks)

    def turn(check: _Unfinished) -> tuple[bool, int, float, int]:
        its_turn_at = max(check.rested_at, check.created_at)
        return check.rested_at > moment, backlog[check.contest_id], its_turn_at, check.id

    first = min(checks, key=turn)
    whose = first.contest_id, first.entrant_id
    theirs = [each for each in checks if (each.contest_id, each.entrant_id) == whose]
    return max(theirs, key=lambda each: (each.sent_at or 0, each.id))


def _next_in_turn(
    connection: Connection,
    matches: Sequence[_Candidate | _Unfinished],
    running: Sequence[_Unfinished],
) -> int:
    """From the contest that has the fewest workers now, or else has lately had the least time."""
    workers = Counter(
        each.contest_id for each in running if each.is_held and each.kind != MatchKind.LIVE
    )
    seconds = dict.fromkeys((each.contest_id for each in matches), 0.0)
    if len(seconds) > 1:
        for contest_id, taken in connection.execute(_RECENT):
            seconds[contest_id] = seconds.get(contest_id, 0) + taken

    def turn(match: _Candidate | _Unfinished) -> tuple[int, float, float, int]:
        return workers[match.contest_id], seconds[match.contest_id], match.queue_order, match.id

    return min(matches, key=turn).id


def _next_awaited(connection: Connection, queries: _Queries, moment: float) -> int | None:
    """Checks come first, and what a resting entrant has asked for comes last."""
    at = {"moment": moment}
    running = [_Unfinished(*row) for row in connection.execute(queries.running, at)]
    contests = connection.execute(queries.contests, at).all()
    lapsed = [each for each in running if each.is_playable and not each.is_for_spare_time]
    requests = []
    if any(each.request for each in contests) or any(e.kind in queue.REQUESTED for e in lapsed):
        requests = [_Unfinished(*row) for row in connection.execute(queries.requests, at)]
    checks = _free_requests(requests, MatchKind.TRIAL)
    check = _next_check(checks, moment) if checks else None
    if check and check.rested_at <= moment:
        return check.id
    challenges = _free_requests(requests, MatchKind.CHALLENGE)
    due: list[_Candidate | _Unfinished] = [
        *(_Candidate(each.first, each.id, each.queue_order) for each in contests if each.first),
        *(each for each in lapsed if each.kind not in queue.REQUESTED),
        *(each for each in challenges if each.rested_at <= moment),
    ]
    if matches := due or challenges:
        return _next_in_turn(connection, matches, running)
    return check.id if check else None


def _next(connection: Connection, queries: _Queries, moment: float) -> int | None:
    if number := _next_awaited(connection, queries, moment):
        return number
    return min(connection.scalars(queries.for_spare_time, {"moment": moment}), default=None)


def has_awaited_work(db: Session, installed: Collection[int] = ()) -> bool:
    """Whether a match for spare time must give way."""
    queries = _queries(Role.MATCHES, lacking_from(db, installed))
    return bool(_next_awaited(db.connection(), queries, now(db)))


def has_work(db: Session, installed: Collection[int] = ()) -> bool:
    """Whether any match waits for this worker, so that the coach must give way."""
    queries = _queries(Role.MATCHES, lacking_from(db, installed))
    return bool(_next(db.connection(), queries, now(db)))


def claim(
    db: Session,
    role: Role,
    lease_seconds: float,
    worker: str | None = None,
    installed: Collection[int] = (),
) -> Match | None:
    moment = now(db)
    queries = _queries(role, lacking_from(db, installed))
    while number := _next(db.connection(), queries, moment):
        match = db.get_one(Match, number)
        # One that is only waiting is dropped as soon as it is outdated.
        if match.started_at and queue.drop_outdated(db, Match.id == match.id):
            continue
        if match.state == MatchState.RUNNING:
            match.error = "Its worker stopped answering."
        if match.tries >= queue.MOST_TRIES:
            queue.set_aside(db, match)
            db.flush()
            continue
        match.state = MatchState.RUNNING
        match.lease = secrets.token_hex(8)
        match.held_until = moment + lease_seconds
        match.tries += 1
        match.worker = worker
        match.started_at = moment
        if match.kind == MatchKind.TRIAL:
            match.rules = match.contest.rules
        queue.charge_entrant(db, match)
        return match
    return None
