"""Counts the CPU time of a family of processes exactly, with no cgroup.

A parent can tell the kernel to discard its children as they end, and their time is then added to
nobody's. A traced child is never discarded before its tracer has seen it end. So a thread traces
the whole family, reads each one's clock at its end, and otherwise only sends it on its way.
"""

import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

from referee_sandbox.running import procfs, syscalls

_CONTINUE = 7
_SEIZE = 0x4206
_LISTEN = 0x4208
_FOLLOW_FORK = 2
_FOLLOW_VFORK = 4
_FOLLOW_CLONE = 8
_KILL_AT_OUR_END = 0x100000
_OPTIONS = _FOLLOW_FORK | _FOLLOW_VFORK | _FOLLOW_CLONE | _KILL_AT_OUR_END
_EVENT_STOP = 128
_THREADS_TOO = 0x40000000  # __WALL
_THIS_THREADS_ONLY = 0x20000000  # __WNOTHREAD
_PEEK = os.WEXITED | os.WNOWAIT | _THREADS_TOO


class Tracer:
    """Follows `pids`, which must be at a standstill, and all that they go on to start."""

    def __init__(self, pids: Sequence[int]) -> None:
        self._living = set(pids)
        self._ended_ns = 0
        self._lock = threading.Lock()
        seized: Future[None] = Future()
        self._thread = threading.Thread(target=self._trace, args=(pids, seized), daemon=True)
        self._thread.start()
        seized.result()

    def _trace(self, pids: Sequence[int], seized: Future[None]) -> None:
        try:
            for pid in pids:
                syscalls.ptrace(_SEIZE, pid, _OPTIONS)
        except OSError as error:
            seized.set_exception(error)
            return
        seized.set_result(None)
        with suppress(ChildProcessError):  # the last has ended
            while event := os.waitid(os.P_ALL, 0, _PEEK | _THIS_THREADS_ONLY):
                with self._lock, suppress(ProcessLookupError):  # it was killed meanwhile
                    if event.si_code == os.CLD_TRAPPED:
                        self._resume(event.si_pid, event.si_status)
                    else:
                        self._release(event.si_pid)

    def _resume(self, pid: int, status: int) -> None:
        if procfs.cpu_ns(pid):  # a further thread's time is on its process's clock
            self._living.add(pid)
        event, number = divmod(status, 256)
        if not event:
            syscalls.ptrace(_CONTINUE, pid, number)
        elif event == _EVENT_STOP and number != signal.SIGTRAP:
            syscalls.ptrace(_LISTEN, pid, 0)  # a signal has stopped it, and it stays so
        else:
            syscalls.ptrace(_CONTINUE, pid, 0)

    def _release(self, pid: int) -> None:
        self._ended_ns += procfs.cpu_ns(pid)
        self._living.discard(pid)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | _THREADS_TOO)

    def cpu_ns(self) -> int:
        with self._lock:
            return self._ended_ns + sum(map(procfs.cpu_ns, self._living))

    def rest(self, root: int) -> procfs.Rest | None:
        """How the processes are waiting. Waiting for the tracer does not count as sleep."""
        with self._lock:
            return procfs.rest(root, with_root=False, is_held=_is_held)

    def join(self) -> None:
        """Waits for the tracer's thread. Call it once the processes have been killed."""
        self._thread.join()


def _is_held(thread: int) -> bool:
    try:
        return os.waitid(os.P_PID, thread, _PEEK | os.WNOHANG) is not None
    except ChildProcessError:
        return False
