"""Works on one study until it is done or must give way, and stores how far it has got."""

import logging
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby

from sqlalchemy.orm import Session

from referee.basics.errors import HostError
from referee.basics.text import printable
from referee.match.broken_rules import BrokenRules
from referee.match.records import DamagedGame
from referee.runner.coach_process import CoachJob, CoachRun, coach_at_work
from referee.runner.journal import JournalEntry
from referee_server.db import Database, Match, MatchGames, Study, now, rated_name, writing
from referee_server.services.coaching import studies
from referee_server.services.matches import claiming
from referee_server.services.matches.results import pack, unpack
from referee_server.tasks.claim import Abandoned
from referee_server.tasks.stock import Stock

log = logging.getLogger(__name__)
ANALYSIS_SECONDS = 180.0
REVIEW_SECONDS = 3.0
"""These two are for the playouts. A slow game gets fewer."""
MOST_SECONDS_FOR_ANALYSIS = 900.0
MOST_SECONDS_FOR_REVIEW = 45.0
_LOOK_SECONDS = 0.25
_OTHER_RULES = "What was played can no longer be replayed here. The rules may have changed."
_BROKEN_RULES = "The game's own code failed, which is no bot's fault. The server's log says how."
_TOO_SLOW = "It took too long. This game's code is too slow for the coach, or has hung."


class Sitting:
    """One worker's hold on a study."""

    def __init__(
        self,
        database: Database,
        study: Study,
        lease_seconds: float,
        stock: Stock,
        stopping: threading.Event,
    ) -> None:
        self._database = database
        self._study = study
        """As it was when claimed. It belongs to no session."""
        self._lease_seconds = lease_seconds
        self._stock = stock
        self._stopping = stopping
        self._began = self._stored_at = time.monotonic()

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def work(self) -> None:
        with suppress(Abandoned):
            try:
                with coach_at_work(*self._job_and_journal()) as run:
                    self._follow(run)
            except (DamagedGame, BrokenRules, zlib.error) as error:
                log.error("Study %d failed: %s", self._study.id, printable(str(error)))
                with self._holding() as (db, study):
                    is_broken = isinstance(error, BrokenRules)
                    studies.fail(db, study, _BROKEN_RULES if is_broken else _OTHER_RULES)
            except (HostError, OSError) as error:
                log.error("Study %d was cut short: %s", self._study.id, printable(str(error)))
                with self._holding() as (db, study):
                    (studies.give_back if self._stopping.is_set() else studies.note_death)(
                        db, study
                    )

    def _job_and_journal(self) -> tuple[CoachJob, list[JournalEntry]]:
        with self._database.session() as db:
            if not (study := studies.held(db, self._study.id, self._study.lease)):
                raise Abandoned
            journal: list[JournalEntry] = []
            with suppress(zlib.error):  # a damaged one costs only time
                journal = unpack(study.journal) if study.journal else []
            return _analysis_job(db, study) if study.version_id else _review_job(db, study), journal

    def _follow(self, run: CoachRun) -> None:
        most = MOST_SECONDS_FOR_ANALYSIS if self._study.version_id else MOST_SECONDS_FOR_REVIEW
        while True:
            run.listen(_LOOK_SECONDS)
            if run.findings is not None:
                with self._holding() as (db, study):
                    studies.finish(db, study, run.findings)
                log.info("Finished study %d in %.1f s", study.id, study.seconds)
                return
            if self._study.seconds + self._seconds > most:
                with self._holding() as (db, study):
                    studies.fail(db, study, _TOO_SLOW)
                return
            must_stop = self._must_give_way()
            is_due = time.monotonic() > self._stored_at + self._lease_seconds / 5
            if (must_stop or is_due) and not self._store(run, goes_on=not must_stop):
                return

    def _must_give_way(self) -> bool:
        if self._stopping.is_set() or self._seconds < studies.SLICE_SECONDS:
            return self._stopping.is_set()
        with self._database.session() as db:
            is_turn_over = self._seconds > studies.TURN_SECONDS and studies.has_rival(db)
            return is_turn_over or claiming.has_work(db, self._stock.installed)

    def _store(self, run: CoachRun, *, goes_on: bool) -> bool:
        """Stores the journal, and returns whether the study is still in hand."""
        journal = pack(run.journal)
        with self._holding() as (db, study):
            study.journal = journal
            if run.progress:
                study.progress = run.progress
                study.tries = 0
            study.held_until = now(db) + self._lease_seconds
            if not goes_on or (study.version_id and study.contest.is_paused):
                studies.give_back(db, study)
        self._stored_at = time.monotonic()
        return bool(study.lease)

    @contextmanager
    def _holding(self) -> Iterator[tuple[Session, Study]]:
        """A transaction that happens only if the study is still ours, and that counts our time."""
        with self._database.session() as db, writing(db):
            if not (study := studies.held(db, self._study.id, self._study.lease)):
                raise Abandoned
            study.seconds = self._study.seconds + self._seconds
            studies.charge_entrant(db, study, self._seconds)
            yield db, study


def _review_job(db: Session, study: Study) -> CoachJob:
    assert study.game
    stored = unpack(db.get_one(MatchGames, study.match_id).packed)[study.game - 1]
    return CoachJob([(study.game, stored)], None, REVIEW_SECONDS)


def _analysis_job(db: Session, study: Study) -> CoachJob:
    """The seats are named by their versions' ids."""
    assert study.games and study.version_id
    games = []
    for match_id, theirs in groupby(enumerate(study.games, 1), lambda each: each[1][0]):
        match = db.get_one(Match, match_id)
        if not match.rules.why_unplayable():
            stored = unpack(db.get_one(MatchGames, match_id).packed)
            for number, (_, game) in theirs:
                seats = [rated_name(match.lineup[int(at)]) for at in stored[game - 1]["seats"]]
                games.append((number, stored[game - 1] | {"seats": seats}))
    if not games:
        raise DamagedGame("none of its games was played under the rules that are installed")
    return CoachJob(games, rated_name(study.version_id), ANALYSIS_SECONDS)
