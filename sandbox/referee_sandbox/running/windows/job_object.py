"""A job object holds a program and all that it starts, however their parents end."""

import ctypes
import os
import time
from contextlib import suppress
from ctypes import c_int64, c_size_t, c_void_p
from ctypes.wintypes import BOOL, DWORD, HANDLE, UINT
from functools import cache

_ACCOUNTING = 1
_PROCESS_IDS = 3
_LIMITS = 9
_NO_CRASH_DIALOG = 0x400
_KILL_ON_CLOSE = 0x2000
_MAY_ASSIGN = 0x0101  # the rights to set a process's quota and to terminate it
_MOST_LISTED = 1024
_DYING_SECONDS = 5

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = HANDLE
_kernel.OpenProcess.restype = HANDLE
_kernel.OpenProcess.argtypes = (DWORD, BOOL, DWORD)
_kernel.AssignProcessToJobObject.argtypes = (HANDLE, HANDLE)
_kernel.SetInformationJobObject.argtypes = (HANDLE, DWORD, c_void_p, DWORD)
_kernel.QueryInformationJobObject.argtypes = (HANDLE, DWORD, c_void_p, DWORD, c_void_p)
_kernel.TerminateJobObject.argtypes = (HANDLE, UINT)
_kernel.CloseHandle.argtypes = (HANDLE,)


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Times are in units of 100 ns."""

    _fields_ = (
        ("user_time", c_int64),
        ("kernel_time", c_int64),
        ("times_this_period", c_int64 * 2),
        ("counts", DWORD * 4),
    )


class _ProcessIds(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

    _fields_ = (("assigned", DWORD), ("listed", DWORD), ("ids", c_size_t * _MOST_LISTED))


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only the flags."""

    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", DWORD),
        ("working_set", c_size_t * 2),
        ("processes", DWORD),
        ("affinity", c_size_t),
        ("scheduling", DWORD * 2),
        ("io_counters", c_int64 * 6),
        ("memory", c_size_t * 4),
    )


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class JobObject:
    """Windows ends its processes when our handle closes, and so also if the referee is killed."""

    def __init__(self) -> None:
        self._handle = _checked(_kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        size = ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._handle, _LIMITS, ctypes.byref(limits), size))

    def add(self, pid: int) -> None:
        process = _checked(_kernel.OpenProcess(_MAY_ASSIGN, False, pid))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, process))
        finally:
            _kernel.CloseHandle(process)

    def _query(self, kind: int, answer: ctypes.Structure) -> int:
        size = ctypes.sizeof(answer)
        return int(
            _kernel.QueryInformationJobObject(self._handle, kind, ctypes.byref(answer), size, None)
        )

    def pids(self) -> list[int]:
        answer = _ProcessIds()
        self._query(_PROCESS_IDS, answer)  # with too many it fails, but lists those that fit
        return list(answer.ids[: answer.listed])

    def cpu_ns(self) -> int:
        """Of all its processes, the ended ones too."""
        answer = _Accounting()
        _checked(self._query(_ACCOUNTING, answer))
        return int(answer.user_time + answer.kernel_time) * 100

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        """Waits for the processes to go, since their files can't be deleted before."""
        self.kill()
        deadline = time.monotonic() + _DYING_SECONDS
        while self.pids() and time.monotonic() < deadline:
            time.sleep(0.002)
        _kernel.CloseHandle(self._handle)


@cache
def take_children_with_us() -> None:
    """Covers the moment between a child's start and its joining a job object of its own."""
    with suppress(OSError):  # which only a rare kind of job object round us causes
        JobObject().add(os.getpid())
