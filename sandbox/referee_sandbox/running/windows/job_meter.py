"""Measures the processes of a job object, and stops them at the memory limit."""

import threading
from contextlib import suppress

import psutil

from referee_sandbox.running.windows.job_object import JobObject

_SAMPLE_SECONDS = 0.01


class JobMeter:
    """The job object's own memory limit won't do. It counts what a program has only asked for,
    such as all of Java's heap, which the server's sandbox doesn't.
    """

    def __init__(self, job: JobObject, limit_bytes: int) -> None:
        self._job = job
        self._limit = limit_bytes
        self._living: dict[int, psutil.Process] = {}
        self._seconds: dict[psutil.Process, float] = {}
        self.peak_bytes = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def _watch(self) -> None:
        while not self._closed.wait(_SAMPLE_SECONDS):
            self.sample_memory()
            if self.is_over_memory:
                self._job.kill()
                return

    @property
    def is_over_memory(self) -> bool:
        return self.peak_bytes > self._limit

    def _family(self) -> list[psutil.Process]:
        living = {}
        for pid in self._job.pids():
            with suppress(psutil.Error, OSError):  # it has just ended
                living[pid] = self._living.get(pid) or psutil.Process(pid)
        self._living = living
        return list(living.values())

    def sample_memory(self) -> None:
        total = 0
        with self._lock:
            for process in self._family():
                with suppress(psutil.Error, OSError):
                    sizes = process.memory_info()
                    # The first includes shared libraries, and the second what was never touched.
                    total += min(sizes.wset, sizes.pagefile)
            self.peak_bytes = max(self.peak_bytes, total)

    def cpu_ns(self) -> int:
        if counted := self._job.cpu_ns():
            return counted
        # Wine keeps no total, so there we add up what we last saw of each process.
        with self._lock:
            for process in self._family():
                with suppress(psutil.Error, OSError):
                    seconds = sum(process.cpu_times()[:2])
                    self._seconds[process] = max(seconds, self._seconds.get(process, 0))
            return int(sum(self._seconds.values()) * 1e9)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
