"""Meters for where there is no cgroup: a thread samples the program, and stops it at the limit."""

import os
import re
import threading
import time
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

import psutil

from referee_sandbox.running import procfs
from referee_sandbox.running.meter import Meter
from referee_sandbox.running.tracer import Tracer

SAMPLE_SECONDS = 0.01
_TICK_NS = 10**9 // os.sysconf("SC_CLK_TCK")
_PAGE = os.sysconf("SC_PAGE_SIZE")


class Watchdog(Meter):
    LIST_SECONDS = 0.005

    def __init__(self, root: int, limit_bytes: int, stop: Callable[[], None]) -> None:
        self._root = root
        self._limit = limit_bytes
        self._stop = stop
        self._living = {root: 0}
        self._list_again_at = 0.0
        self._ended_ns = self._unsampled_ns = self._peak = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @abstractmethod
    def _family(self) -> set[int]: ...

    @abstractmethod
    def _cpu_of(self, pid: int) -> int: ...

    @abstractmethod
    def _memory_of(self, family: set[int]) -> int: ...

    def _reaped_ns(self, family: set[int]) -> int:
        """The time of ended children that the system has counted, however short they were."""
        return 0

    def _watch(self) -> None:
        while not self._closed.wait(SAMPLE_SECONDS):
            self.cpu_ns()
            self._peak = max(self._peak, self._memory_of(set(self._living)))
            if self.over_memory():
                self._stop()
                return

    def cpu_ns(self) -> int:
        with self._lock:
            # Not left to the thread: on a busy host it runs late, and a process that it found
            # late would have all its earlier time charged to one move.
            if time.monotonic() > self._list_again_at:
                self._list_family()
            for pid, before in self._living.items():
                self._living[pid] = max(before, self._cpu_of(pid))
            return sum(self._living.values()) + self._ended_ns + self._unsampled_ns

    def _list_family(self) -> None:
        self._list_again_at = time.monotonic() + self.LIST_SECONDS
        family = self._family()
        self._ended_ns += sum(ns for pid, ns in self._living.items() if pid not in family)
        self._living = {pid: self._living.get(pid, 0) for pid in family}
        self._unsampled_ns = max(self._unsampled_ns, self._reaped_ns(family) - self._ended_ns)

    def over_memory(self) -> bool:
        return self._peak > self._limit

    def peak_bytes(self) -> int:
        return self._peak

    def close(self) -> None:
        self._closed.set()
        self._thread.join()


class _Size(NamedTuple):
    folder: str
    resident: int
    anonymous: int


def _sizes(root: int) -> list[_Size]:
    # One thread each, but a living one: a process whose first has ended reports nothing.
    sizes = {}
    for pid, folder in procfs.threads(root):
        if pid not in sizes:
            resident, in_files = map(int, procfs.read(f"{folder}/statm").split()[1:3] or (0, 0))
            if resident:
                sizes[pid] = _Size(folder, resident * _PAGE, (resident - in_files) * _PAGE)
    return list(sizes.values())


def _exact_bytes(sizes: list[_Size]) -> int:
    total = 0
    for size in sizes:
        rollup = procfs.read(f"{size.folder}/smaps_rollup")
        shares = re.findall(rb"(?:Pss_Anon|Pss_Shmem|SwapPss): +(\d+)", rollup)
        total += sum(map(int, shares)) * 1024 if shares else size.resident
    return total


class LinuxWatchdog(Watchdog):
    def _family(self) -> set[int]:
        return {pid for pid, _ in procfs.threads(self._root)}

    def _cpu_of(self, pid: int) -> int:
        return procfs.cpu_ns(pid)

    def _reaped_ns(self, family: set[int]) -> int:
        # A child reaped since the listing would count twice, so it must still be whole after.
        ticks = sum(int(n) for pid in family for n in procfs.stat_fields(f"/proc/{pid}")[13:15])
        return ticks * _TICK_NS if all(map(self._cpu_of, family)) else 0

    def _memory_of(self, family: set[int]) -> int:
        sizes = _sizes(self._root)
        total = sum(size.resident for size in sizes)
        if total <= self._limit:
            return total
        # That counted a page once for each process that shares it. The exact count has to wait
        # while a process is mapping memory, so meanwhile we watch for one that is too large alone.
        counter = ThreadPoolExecutor(1)
        exact = counter.submit(_exact_bytes, sizes)
        counter.shutdown(wait=False)
        while wait([exact], SAMPLE_SECONDS).not_done:
            largest = max((size.anonymous for size in _sizes(self._root)), default=0)
            if largest > self._limit:
                return largest
        return exact.result()

    def rest(self) -> procfs.Rest | None:
        return procfs.rest(self._root, with_root=True)


class TracingWatchdog(LinuxWatchdog):
    """Also traces the program from its start, since samples miss short-lived children."""

    def __init__(self, root: int, limit_bytes: int, stop: Callable[[], None]) -> None:
        self._tracer = Tracer([pid for pid, _ in procfs.threads(root)])
        super().__init__(root, limit_bytes, stop)

    def cpu_ns(self) -> int:
        return self._tracer.cpu_ns()

    def rest(self) -> procfs.Rest | None:
        return self._tracer.rest(self._root)

    def close(self) -> None:
        super().close()
        self._stop()
        self._tracer.join()


class PortableWatchdog(Watchdog):
    """For systems without /proc, which don't say whether a thread could run."""

    LIST_SECONDS = 0.05  # it takes a look at every process on the machine
    QUIET_SECONDS = 0.1
    _last_ran = (-1, 0.0)

    def _family(self) -> set[int]:
        with suppress(psutil.Error):
            return {self._root, *(p.pid for p in psutil.Process(self._root).children(True))}
        return set()

    def _cpu_of(self, pid: int) -> int:
        with suppress(psutil.Error):
            return int(sum(psutil.Process(pid).cpu_times()[:2]) * 1e9)
        return 0

    def _memory_of(self, family: set[int]) -> int:
        total = 0
        for pid in family:
            with suppress(psutil.Error):
                total += psutil.Process(pid).memory_info().rss
        return total

    def rest(self) -> procfs.Rest | None:
        """A program counts as asleep once it has been idle longer than a wait for a core lasts."""
        cpu_ns = self.cpu_ns()
        now = time.monotonic()
        if cpu_ns - self._last_ran[0] > 10**6 or self._last_ran[0] < 0:
            self._last_ran = (cpu_ns, now)
        return procfs.Rest() if now - self._last_ran[1] > self.QUIET_SECONDS else None
