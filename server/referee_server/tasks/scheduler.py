"""Keeps the queue fed and the ratings fresh. Any number may run at once, or none for a while."""

import logging
import threading
import time
from collections import defaultdict

from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from referee_server.db import Contest, Database, Match, RoundRobin, cause_of, now, writing
from referee_server.services import contests, finals, health, housekeeping, queue, revisions, tables
from referee_server.services.broker import make_celery, wake
from referee_server.services.fitting import Refit
from referee_server.services.leaderboards import unfitted
from referee_server.settings import Settings

log = logging.getLogger(__name__)
ROUND_SECONDS = 0.5
_TIDY_SECONDS = 600
_REST_FACTOR = 3
"""After a fit, a round robin is left alone for so many times as long as the fit took."""


class Scheduler:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._celery = make_celery(settings)
        self._due: dict[object, float] = defaultdict(float)
        self._considered: dict[int, tuple[int, int]] = {}

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                self.go_round()
            except (SQLAlchemyError, OSError) as error:
                log.warning("The database can't be used: %s", cause_of(error))
                stopping.wait(2)
            stopping.wait(ROUND_SECONDS)
        health.sign_off(self._database, "scheduler")

    def _is_due(self, chore: object, seconds: float) -> bool:
        is_due = time.monotonic() >= self._due[chore]
        if is_due:
            self._due[chore] = time.monotonic() + seconds
        return is_due

    def go_round(self) -> None:
        with self._database.session() as db:
            if self._is_due("report", self._settings.lease_seconds / 5):
                with writing(db):
                    health.report_in(db, self._settings, "scheduler")
                    for table in tables.idle_tables(db):
                        tables.leave(db, table)
            for contest_id in db.scalars(select(Contest.id)).all():
                try:
                    self._tend(db, db.get_one(Contest, contest_id))
                except (SQLAlchemyError, OSError):
                    raise
                except Exception:  # one contest's trouble must not stop the others
                    if self._is_due(("complaint", contest_id), 60):
                        log.exception("Contest %d could not be scheduled", contest_id)
            db.rollback()
            self._wake_idle_workers(db)
            if self._is_due("tidy", _TIDY_SECONDS):
                housekeeping.clear_old(db, self._settings)

    def _tend(self, db: Session, contest: Contest) -> None:
        ladder, deadline = contests.ladder_of(db, contest), contests.last_deadline(db, contest)
        is_over = deadline is not None and now(db) > deadline
        if ladder.is_over != is_over:
            with writing(db):
                ladder.is_over = is_over
                queue.drop_outdated(db)
                contests.note_change(db, contest.id)
        # Whatever could change who is in the final also counts as a change to the ladder.
        if is_over and self._considered.get(contest.id) != (seen := (ladder.id, ladder.changes)):
            with writing(db):
                finals.start_if_due(db, contest)
            self._considered[contest.id] = seen
        self._refit(db, ladder)
        if final := contests.current(db, contest, "final"):
            self._refit(db, final)
            seen = (final.id, final.fit_number)
            if self._considered.get(-contest.id) != seen and revisions.is_played(db, final):
                with writing(db):
                    revisions.conclude(db, final)
                self._considered[-contest.id] = seen

    def _refit(self, db: Session, robin: RoundRobin) -> None:
        has_results = select(Match.id).where(unfitted(robin), Match.state == "done").limit(1)
        is_stale = robin.changes != robin.fitted_changes or db.scalar(has_results)
        if is_stale and self._is_due(("fit", robin.id), 0):
            started = time.monotonic()
            Refit(db, robin, max(1, health.fit_workers(db, self._settings, "matches"))).store(db)
            self._due["fit", robin.id] += _REST_FACTOR * (time.monotonic() - started)

    def _wake_idle_workers(self, db: Session) -> None:
        moment, count = now(db), select(func.count(Match.id))
        for role, slots in (("matches", 1), ("tables", self._settings.tables)):
            if waiting := db.scalar(count.where(queue.claimable(role, moment))):
                busy = count.where(
                    queue.in_queue(role), Match.state == "running", Match.held_until > moment
                )
                idle = slots * health.fit_workers(db, self._settings, role) - (db.scalar(busy) or 0)
                wake(self._celery, role, min(waiting, idle))
