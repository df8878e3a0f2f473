"""Containers that are started before they are needed, side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import NamedTuple

from referee_sandbox.backends.docker.container import Container
from referee_sandbox.limits import Limits


class Outfit(NamedTuple):
    """All that is fixed once a container has been made."""

    folder: Path
    library: Path | None
    packages: Path | None
    limits: Limits


class Standby:
    def __init__(self, start: Callable[[Outfit], Container], threads: Executor) -> None:
        self._start = start
        self._threads = threads
        self._waiting: list[tuple[Outfit, Future[Container]]] = []

    def expect(self, outfits: Sequence[Outfit]) -> None:
        """Keeps a container ready for each of these, and no others."""
        missing = list(outfits)
        for outfit, coming in self._waiting.copy():
            if outfit in missing:
                missing.remove(outfit)
            else:
                self._waiting.remove((outfit, coming))
                coming.cancel()
                coming.add_done_callback(_discard)
        self._waiting += [(each, self._threads.submit(self._start, each)) for each in missing]

    def take(self, outfit: Outfit) -> Container:
        for each, coming in self._waiting:
            if each == outfit:
                coming.exception()  # if this wait is interrupted, it is still ours to discard
                self._waiting.remove((each, coming))
                return coming.result()
        return self._start(outfit)


def _discard(coming: Future[Container]) -> None:
    if not (coming.cancelled() or coming.exception()):
        coming.result().close()
