"""What Linux's /proc says about a family of processes."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

_TIMER_SIGNALS = 1 << (signal.SIGALRM - 1)
_WAITS_FOR_INPUT = (b"pipe_read", b"pipe_wait", b"ep_poll", b"epoll_wait")
_WAITS_FOR_EVER = (b"pipe_read", b"pipe_wait", b"do_wait")
_WAITS_IN_VFORK = (b"kernel_clone", b"vfork", b"do_fork")


class Rest(NamedTuple):
    """A program with no thread that could run."""

    queued_ns: int = 0
    """How long its threads have waited for a core, ever."""
    on_disk: bool = False
    wants_input: bool = False
    deadlocked: bool = False
    """Nothing but input can wake it."""


def read(path: str) -> bytes:
    """A small file, or nothing if its process has just ended."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 65536)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


def stat_fields(folder: str) -> list[bytes]:
    """The fields after the name, which a process chooses and which may hold anything."""
    return read(f"{folder}/stat").rpartition(b") ")[2].split()


def cpu_ns(pid: int) -> int:
    """How long a process's threads have run, or 0 if there is no such process."""
    try:
        return time.clock_gettime_ns((~pid << 3) | 2)  # what clock_getcpuclockid returns
    except OSError:
        return 0


def threads(root: int) -> Iterator[tuple[int, str]]:
    """The process id and folder of every thread of `root` and of its descendants."""
    waiting = [root]
    while waiting:
        pid = waiting.pop()
        try:
            ids = os.listdir(f"/proc/{pid}/task")  # noqa: PTH208 - a Path costs more than the call
        except (FileNotFoundError, ProcessLookupError):
            continue
        for thread in ids:
            folder = f"/proc/{pid}/task/{thread}"
            yield pid, folder
            waiting += map(int, read(f"{folder}/children").split())


def rest(
    root: int, *, with_root: bool, is_held: Callable[[int], bool] = lambda _: False
) -> Rest | None:
    """How the family is resting, or None if any thread could run or is held up by its tracer."""
    resting = []
    for pid, folder in threads(root):
        if with_root or pid != root:
            fields = stat_fields(folder)
            if not fields or fields[0] == b"R":
                return None
            if fields[0] in (b"t", b"Z") and is_held(int(folder.rpartition("/")[2])):
                return None
            if fields[0] != b"Z":
                resting.append((folder, fields[0], int(fields[31])))
    if not resting:
        return None
    queued_ns = 0
    on_disk = False
    wants_input = False
    deadlocked = True
    for folder, state, caught in resting:
        where = read(f"{folder}/wchan")
        queued_ns += sum(map(int, read(f"{folder}/schedstat").split()[1:2]))
        on_disk |= state == b"D" and not any(name in where for name in _WAITS_IN_VFORK)
        wants_input |= where.endswith(_WAITS_FOR_INPUT)
        deadlocked &= where.endswith(_WAITS_FOR_EVER) and not caught & _TIMER_SIGNALS
    return Rest(queued_ns, on_disk, wants_input, deadlocked)
