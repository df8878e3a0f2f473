"""Linux namespaces through bubblewrap, with seccomp, and a cgroup where we may make one."""

import fcntl
import os
import re
import secrets
import select
import shlex
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from referee.basics.errors import HostError
from referee.basics.text import printable
from referee.basics.units import MB
from referee_sandbox.backends import cgroups
from referee_sandbox.backends.base import SYSTEM_PATH, Program, Sandbox, Unavailable
from referee_sandbox.backends.bubblewrap.mounts import COMMANDS_FOLDER, PACKAGES_FOLDER, mounts
from referee_sandbox.backends.bubblewrap.scratch import PremountedScratch, Scratch, can_size_tmpfs
from referee_sandbox.backends.seccomp_rules import make_filter
from referee_sandbox.limits import Limits
from referee_sandbox.running import inheritance, procfs, syscalls
from referee_sandbox.running.child import ChildProcess
from referee_sandbox.running.meter import CgroupMeter, Meter
from referee_sandbox.running.process import Ending, Process

_NAMESPACES = "--unshare-ipc --unshare-pid --unshare-net --unshare-uts --unshare-cgroup-try"
_OWN_PROCESSES = 2  # bubblewrap's, outside and inside
_SET_UP_SECONDS = 120
# bubblewrap's own processes keep their stdout open, so the bot's travels as descriptor 3.
_OUTSIDE = 'echo 500 >/proc/self/oom_score_adj; exec "$@" 3>&1 1>&2'
# It says that it is ready, and waits for an empty line, so that nothing runs before it is measured.
_INSIDE = 'exec >&3 3>&-; printf R; read -r _ && exec sh -c "$1"'
# How bubblewrap and unshare say that they got no namespace, or one in which they may do nothing.
_NAMESPACE_DENIED = re.compile(
    r"new namespace|user namespaces|unshare failed|[ug]id[ _]map|setgroups"
    r"|(loopback|/ slave|propagation|mount proc|pivot_root).*(not permitted|denied)"
)
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_REMEDY = (
    "Allow it in AppArmor: echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined)"
    " { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo systemctl reload apparmor"
)


def _memory_file(content: bytes = b"") -> int:
    with os.fdopen(syscalls.memfd_create(b"bubblewrap"), "wb") as file:
        os.pwrite(file.fileno(), content, 0)
        return fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 10)  # clear of descriptor 3


@cache
def _compiled_filter(has_cgroup: bool) -> bytes:
    import pyseccomp

    with os.fdopen(_memory_file(), "r+b") as file:
        make_filter(pyseccomp, has_cgroup=has_cgroup).export_bpf(file)
        file.seek(0)
        return file.read()


def _unused_uid() -> int:
    """A user for one program alone, so that seats share none of the kernel's quotas."""
    has_every_uid = procfs.read("/proc/self/uid_map").split()[2:] == [b"4294967295"]
    return 1_900_000_000 + secrets.randbelow(100_000_000) if has_every_uid else 65534


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def open(self) -> None:
        if sys.platform != "linux":
            raise Unavailable("It only runs on Linux.", "Use Docker.")
        found = shutil.which("bwrap")
        if not found:
            raise Unavailable("It is not installed.", "Run: sudo apt-get install bubblewrap")
        if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
            raise Unavailable("This kernel doesn't list a process's children.", "Use Docker.")
        self._bwrap = found
        self._parents = cgroups.find_parents()
        try:
            self._filter = _compiled_filter(has_cgroup=bool(self._parents))
        except (RuntimeError, OSError) as error:
            remedy = "Run: sudo apt-get install libseccomp2"
            raise Unavailable(f"libseccomp can't be used: {error}.", remedy) from error
        if self._parents:
            cgroups.clear_abandoned(self._parents)
        self._can_size_tmpfs = can_size_tmpfs(found)
        if shortfall := inheritance.shortfall():
            self.say(shortfall)

    def try_out(self) -> None:
        try:
            with self.cache.scratch() as empty:
                self.launch(Program(empty, "true"), Limits()).close()
        except HostError as error:
            raise Unavailable(str(error), self._remedy_for(str(error))) from error

    def _remedy_for(self, problem: str) -> str:
        if "Unknown option" in problem:
            return f"Update {self._bwrap} to version 0.4 or later, or use Docker."
        if not _NAMESPACE_DENIED.search(problem):
            return "Mend that, or use Docker."
        if procfs.read(str(_APPARMOR)).strip() == b"1":
            return _APPARMOR_REMEDY
        return "It needs user namespaces, which most containers deny. Use Docker, or a host."

    def enforcement(self) -> dict[str, str]:
        how = {"network, files": "namespaces and seccomp", "scratch space": "a sized tmpfs"}
        if self._parents:
            return how | {
                "memory": "a cgroup",
                "processes": "a cgroup",
                "time": "the cgroup's CPU time, and sampled sleep",
            }
        return how | {
            "memory": "a watchdog every 10 ms, so a bot may briefly pass it. For a cgroup, run"
            " as root, or on cgroup v2: systemd-run --user --scope -p Delegate=yes referee …",
            "processes": "RLIMIT_NPROC",
            "time": "the CPU time of each process, which is traced, and sampled sleep",
        }

    def _arguments(self, program: Program, limits: Limits, scratch: Scratch) -> Iterator[object]:
        yield from _NAMESPACES.split()
        yield from ("--die-with-parent", "--new-session", "--hostname", "sandbox")
        yield from ("--cap-drop", "ALL")
        if os.geteuid():  # named, since the scratch space's launcher may have made us seem root
            yield from ("--unshare-user", "--uid", os.geteuid(), "--gid", os.getegid())
        else:  # only for as long as it takes to stop being root
            yield from ("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
        hidden = (*self.secrets, self.cache.folder)
        yield from mounts(program, scratch, hidden, has_cgroup=bool(self._parents))
        tools = dict.fromkeys(str(each.program.parent) for each in program.toolchains())
        # A toolchain's own folder must come before the system's older copy.
        path = [
            COMMANDS_FOLDER,
            *sorted(tools, key=SYSTEM_PATH.split(":").__contains__),
            SYSTEM_PATH,
        ]
        variables = program.variables(limits, path)
        variables["PYTHONPATH"] = f"{program.python_path}:{PACKAGES_FOLDER}"
        for name, value in variables.items():
            yield from ("--setenv", name, value)

    def _command(self, program: Program, limits: Limits) -> Iterator[str]:
        if not os.geteuid():
            uid = _unused_uid()
            yield from ("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups")
            yield "--inh-caps=-all"
        if not self._parents:  # set inside, where it counts only this sandbox's processes
            yield from ("prlimit", f"--nproc={limits.processes + 1}")
        yield from ("sh", "-c", _INSIDE, "sh", program.command)

    def _launch(self, program: Program, limits: Limits) -> Process:
        with ExitStack() as undo, ExitStack() as descriptors:
            cgroup = None
            script = _OUTSIDE
            if self._parents:
                cgroup = cgroups.Cgroup(self._parents)
                undo.callback(cgroup.remove)
                cgroup.create(limits, _OWN_PROCESSES)
                joins = (f"echo 0 >{shlex.quote(str(door))} || exit; " for door in cgroup.doors)
                script = "".join(joins) + script
            scratch = Scratch(limits)
            if not self._can_size_tmpfs:
                scratch = PremountedScratch(limits, undo.enter_context(self.cache.scratch()))
            # In a file, since the bot can read the command line of bubblewrap's inner process.
            arguments = _memory_file(_packed(self._arguments(program, limits, scratch)))
            descriptors.callback(os.close, arguments)
            rules = _memory_file(self._filter)
            descriptors.callback(os.close, rules)
            bwrap = [self._bwrap, "--args", str(arguments), "--seccomp", str(rules)]
            command = [*scratch.launcher(), *bwrap, *self._command(program, limits)]
            process = _Confined(
                ["/bin/sh", "-c", script, "sh", *command],
                undo,
                environment={},
                pass_fds=(arguments, rules),
            )
            # The bot may open /dev/stderr by name, as the other user that it is.
            for pipe in process.pipes:
                os.fchmod(pipe.fileno(), 0o666)
            _await_set_up(process)

            outer = process.child.pid
            init = int(procfs.read(f"/proc/{outer}/task/{outer}/children") or 0)
            handle = _Init(init)
            undo.callback(handle.close)
            if cgroup:
                process.measure(CgroupMeter(cgroup.cpu, cgroup.memory, init))
            else:
                process.measure(_watchdog(init, limits, handle.kill))
            process.begin()
            return process


def _watchdog(init: int, limits: Limits, stop: Callable[[], None]) -> Meter:
    from referee_sandbox.running.watchdog import TracingWatchdog  # psutil is slow to load

    try:
        return TracingWatchdog(init, limits.memory_mb * MB, stop)
    except PermissionError as error:
        raise HostError(
            "With no cgroup, Referee times a bot by tracing it, which is denied here. A debugger,"
            " a container or kernel.yama.ptrace_scope=3 can be the cause."
        ) from error


def _packed(arguments: Iterable[object]) -> bytes:
    return b"".join(os.fsencode(str(argument)) + b"\0" for argument in arguments)


def _becomes_ready(descriptor: int) -> bool:
    poller = select.poll()
    poller.register(descriptor)
    return bool(poller.poll(_SET_UP_SECONDS * 1000))


class _Confined(ChildProcess):
    def begin(self) -> None:
        self._send(b"\n")

    def ending(self) -> Ending:
        ending = super().ending()
        # bubblewrap reports the program's end as a status, and is itself out of its reach.
        if (self.child.returncode or 0) < 0 and not self._meter.over_memory():
            raise HostError(f"A bot's sandbox {ending.in_words()}, from outside.")
        return ending


def _await_set_up(process: ChildProcess) -> None:
    """Waits until the sandbox is ready. A failure before then is the host's, not the bot's."""
    if not _becomes_ready(process.stdout):
        raise HostError(f"bubblewrap did not start within {_SET_UP_SECONDS} seconds.")
    if os.read(process.stdout, 1) != b"R":
        _becomes_ready(process.stderr)
        said = printable(os.read(process.stderr, 2000)).strip()
        raise HostError(f"bubblewrap failed: {said.rstrip('.') or 'it was killed'}.")


class _Init:
    """A sandbox's first process. The kernel ends all the others before it."""

    def __init__(self, pid: int) -> None:
        self._handle = None
        if pid:
            with suppress(ProcessLookupError):
                self._handle = syscalls.pidfd_open(pid)

    def kill(self) -> None:
        if self._handle:
            with suppress(ProcessLookupError):
                syscalls.pidfd_send_signal(self._handle, signal.SIGKILL)

    def close(self) -> None:
        if self._handle:
            self.kill()
            _becomes_ready(self._handle)
            os.close(self._handle)
