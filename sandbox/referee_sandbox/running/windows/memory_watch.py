"""Samples the memory of a job object's processes, and stops them at the limit.

The job object's own limit won't do. It counts what a program has only asked for, such as all of
Java's heap, which the server's sandbox doesn't.
"""

import threading
from contextlib import suppress

import psutil

from referee_sandbox.running.windows.job_object import JobObject

_SAMPLE_SECONDS = 0.01


class MemoryWatch:
    def __init__(self, job: JobObject, limit_bytes: int) -> None:
        self._job = job
        self._limit = limit_bytes
        self.peak_bytes = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @property
    def is_over(self) -> bool:
        return self.peak_bytes > self._limit

    def _watch(self) -> None:
        while not self._closed.wait(_SAMPLE_SECONDS):
            self.peak_bytes = max(self.peak_bytes, sum(map(_bytes_of, self._job.pids())))
            if self.is_over:
                self._job.kill()
                return

    def close(self) -> None:
        self._closed.set()
        self._thread.join()


def _bytes_of(pid: int) -> int:
    with suppress(psutil.Error, OSError):  # it has just ended
        sizes = psutil.Process(pid).memory_info()
        # The first includes shared libraries, and the second what was never touched.
        return int(min(sizes.wset, sizes.pagefile))
    return 0
