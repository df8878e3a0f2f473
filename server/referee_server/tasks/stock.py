"""Keeps the contests' Python packages installed on a worker, while it plays what it already can."""

import errno
import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from referee.basics.errors import HostError
from referee.basics.text import printable
from referee.match.supplies import Supplies
from referee_sandbox.backends import Sandbox
from referee_sandbox.backends.versions import survey
from referee_sandbox.cache import Cache
from referee_sandbox.packages.folder import find_installed, install, try_importing
from referee_sandbox.packages.installer import Installer
from referee_sandbox.packages.listing import Pinned
from referee_server.db import Database, PackageSet, writing
from referee_server.services.contests import packages

log = logging.getLogger(__name__)
LOOK_SECONDS = 1
RETRY_SECONDS = 15
_REST_FACTOR = 10
"""After a failure it waits so many times as long as the try took, which may have been gigabytes."""
_LONGEST_REST_SECONDS = 900


class PackagesGone(HostError):
    pass


class _Unwanted(Exception):
    """The worker is stopping, or the organiser has changed their mind."""


class Stock:
    def __init__(self, database: Database, cache: Cache, stopping: threading.Event) -> None:
        self._database = database
        self._cache = cache
        self._stopping = stopping
        self._folders: dict[int, Path] = {}
        self._errors: dict[int, str] = {}
        self._retry_at: dict[int, float] = {}
        self._looked_at = 0.0

    @property
    def installed(self) -> list[int]:
        return list(self._folders)

    def report(self) -> dict[str, Any]:
        """Columns for the worker's heartbeat."""
        errors = {str(number): error for number, error in self._errors.copy().items()}
        return {"package_sets": self.installed, "package_errors": errors}

    def supplies(self, sandbox: Sandbox, wanted: PackageSet | None) -> Supplies:
        numpy = survey(sandbox).versions.get("numpy", "")
        if not wanted:
            return Supplies(numpy=numpy)
        pinned = Pinned(wanted.listed, wanted.versions or {})
        if folder := find_installed(sandbox, pinned):
            return Supplies(pinned, folder, numpy)
        self._folders.pop(wanted.id, None)
        raise PackagesGone("The worker's copy of its Python packages is being made again.")

    def tend(self, open_sandbox: Callable[[], Sandbox]) -> None:
        """Installs what is wanted and missing. What is no longer wanted is left to grow old."""
        wanted = self._wanted()
        for number in {*self._folders, *self._errors} - wanted.keys():
            for kept in (self._folders, self._errors, self._retry_at):
                kept.pop(number, None)
        for number, folder in self._folders.copy().items():
            try:
                self._cache.mark_as_used(folder)
            except FileNotFoundError:
                self._folders.pop(number, None)
        for number, each in wanted.items():
            if number not in self._folders and time.monotonic() >= self._retry_at.get(number, 0):
                self._try(each, open_sandbox)

    def _wanted(self) -> dict[int, PackageSet]:
        self._looked_at = time.monotonic()
        with self._database.session() as db:
            return {each.id: each for each in packages.wanted(db)}

    def _try(self, wanted: PackageSet, open_sandbox: Callable[[], Sandbox]) -> None:
        def tick() -> None:
            is_time_to_look = time.monotonic() > self._looked_at + LOOK_SECONDS
            if self._stopping.is_set() or (is_time_to_look and wanted.id not in self._wanted()):
                raise _Unwanted

        started = time.monotonic()
        try:
            with open_sandbox() as sandbox:
                pinned = self._pinned(sandbox, wanted, tick)
                folder = install(sandbox, pinned, tick)
                try_importing(sandbox, pinned, folder, tick)
            self._folders[wanted.id] = folder
            self._errors.pop(wanted.id, None)
        except _Unwanted:
            pass
        except SQLAlchemyError:
            raise
        except Exception as error:  # one contest's trouble must not stop the others
            words = printable(str(error))
            if self._errors.get(wanted.id) != words:
                is_expected = isinstance(error, HostError | OSError)
                log.error("%s: %s", ", ".join(wanted.listed), words, exc_info=not is_expected)
            self._errors[wanted.id] = words
            if os.strerror(errno.ENOSPC) in words:  # uv's errors come only as text
                self._cache.make_room()
            rest = min(_REST_FACTOR * (time.monotonic() - started), _LONGEST_REST_SECONDS)
            self._retry_at[wanted.id] = time.monotonic() + max(RETRY_SECONDS, rest)

    def _pinned(self, sandbox: Sandbox, wanted: PackageSet, tick: Callable[[], None]) -> Pinned:
        """The first worker to resolve a list settles its versions for all the others."""
        if wanted.versions is not None:
            return Pinned(wanted.listed, wanted.versions)
        with self._database.session() as db:
            earlier = packages.earlier_versions(db, wanted.contest_id)
        with sandbox.cache.scratch() as scratch:
            pinned = Installer(sandbox, scratch, tick).resolve(wanted.listed, earlier)
        with self._database.session() as db, writing(db):
            stored = db.get_one(PackageSet, wanted.id)
            if stored.versions is None:
                stored.versions = pinned.versions
            return Pinned(stored.listed, stored.versions)
