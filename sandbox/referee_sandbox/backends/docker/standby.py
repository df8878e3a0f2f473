"""Containers that are started before they are needed."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from referee_sandbox.backends.docker.container import Container
from referee_sandbox.limits import Limits

_STARTS_AT_ONCE = 4


class Outfit(NamedTuple):
    """All that is fixed once a container has been made."""

    folder: Path
    library: Path | None
    packages: Path | None
    limits: Limits


class Standby:
    def __init__(self, start: Callable[[Outfit], Container]) -> None:
        self._start = start
        self._side_by_side = ThreadPoolExecutor(_STARTS_AT_ONCE)
        self._one_by_one = ThreadPoolExecutor(1)
        self._waiting: list[tuple[Outfit, Future[Container]]] = []

    def expect(self, now: Sequence[Outfit], later: Sequence[Outfit] = ()) -> None:
        """Keeps a container ready for each of these, and no others.

        Those for later start one by one, since several at once would take the match's core too.
        """
        missing_now = list(now)
        missing_later = list(later)
        for outfit, coming in self._waiting.copy():
            missing = missing_now if outfit in missing_now else missing_later
            if not coming.cancel() and outfit in missing:  # if it has not begun, it queues again
                missing.remove(outfit)
            else:
                self._waiting.remove((outfit, coming))
                coming.add_done_callback(_discard)
        for outfit in missing_now:
            self._waiting.append((outfit, self._side_by_side.submit(self._start, outfit)))
        if missing_later:  # which go last
            self._one_by_one.submit(wait, [coming for _, coming in self._waiting])
        for outfit in missing_later:
            self._waiting.append((outfit, self._one_by_one.submit(self._start, outfit)))

    def take(self, outfit: Outfit) -> Container:
        coming = next((coming for each, coming in self._waiting if each == outfit), None)
        if coming is None:  # in this thread, Ctrl-C could leave the engine making it for nobody
            coming = self._side_by_side.submit(self._start, outfit)
            self._waiting.append((outfit, coming))
        coming.exception()  # if this wait is interrupted, it is still ours to discard
        self._waiting.remove((outfit, coming))
        return coming.result()

    def close(self) -> None:
        self.expect([])
        self._side_by_side.shutdown()
        self._one_by_one.shutdown()


def _discard(coming: Future[Container]) -> None:
    if not (coming.cancelled() or coming.exception()):
        coming.result().close()
