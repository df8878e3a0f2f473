"""Keeps the limits and signals of whoever started the referee from changing a program's result."""

import os
import resource
import signal
import sys
from contextlib import suppress
from functools import cache
from resource import RLIM_INFINITY
from typing import NamedTuple

from referee.basics.errors import HostError
from referee.basics.units import MB
from referee_sandbox.limits import OPEN_FILES, STACK_MB


class _Limit(NamedTuple):
    kind: int
    value: int
    name: str


_STACK = _Limit(resource.RLIMIT_STACK, STACK_MB * MB, f"a stack of {STACK_MB} MB (ulimit -s)")
_FIXED = [
    _Limit(resource.RLIMIT_CORE, 0, "no core dumps (ulimit -c)"),
    _Limit(resource.RLIMIT_NOFILE, OPEN_FILES, f"{OPEN_FILES} open files (ulimit -n)"),
    # The sandbox limits these by other means, for all of a program's processes together.
    _Limit(resource.RLIMIT_CPU, RLIM_INFINITY, "unlimited CPU time (ulimit -t)"),
    _Limit(resource.RLIMIT_FSIZE, RLIM_INFINITY, "unlimited file size (ulimit -f)"),
    _Limit(resource.RLIMIT_DATA, RLIM_INFINITY, "unlimited data (ulimit -d)"),
    _Limit(resource.RLIMIT_AS, RLIM_INFINITY, "unlimited virtual memory (ulimit -v)"),
]
# These count all of a user's processes, so a low one would let one seat starve another.
_SHARED = [resource.RLIMIT_NPROC, resource.RLIMIT_MEMLOCK]
if sys.platform == "linux":  # macOS allows no stack so large
    _FIXED.append(_STACK)
    _SHARED += [resource.RLIMIT_SIGPENDING, resource.RLIMIT_MSGQUEUE]
_SIGNALS = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}


def _is_allowed(limit: _Limit) -> bool:
    hard = resource.getrlimit(limit.kind)[1]
    return hard == RLIM_INFINITY or (limit.value != RLIM_INFINITY and limit.value <= hard)


@cache
def _denied() -> list[_Limit]:
    """The limits that this host's hard limits forbid, after raising any that we may."""
    for limit in _FIXED:
        if not _is_allowed(limit):
            with suppress(ValueError):
                resource.setrlimit(limit.kind, (resource.getrlimit(limit.kind)[0], limit.value))
    return [limit for limit in _FIXED if not _is_allowed(limit)]


def shortfall() -> str:
    """What programs can't be given here, and how to mend that. It is empty if all is well."""
    if not _denied():
        return ""
    return (
        f"This machine's hard limits deny bots {' and '.join(each.name for each in _denied())},"
        " so a sound bot may fail here. Raise the limit where it is set (a shell's start-up file,"
        " /etc/security/limits.conf or the systemd unit), or use the Docker sandbox."
    )


def refuse_to_blame(status: int) -> None:
    """Raises HostError if the host's low limits may be why a program ended that way."""
    by_signal = status > 128  # which is how a stack overflows
    if status and any(by_signal or limit != _STACK for limit in _denied()):
        raise HostError(
            f"A bot ended with status {status}, which may not be its fault. {shortfall()}"
        )


def prepare() -> None:
    """Makes this process ready to pass the standard limits on. Call it before each launch."""
    _denied()
    # While this is ignored, the kernel discards our children, and their exit status with them.
    if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def reset() -> None:
    """Gives a new process the standard limits and signals, before it runs the program."""
    for limit in _FIXED:
        value = limit.value if _is_allowed(limit) else resource.getrlimit(limit.kind)[1]
        resource.setrlimit(limit.kind, (value, value))
    for kind in _SHARED:
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (hard, hard))
    os.umask(0o022)
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
