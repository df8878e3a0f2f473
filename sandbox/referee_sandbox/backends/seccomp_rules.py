"""The system calls that a bot is denied, on top of what its namespaces hide."""

import errno
import mmap
import socket
from contextlib import suppress
from typing import Any

_DENIED = """
    ptrace process_vm_readv process_vm_writev process_madvise kcmp pidfd_getfd
    add_key request_key keyctl syslog bpf perf_event_open userfaultfd
    mount umount2 pivot_root chroot fsopen fsconfig fsmount fspick move_mount open_tree
    mount_setattr unshare setns open_by_handle_at name_to_handle_at
"""
# These show what another seat is doing with the files that both can read.
_ABSENT = "inotify_init inotify_init1 fanotify_init mincore cachestat"
# A filter can't see into these calls' arguments. Programs fall back on older ones.
_OPAQUE = "clone3 io_uring_setup io_uring_enter io_uring_register"
# A lock on a shared file is a signal, and a low priority stalls a match. Both seem to succeed.
_IGNORED = "flock setpriority sched_setscheduler sched_setattr ioprio_set"
# Memory that belongs to no process, which a watchdog would miss.
_UNWATCHED_MEMORY = "memfd_create memfd_secret shmget msgget semget"

_SET_LOCK = (6, 7, 37, 38)  # F_SETLK, F_SETLKW and their OFD forms
_SEE_LOCK = (5, 36, 1024, 1025, 1026)  # F_GETLK, F_OFD_GETLK, F_SETLEASE, F_GETLEASE, F_NOTIFY
_NEW_USER_NAMESPACE = 0x10000000
_UNTRACED = 0x00800000
_LOW_BITS = 0xFFFFFFFF  # the kernel ignores the rest of an int, so a rule must too
_LOCAL_SOCKETS = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6)


def make_filter(seccomp: Any, *, has_cgroup: bool) -> Any:
    """`seccomp` is libseccomp's module, or pyseccomp, which has the same interface."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def answer(code: int, names: str, *conditions: Any) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
                with suppress(FileExistsError):
                    rules.add_rule(seccomp.ERRNO(code), name, *conditions)

    def masked(argument: int, mask: int, value: int) -> Any:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    answer(errno.EPERM, _DENIED)
    answer(errno.ENOSYS, f"{_ABSENT} {_OPAQUE}")
    answer(0, _IGNORED)
    answer(errno.EPERM, "clone", masked(0, _NEW_USER_NAMESPACE, _NEW_USER_NAMESPACE))
    answer(errno.EPERM, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    for command in _SET_LOCK:
        answer(0, "fcntl", masked(1, _LOW_BITS, command))
    for command in _SEE_LOCK:
        answer(errno.EINVAL, "fcntl", masked(1, _LOW_BITS, command))
    # A network namespace doesn't confine every family: vsock reaches a virtual machine's host.
    last = max(_LOCAL_SOCKETS)
    answer(errno.EAFNOSUPPORT, "socket", seccomp.Arg(0, seccomp.GT, last))
    for family in set(range(last)).difference(_LOCAL_SOCKETS):
        answer(errno.EAFNOSUPPORT, "socket", seccomp.Arg(0, seccomp.EQ, family))
    if not has_cgroup:
        answer(errno.EPERM, "clone", masked(0, _UNTRACED, _UNTRACED))
        answer(errno.ENOMEM, _UNWATCHED_MEMORY)
        shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
        answer(errno.ENOMEM, "mmap", masked(3, shared, shared))
    return rules
