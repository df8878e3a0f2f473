"""A Celery worker: woken by a message, it claims and plays matches until there are none."""

import logging
import signal
import threading
import time
from contextlib import suppress

from celery.worker import state as celery_state
from sqlalchemy import select
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from referee.basics.errors import HostError
from referee.basics.text import printable, shortened
from referee.match.broken_rules import BrokenRules
from referee_sandbox.backends.toolchains import MissingToolchain
from referee_server.db import (
    Database,
    MatchKind,
    Role,
    Version,
    cause_of,
    has_room,
    is_disk_full,
    writing,
)
from referee_server.services.coaching import studies
from referee_server.services.matches import claiming, queue
from referee_server.services.matches.broker import WAKE, make_celery
from referee_server.services.operations import health
from referee_server.services.operations.founding import cache_of
from referee_server.settings import Settings
from referee_server.tasks import live, playing
from referee_server.tasks.claim import Abandoned, Claim, GameMissing
from referee_server.tasks.confinement import confined_sandbox, language_versions, prove_confinement
from referee_server.tasks.stock import LOOK_SECONDS, PackagesGone, Stock
from referee_server.tasks.studying import Sitting

log = logging.getLogger(__name__)
_WORK = {MatchKind.TRIAL: playing.check, MatchKind.LIVE: live.host}
_RECHECK_SECONDS = 10
_TIDY_SECONDS = 3600
_STOCK_STOPS_SECONDS = 2
"""Long enough to end a download. It may be waiting for another worker's instead."""
_DISK_FULL = "The disk is full."
_TOO_LARGE = "Its files don't fit in the free space on the worker's disk."


class Worker:
    """Claims and plays matches from the queue that its role names."""

    def __init__(self, settings: Settings, database: Database, role: Role) -> None:
        self._settings = settings
        self._database = database
        self._role = role
        self._cache = cache_of(settings)
        self._sandbox: str | None = None
        self._problem: str | None = "It is starting."
        self._checked_at = float("inf")
        self._claims: set[Claim] = set()
        self._stopping = threading.Event()
        self._stock = Stock(database, self._cache, self._stopping)
        self._language_versions: dict[str, str] = {}

    def run(self) -> None:
        celery = make_celery(self._settings)

        def wake() -> None:
            self.drain()

        celery.task(wake, name=WAKE)
        celery.set_default()
        heart = threading.Thread(target=self._beat, daemon=True)
        heart.start()
        threading.Thread(target=self._clear_old_builds, daemon=True).start()
        self.check_host()
        stocking = threading.Thread(target=self._keep_stock, daemon=True)
        stocking.start()
        # A table mostly waits for its person, so one process hosts them all.
        slots = max(1, self._settings.tables) if self._role == Role.TABLES else 1
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._shut_down)
        # Celery's `Worker` would add its own logging and signal handlers to this.
        celery.WorkController(
            queues=[self._role],
            pool_cls="threads" if slots > 1 else "solo",
            concurrency=slots,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
        self.stop()
        heart.join()
        stocking.join(_STOCK_STOPS_SECONDS)
        health.sign_off(self._database, self._role)

    def _shut_down(self, *_: object) -> None:
        self.stop()
        celery_state.should_stop = 0  # the exit status

    def stop(self) -> None:
        self._stopping.set()
        for claim in self._claims.copy():
            claim.abandon.set()

    def check_host(self) -> None:
        try:
            self._sandbox = prove_confinement(self._settings)
            self._language_versions = language_versions(self._settings, self._sandbox)
            problem = None
        except (HostError, OSError) as error:
            problem = printable(str(error))
            if problem != self._problem:
                log.error("Playing nothing until this is mended: %s", problem)
        self._problem = problem
        self._checked_at = time.monotonic()
        self._report()

    def _beat(self) -> None:
        while not self._stopping.wait(self._settings.lease_seconds / 5):
            self._report()
            if self._problem and time.monotonic() - self._checked_at > _RECHECK_SECONDS:
                self.check_host()

    def _keep_stock(self) -> None:
        """Runs in its own thread, and under no lease, since an install can take many minutes."""
        while not self._stopping.is_set():
            with suppress(SQLAlchemyError, OSError):  # the heartbeat tells of those
                self.install_packages()
            self._stopping.wait(LOOK_SECONDS)

    def install_packages(self) -> None:
        before = self._stock.report()
        if not self._problem:
            self._stock.tend(lambda: confined_sandbox(self._settings, self._sandbox))
        if self._stock.report() != before and not self._stopping.is_set():
            self._report()

    def _clear_old_builds(self) -> None:
        """Runs in its own thread, since walking a large cache takes longer than a lease lasts."""
        while not self._stopping.is_set():
            with suppress(OSError):
                self._cache.clear_old()
            with suppress(OSError, SQLAlchemyError):
                self.clear_erased()
            self._stopping.wait(_TIDY_SECONDS)

    def clear_erased(self) -> None:
        """The site can't reach another host's cache when it erases a bot or deletes a contest."""
        with self._database.session() as db:
            digests = db.scalars(select(Version.digest)).all()
        self._cache.keep_only_sources(digests)

    def _report(self) -> None:
        try:
            with self._database.session() as db, writing(db):
                health.report_in(
                    db,
                    self._settings,
                    self._role,
                    self._sandbox,
                    self._problem,
                    language_versions=self._language_versions,
                    **self._stock.report(),
                )
                for claim in self._claims.copy():
                    if not queue.renew(
                        db, claim.match.id, claim.lease, self._settings.lease_seconds
                    ):
                        claim.abandon.set()
        except (SQLAlchemyError, OSError) as error:
            log.warning("Leases could not be renewed: %s", _brief(error))

    def drain(self) -> None:
        """Work until there is nothing to claim. The coach gets only the time that matches leave."""
        self._play_matches()
        while self._role == Role.MATCHES and self._sit_with_a_study():
            self._play_matches()

    def _sit_with_a_study(self) -> bool:
        """Returns whether there was one."""
        if self._stopping.is_set() or self._problem:
            return False
        lease_seconds = self._settings.lease_seconds
        try:
            with self._database.session() as db, writing(db):
                study = studies.claim(db, lease_seconds)
            if study:
                Sitting(self._database, study, lease_seconds, self._stock, self._stopping).work()
        except SQLAlchemyError as error:
            log.warning("The database can't be used: %s", _brief(error))
            return False
        return bool(study)

    def _play_matches(self) -> None:
        sandbox = None
        try:
            while not (self._stopping.is_set() or self._problem) and (claim := self._claim()):
                self._claims.add(claim)
                try:
                    sandbox = sandbox or confined_sandbox(self._settings, self._sandbox)
                    sandbox.release_idle()
                    outcome = _WORK.get(claim.match.kind, playing.play)(claim, sandbox)
                    log.info("Finished %s: %s in %.1f s", claim.title, outcome, claim.seconds)
                except Exception as error:
                    self._give_up(claim, error)
                    if sandbox:  # it may keep a copy of files that were damaged
                        sandbox.close()
                        sandbox = None
                finally:
                    self._claims.discard(claim)
        except SQLAlchemyError as error:
            log.warning("The database can't be used: %s", _brief(error))
        finally:
            if sandbox:
                sandbox.close()

    def _claim(self) -> Claim | None:
        name = health.own_name(self._role)
        lease_seconds = self._settings.lease_seconds
        with self._database.session() as db:
            # A claim that is lost leaves its match waiting, and this worker with no lease.
            with writing(db, may_be_lost=True):
                match = claiming.claim(db, self._role, lease_seconds, name, self._stock.installed)
            claim = Claim(self._database, match, self._stock) if match else None
            db.commit()  # after a rollback, psycopg has each statement planned anew
            return claim

    def _give_up(self, claim: Claim, error: Exception) -> None:
        """Handles a failed try. It counts against the match only if this host is well."""
        if isinstance(error, Abandoned):
            log.info("Stopped %s.", claim.title)
            with suppress(Abandoned), claim.holding() as (_, match):
                queue.give_back(match)
            return
        why = _brief(error)
        is_expected = isinstance(error, HostError | OSError | SQLAlchemyError)
        log.error("Could not finish %s: %s", claim.title, why, exc_info=not is_expected)
        if is_disk_full(error):
            # What the match wrote has been removed. If that left room, the match is too large.
            is_host_well = not isinstance(error, SQLAlchemyError) and has_room(self._cache.folder)
            why = f"{_TOO_LARGE if is_host_well else _DISK_FULL} {why}"
            with suppress(OSError):
                self._cache.make_room()
        elif isinstance(error, MissingToolchain):
            is_host_well = True
            why = f"{queue.LACKS} {why}"
        elif isinstance(error, BrokenRules):
            is_host_well = True
        elif isinstance(error, GameMissing):
            # A stage's match waits for another worker, or for the scheduler to drop it.
            is_host_well = not claim.match.stage_id
        elif isinstance(error, OperationalError | PackagesGone):
            is_host_well = False
        else:
            self.check_host()
            is_host_well = not self._problem
        if not is_host_well:
            self._stopping.wait(2)
        with suppress(Abandoned), claim.holding() as (db, match):
            if is_host_well:
                queue.fail(db, match, why)
            else:
                queue.postpone(db, match, why)


def _brief(error: BaseException) -> str:
    said = (
        str(error) if isinstance(error, HostError) else f"{type(error).__name__}: {cause_of(error)}"
    )
    return shortened(printable(said).strip(), 4000)
