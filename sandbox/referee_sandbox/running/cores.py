"""Keeps a thread, and the programs that it starts, on one core.

They take turns, so a second core does no work for them, and waking it for each turn can cost
several times as much as a quick bot's move.
"""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from referee.basics.system import system

if sys.platform == "linux":
    from referee_sandbox.running import procfs

_LOCK = "referee-core"


def _claim(core: int, locks: Path, held: ExitStack) -> bool:
    """Takes two locks, which end with us. All users see an abstract socket, but other containers
    don't. So there is a file too, in the cache, which Compose's workers share."""
    name = f"{_LOCK}-{core}"
    with ExitStack() as both, suppress(OSError):
        both.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0{name}")
        if system.try_lock(both.enter_context((locks / name).open("w"))):
            held.push(both.pop_all())
            return True
    return False


@contextmanager
def own_core(locks: Path) -> Iterator[None]:
    """Claims a core that no other referee has. If none is free, the kernel places us."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    current = int(procfs.stat_fields("/proc/thread-self")[36])
    with ExitStack() as held:
        for core in sorted(allowed, key=lambda core: core != current):  # the kernel's choice first
            if _claim(core, locks, held):
                held.callback(os.sched_setaffinity, 0, allowed)
                os.sched_setaffinity(0, {core})
                break
        yield
