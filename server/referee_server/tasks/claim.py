"""A claimed match, in the hands of one worker."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from sqlalchemy.orm import Session

from referee.basics.errors import BadBot, HostError
from referee.match.bots import ReadyBot
from referee.match.rules import Rules
from referee.match.supplies import Supplies, could_import
from referee_sandbox.backends import Sandbox
from referee_sandbox.cache import Source
from referee_server.db import Database, Match, MatchKind, PackageSet, Version, writing
from referee_server.services.entries import files
from referee_server.services.matches import claiming, queue
from referee_server.services.matches.results import name_of_place
from referee_server.tasks.stock import Stock

_LOOK_SECONDS = 0.25
"""How often a match for spare time looks whether other work has come."""


class Abandoned(Exception):
    """The lease is lost, the worker is stopping, or other work comes first."""


class GameMissing(HostError):
    """This worker lacks a match's game, or has other rules for it."""


class Claim:
    def __init__(self, database: Database, match: Match, stock: Stock) -> None:
        assert match.lease
        self.database = database
        self.match = match
        """As it was when claimed. It belongs to no session."""
        self.lease = match.lease
        bots = ", ".join(each.version.label for each in match.participants)
        self.title = f"{match.kind} match {match.id} ({bots})"
        self.package_set = match.contest.package_set if match.kind == MatchKind.TRIAL else None
        """The contest's, for a check."""
        self._stock = stock
        self.abandon = threading.Event()
        self._started = self._looked_at = time.monotonic()

    @cached_property
    def rules(self) -> Rules:
        """A stage's match needs exactly its own rules. Any other takes them as they are now."""
        stored = self.match.rules
        if why := stored.why_unplayable() if self.match.stage_id else stored.why_game_fails():
            raise GameMissing(why)
        return stored.as_installed()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def tick(self) -> None:
        if self.abandon.is_set():
            raise Abandoned
        if self.match.is_for_spare_time and time.monotonic() > self._looked_at + _LOOK_SECONDS:
            with self.database.session() as db:
                if claiming.has_awaited_work(db, self._stock.installed):
                    raise Abandoned
            self._looked_at = time.monotonic()

    def storing(self) -> AbstractContextManager[tuple[Session, Match]]:
        """A transaction for the result. It is refused in a shutdown, which may have hit bots."""
        if self.abandon.is_set():
            raise Abandoned
        return self.holding()

    @contextmanager
    def holding(self) -> Iterator[tuple[Session, Match]]:
        """A transaction that happens only if the match is still ours. So it counts just once."""
        with self.database.session() as db, writing(db):
            match = queue.held(db, self.match.id, self.lease)
            if not match:
                raise Abandoned
            yield db, match

    def bot_to_check(self, sandbox: Sandbox) -> ReadyBot:
        source = self._source(sandbox, 0)
        supplies = self._stock.supplies(sandbox, self.package_set if could_import(source) else None)
        return supplies.with_notes(self._made(sandbox, 0, source, supplies), source)

    def _passed_bot(self, sandbox: Sandbox, place: int) -> ReadyBot:
        with self.database.session() as db:
            number = db.get_one(Version, self.match.lineup[place]).package_set_id
            packages = db.get_one(PackageSet, number) if number else None
        supplies = self._stock.supplies(sandbox, packages)
        return self._made(sandbox, place, self._source(sandbox, place), supplies)

    def _source(self, sandbox: Sandbox, place: int) -> Source:
        with self.database.session() as db:
            return files.source_of(db, sandbox.cache, db.get_one(Version, self.match.lineup[place]))

    def _made(self, sandbox: Sandbox, place: int, source: Source, supplies: Supplies) -> ReadyBot:
        game = self.rules.game_class
        return supplies.make_bot(sandbox, game, name_of_place(place), source, self.tick)

    def passed_bots(self, sandbox: Sandbox) -> list[ReadyBot]:
        try:
            return [self._passed_bot(sandbox, place) for place in range(len(self.match.lineup))]
        except BadBot as error:
            raise HostError(
                f"A version that has passed its check won't build here: {error}"
            ) from error
