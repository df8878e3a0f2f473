"""Which match a worker takes next.

Checks go first, and the contest that has fewest waiting goes first among them. For other matches
the contests take turns. So a large contest never keeps a small one waiting for long.

A claim holds the lock that all writers share. So its queries are built once, and none of them reads
more of the queue's matches than the first few.
"""

import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, case, exists, func, or_, select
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
_MOMENT = bindparam("moment", type_=Match.held_until.type)
_IS_AWAITED = Match.is_for_spare_time.is_(False)
_IS_UNFINISHED = or_(*(Match.state == state for state in queue.UNFINISHED))


def in_queue(role: Role) -> ColumnElement[bool]:
    return Match.kind == MatchKind.LIVE if role == Role.TABLES else Match.kind != MatchKind.LIVE


def _requests(kind: MatchKind, *columns: Any) -> Select[Any]:
    """Checks or challenges, each with the version, the bot and any entrant that it is for."""
    query = select(*columns).select_from(Match).join(Participant).join(Version).join(Bot)
    query = query.outerjoin(Entrant, Bot.entrant)
    return query.where(Match.kind == kind, Participant.place == 0).correlate(None)


def _is_behind_their_own(kind: MatchKind, moment: Any) -> ColumnElement[bool]:
    """Selects the requests that must wait because their entrant has one of that kind running."""
    busy = _requests(kind, Entrant.id).where(
        Match.state == MatchState.RUNNING, Match.held_until > moment
    )
    theirs = _requests(kind, Match.id).where(_IS_UNFINISHED, Entrant.id.in_(busy))
    return and_(Match.kind == kind, Match.id.in_(theirs))


def claimable(role: Role, moment: Any) -> ColumnElement[bool]:
    """Selects matches that are waiting, or whose worker has stopped renewing its lease."""
    paused = select(Contest.id).filter_by(is_paused=True).correlate(None)
    return and_(
        _IS_UNFINISHED,
        Match.held_until <= moment,
        in_queue(role),
        or_(Match.kind.in_(queue.NEVER_PAUSED), Match.contest_id.not_in(paused)),
        *(~_is_behind_their_own(kind, moment) for kind in queue.REQUESTED),
    )


class _Queries:
    """For a worker in that role, which lacks those packages. Each needs the `moment`."""

    def __init__(self, role: Role, lacking: Lacking) -> None:
        is_playable = and_(claimable(role, _MOMENT), can_be_played_without(lacking))
        playable = select(Match).where(is_playable).limit(1)
        self.any_work = playable.with_only_columns(Match.id)
        self.awaited_work = self.any_work.where(_IS_AWAITED)
        self.for_spare_time = playable.order_by(Match.id)

        checks = select(Match.contest_id, func.count().label("waiting")).group_by(Match.contest_id)
        backlog = checks.where(Match.kind == MatchKind.TRIAL, _IS_UNFINISHED).subquery()
        is_resting = func.coalesce(Entrant.rested_at, 0) > _MOMENT
        its_turn_at = case(
            (Entrant.rested_at > Match.created_at, Entrant.rested_at), else_=Match.created_at
        )
        self.next_to_be_checked = (
            _requests(MatchKind.TRIAL, Match.contest_id, Bot.entrant_id, is_resting.label("rests"))
            .join(backlog, backlog.c.contest_id == Match.contest_id)
            .where(is_playable)
            .order_by(is_resting, backlog.c.waiting, its_turn_at, Match.id)
            .limit(1)
        )
        self.their_newest_check = (
            _requests(MatchKind.TRIAL, Match)
            .join(Submission)
            .where(is_playable, Bot.contest_id == bindparam("contest"))
            .where(Bot.entrant_id.is_not_distinct_from(bindparam("entrant")))
            .order_by(Submission.received_at.desc(), Submission.id.desc())
            .limit(1)
        )

        in_order = playable.where(_IS_AWAITED, Match.kind != MatchKind.TRIAL)
        self.of_any_contest = in_order.order_by(Match.queue_order, Match.id)
        resting = _requests(MatchKind.CHALLENGE, Match.id).where(_IS_UNFINISHED, is_resting)
        is_due = or_(Match.kind != MatchKind.CHALLENGE, Match.id.not_in(resting))
        # An index has each state's matches in order, but not both states' together.
        self.of_a_contest = {
            state: self.of_any_contest.filter_by(
                state=state, contest_id=bindparam("contest")
            ).where(is_due)
            for state in queue.UNFINISHED
        }


_queries = lru_cache(maxsize=4)(_Queries)


def _has_unfinished(*kinds: MatchKind) -> ColumnElement[bool]:
    is_of_a_kind = or_(*(Match.kind == kind for kind in kinds))
    return exists().where(Match.contest_id == Contest.id, is_of_a_kind, _IS_UNFINISHED)


_BUSY_CONTESTS = select(
    Contest.id,
    _has_unfinished(MatchKind.TRIAL).label("has_checks"),
    Contest.id.in_(
        select(Match.contest_id).where(
            Match.state == MatchState.RUNNING, Match.held_until <= _MOMENT
        )
    ).label("has_lapsed"),
).where(_has_unfinished(*MatchKind))
_RECENT = (
    select(Match.contest_id, Match.seconds)
    .where(Match.finished_at.is_not(None))
    .order_by(Match.finished_at.desc())
    .limit(_RECENT_MATCHES)
)
_RUNNING = select(Match.contest_id).where(
    Match.state == MatchState.RUNNING, Match.held_until > _MOMENT, in_queue(Role.MATCHES)
)


def has_awaited_work(db: Session, installed: Collection[int] = ()) -> bool:
    """Whether a match for spare time must give way."""
    query = _queries(Role.MATCHES, lacking_from(db, installed)).awaited_work
    return bool(db.scalar(query, {"moment": now(db)}))


def has_work(db: Session, installed: Collection[int] = ()) -> bool:
    """Whether any match waits for this worker, so that the coach must give way."""
    query = _queries(Role.MATCHES, lacking_from(db, installed)).any_work
    return bool(db.scalar(query, {"moment": now(db)}))


def _in_turn(db: Session, contests: list[Any], moment: float) -> list[Any]:
    """First the contest that has the fewest workers now, or else has lately had the least time."""
    if len(contests) < 2:
        return contests
    workers = Counter(db.scalars(_RUNNING, {"moment": moment}))
    recent = db.execute(_RECENT).all()

    def service(contest: Any) -> tuple[int, float]:
        return workers[contest.id], sum(each for number, each in recent if number == contest.id)

    return sorted(contests, key=service)


def _choices(db: Session, queries: _Queries, moment: float) -> Iterator[Match | None]:
    """From the most urgent kind of work to the least, the first match of each.

    Entrants' checks go in turn, with each one's newest upload before their older ones. What an
    entrant who is resting has asked for comes after all else that is awaited.
    """
    at = {"moment": moment}
    contests = list(db.execute(_BUSY_CONTESTS, at))
    check = None
    if any(each.has_checks for each in contests) and (
        whose := db.execute(queries.next_to_be_checked, at).first()
    ):
        theirs = {"contest": whose.contest_id, "entrant": whose.entrant_id}
        check = db.scalar(queries.their_newest_check, at | theirs)
        if not whose.rests:
            yield check
    for contest in _in_turn(db, contests, moment):
        states = queue.UNFINISHED if contest.has_lapsed else [MatchState.WAITING]
        firsts = (
            db.scalar(queries.of_a_contest[each], at | {"contest": contest.id}) for each in states
        )
        yield min(filter(None, firsts), key=lambda each: (each.queue_order, each.id), default=None)
    if contests:
        yield db.scalar(queries.of_any_contest, at)
        yield check
        yield db.scalar(queries.for_spare_time, at)


def claim(
    db: Session,
    role: Role,
    lease_seconds: float,
    worker: str | None = None,
    installed: Collection[int] = (),
) -> Match | None:
    moment = now(db)
    queries = _queries(role, lacking_from(db, installed))
    while match := next(filter(None, _choices(db, queries, moment)), None):
        if queue.is_outdated(db, match, moment):
            queue.drop_outdated(db)
            continue
        if match.state == MatchState.RUNNING:
            match.error = "Its worker stopped answering."
        if match.tries >= queue.MOST_TRIES:
            queue.set_aside(db, match)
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
