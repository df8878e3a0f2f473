"""Linux's calls that Python lacks. A Python built for old systems, as conda's is, lacks more."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)
# The C library has had names for these only since 2022.
_PIDFD_SEND_SIGNAL = 424
_PIDFD_OPEN = 434
_MFD_CLOEXEC = 1


def _checked(result: int) -> int:
    if result == -1:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def memfd_create(name: bytes) -> int:
    return _checked(_libc.memfd_create(name, _MFD_CLOEXEC))


def pidfd_open(pid: int) -> int:
    return _checked(_libc.syscall(*map(ctypes.c_long, (_PIDFD_OPEN, pid, 0))))


def pidfd_send_signal(handle: int, number: int) -> None:
    _checked(_libc.syscall(*map(ctypes.c_long, (_PIDFD_SEND_SIGNAL, handle, number, 0, 0))))


def ptrace(request: int, pid: int, data: int) -> None:
    _checked(_libc.ptrace(*map(ctypes.c_long, (request, pid, 0, data))))
