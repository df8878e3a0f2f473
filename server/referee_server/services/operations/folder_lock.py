"""Locks in the data folder, which work even when the database does not."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from referee_server.services.refusals import Refused
from referee_server.settings import Settings


@contextmanager
def _locked(path: Path, flags: int, how: int, refusal: str = "") -> Iterator[None]:
    descriptor = os.open(path, flags, 0o600)
    try:
        try:
            fcntl.flock(descriptor, how)
        except BlockingIOError as error:
            raise Refused(refusal) from error
        yield
    finally:
        os.close(descriptor)


def _in_use(settings: Settings, how: int, refusal: str) -> AbstractContextManager[None]:
    return _locked(settings.made_data(), os.O_RDONLY, how | fcntl.LOCK_NB, refusal)


def running_site(settings: Settings) -> AbstractContextManager[None]:
    """Every part of the server holds this for as long as it runs."""
    return _in_use(settings, fcntl.LOCK_SH, "This site is being restored. Wait until that is done.")


def stopped_site(settings: Settings) -> AbstractContextManager[None]:
    return _in_use(settings, fcntl.LOCK_EX, "This site is running. Stop it, and try again.")


def founding(settings: Settings) -> AbstractContextManager[None]:
    return _locked(settings.data / "founding.lock", os.O_RDWR | os.O_CREAT, fcntl.LOCK_EX)
