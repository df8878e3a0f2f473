"""CPU time under Wine, whose job objects count none.

Asked for another process's time, Wine gives the asker's. Only its list of all processes is right.
"""

import ctypes
import struct
from collections.abc import Iterator
from time import perf_counter

from referee_sandbox.running.windows.job_object import JobObject

IS_WINE = hasattr(ctypes.windll.ntdll, "wine_get_version")

_ALL_PROCESSES = 5
_LIST_BYTES = 1 << 20
# Of SYSTEM_PROCESS_INFORMATION: how far on the next one is, three times, and the process's id.
_ENTRY = struct.Struct("I28xqqq24xQ")
_FRESH_SECONDS = 0.005  # the list takes as long as many quick moves


class WineTimes:
    """Adds up what was last seen of each of the job's processes."""

    def __init__(self, job: JobObject) -> None:
        self._job = job
        self._list = ctypes.create_string_buffer(_LIST_BYTES)
        self._seen: dict[tuple[int, int], int] = {}
        self._read_again_at = 0.0

    def _processes(self) -> Iterator[tuple[int, int, int]]:
        ask = ctypes.windll.ntdll.NtQuerySystemInformation
        has_more = not ask(_ALL_PROCESSES, self._list, _LIST_BYTES, None)
        place = 0
        while has_more:
            step, started, user_time, kernel_time, pid = _ENTRY.unpack_from(self._list, place)
            yield pid, started, (user_time + kernel_time) * 100
            place += step
            has_more = step > 0

    def cpu_ns(self) -> int:
        if perf_counter() > self._read_again_at:
            pids = self._job.pids()
            for pid, started, cpu_ns in self._processes():
                if pid in pids:
                    self._seen[pid, started] = max(cpu_ns, self._seen.get((pid, started), 0))
            self._read_again_at = perf_counter() + _FRESH_SECONDS
        return sum(self._seen.values())
