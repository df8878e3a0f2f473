"""Keeps the queue fed and the ratings fresh. Any number may run at once, or none for a while."""

import logging
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from sqlalchemy import exists, func, or_, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from referee_server.db import (
    Contest,
    Database,
    Match,
    MatchState,
    Role,
    StageKind,
    StoredStage,
    cause_of,
    now,
    writing,
)
from referee_server.services.coaching import studies
from referee_server.services.cups import knock_out
from referee_server.services.matches import claiming, queue
from referee_server.services.matches.broker import make_celery, wake
from referee_server.services.operations import health, housekeeping
from referee_server.services.stages import final, ladder, plans, rule_changes
from referee_server.services.stages.match_book import MatchBook
from referee_server.services.unrated import tables
from referee_server.settings import Settings

log = logging.getLogger(__name__)
ROUND_SECONDS = 0.5
_QUIET_ROUND_SECONDS = 2
"""While there is no news, all that a round can find is that a deadline has passed."""
_TIDY_SECONDS = 600
_REST_FACTOR = 3
"""A stage is planned no more often than once in so many times as long as its last plan took."""
_COMPLAINT_SECONDS = 60
_MOST_PLANS_AT_ONCE = 8
_FORGET_SECONDS = 3600
_IS_UNRATED = exists().where(
    Match.stage_id == StoredStage.id, Match.fit_number.is_(None), queue.IS_DONE
)
_IS_THERE_NEWS = select(
    or_(
        exists().where(Match.state.in_(queue.UNFINISHED)),
        exists().where(studies.IS_UNFINISHED),
        select(StoredStage.id)
        .filter_by(is_current=True)
        .join(Contest, Contest.id == StoredStage.contest_id)
        .filter_by(is_archived=False)
        .where(or_(StoredStage.changes != StoredStage.fitted_changes, _IS_UNRATED))
        .exists(),
    )
)


@dataclass
class _Every:
    seconds: float
    _due_at: float = 0

    def is_due(self) -> bool:
        """True at most once in every `seconds`."""
        if is_due := time.monotonic() >= self._due_at:
            self._due_at = time.monotonic() + self.seconds
        return is_due


class Scheduler:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._celery = make_celery(settings)
        self._reporting = _Every(settings.lease_seconds / 5)
        self._quiet_rounds = _Every(min(_QUIET_ROUND_SECONDS, self._reporting.seconds))
        self._tidying = _Every(_TIDY_SECONDS)
        self._complaining: dict[int, _Every] = defaultdict(lambda: _Every(_COMPLAINT_SECONDS))
        self._rested_at: dict[int, float] = defaultdict(float)
        """When each stage may be planned again."""
        self._examined: set[int] = set()
        """The stages that have been compared with the games that are installed."""
        self._books: dict[int, MatchBook] = defaultdict(MatchBook)
        self._threads = ThreadPoolExecutor(_MOST_PLANS_AT_ONCE)
        self._tending: dict[int, Future[None]] = {}
        """Each contest is tended in a thread, so that a large one holds up no other."""

    def run(self, stopping: threading.Event) -> None:
        # After each query a thread waits this long for its turn, if another is busy with a plan.
        sys.setswitchinterval(0.001)
        while not stopping.is_set():
            try:
                if self._quiet_rounds.is_due() or self.has_news():
                    self.go_round(patience=ROUND_SECONDS)
            except (SQLAlchemyError, OSError) as error:
                log.warning("The database can't be used: %s", cause_of(error))
                stopping.wait(2)
            stopping.wait(ROUND_SECONDS)
        self._threads.shutdown(cancel_futures=True)
        health.sign_off(self._database, Role.SCHEDULER)

    def has_news(self) -> bool:
        """Whether any work is unfinished, or any change or result is in no plan yet."""
        with self._database.engine.connect() as connection:
            return bool(connection.scalar(_IS_THERE_NEWS))

    def go_round(self, patience: float | None = None) -> None:
        """A contest whose plans take longer than `patience` is left to finish in its own time."""
        with self._database.session() as db:
            if self._reporting.is_due():
                with writing(db):
                    health.report_in(db, self._settings, Role.SCHEDULER)
                    for table in tables.idle_tables(db):
                        tables.leave(db, table)
            contests = db.scalars(select(Contest.id).filter_by(is_archived=False)).all()
            db.rollback()
            self._tend_all(contests, patience)
            self._wake_idle_workers(db)
            if self._tidying.is_due():
                housekeeping.clear_old(db, self._settings)
                self._forget_quiet_stages()

    def _tend_all(self, contests: Iterable[int], patience: float | None) -> None:
        begun = {
            number: self._threads.submit(self._tend, number)
            for number in contests
            if number not in self._tending
        }
        self._tending |= begun
        wait(begun.values(), patience)
        for number in [number for number, work in self._tending.items() if work.done()]:
            try:
                self._tending.pop(number).result()
            except (SQLAlchemyError, OSError):
                raise
            except Exception:  # one contest's trouble must not stop the others
                if self._complaining[number].is_due():
                    log.exception("Contest %d could not be scheduled", number)

    def _tend(self, contest_id: int) -> None:
        with self._database.session() as db:
            if not (contest := db.get(Contest, contest_id)):  # it may just have been deleted
                return
            rule_changes.follow(db, contest)
            current = select(StoredStage.id).filter_by(contest_id=contest_id, is_current=True)
            for kind in (StageKind.LADDER, StageKind.FINAL, StageKind.CUP):
                for number in db.scalars(current.filter_by(kind=kind)).all():
                    if stage := db.get(StoredStage, number):  # a cup may just have been deleted
                        self._advance(db, stage)

    def _forget_quiet_stages(self) -> None:
        for number in list(self._books):
            if time.monotonic() > self._rested_at[number] + _FORGET_SECONDS:
                del self._books[number]

    def _advance(self, db: Session, stage: StoredStage) -> None:
        number = stage.id
        if number not in self._examined and (not stage.is_over or plans.is_stale(db, stage)):
            rule_changes.examine(db, stage)
            self._examined.add(number)
        if time.monotonic() >= self._rested_at[number] and plans.is_stale(db, stage):
            started = self._rested_at[number] = time.monotonic()
            if stage.kind == StageKind.CUP:
                knock_out.advance(db, stage)
            else:
                workers = max(1, health.fit_workers(db, self._settings, Role.MATCHES))
                advance = ladder.advance if stage.kind == StageKind.LADDER else final.advance
                advance(db, stage, workers, self._books[number])
            self._rested_at[number] = started + _REST_FACTOR * (time.monotonic() - started)

    def _wake_idle_workers(self, db: Session) -> None:
        moment = now(db)
        count = select(func.count(Match.id))
        is_unfinished = Match.state.in_(queue.UNFINISHED)
        for role, slots in ((Role.MATCHES, 1), (Role.TABLES, self._settings.tables)):
            waiting = db.scalars(count.where(is_unfinished, claiming.is_free(role, moment))).one()
            if role == Role.MATCHES:
                waiting += studies.count(db, studies.claimable(moment))
            if waiting:
                busy = count.where(
                    claiming.in_queue(role),
                    Match.state == MatchState.RUNNING,
                    Match.held_until > moment,
                )
                idle = slots * health.fit_workers(db, self._settings, role) - (db.scalar(busy) or 0)
                if role == Role.MATCHES:
                    idle -= studies.count(db, studies.being_worked_on(moment))
                wake(self._celery, role, min(waiting, idle))
