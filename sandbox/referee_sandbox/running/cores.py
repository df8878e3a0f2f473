"""Keeps a thread, and the programs that it starts, on one core.

They take turns, so a second core does no work for them, and waking it for each turn can cost
several times as much as a quick bot's move.
"""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform == "linux":
    from referee_sandbox.running import procfs

_LOCK = "referee-core"


def _claim(token: socket.socket, allowed: set[int]) -> int | None:
    """Locks a core by binding an abstract socket, which all users see and which ends with us."""
    current = int(procfs.stat_fields("/proc/thread-self")[36])
    for core in sorted(allowed, key=lambda core: core != current):  # the kernel's choice first
        with suppress(OSError):
            token.bind(f"\0{_LOCK}-{core}")
            return core
    return None


@contextmanager
def own_core() -> Iterator[None]:
    """Claims a core that no other referee has. If none is free, the kernel places us."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    with socket.socket(socket.AF_UNIX) as token:
        if (core := _claim(token, allowed)) is not None:
            os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)
