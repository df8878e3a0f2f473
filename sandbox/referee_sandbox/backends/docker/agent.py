"""A container's first process. It runs the program and times it from inside.

From outside, the cgroup and threads of a container are out of sight under Docker Desktop, from
another container and on a remote engine. The program can't touch the agent: the kernel drops
signals to a first process, and an undumpable one can't be traced or opened through /proc.
It may import the standard library and libseccomp, and nothing else.
"""

import ctypes
import json
import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import seccomp

from referee_sandbox.backends.docker import wire
from referee_sandbox.backends.seccomp_rules import make_filter
from referee_sandbox.running.meter import CgroupMeter
from referee_sandbox.running.piped import PipedProcess

_PR_SET_DUMPABLE = 4
_PATIENCE_NS = 20 * 10**6
_BATCH = 65536


class _WithoutAgent(CgroupMeter):
    def cpu_ns(self) -> int:
        own_ns = time.process_time_ns()
        return super().cpu_ns() - own_ns


def _launch(command: str, folder: str, environment: dict[str, str]) -> PipedProcess:
    rules = make_filter(seccomp, has_cgroup=True)
    root = Path("/sys/fs/cgroup")
    unified = (root / "cgroup.controllers").exists()
    meter = _WithoutAgent(*((root, root) if unified else (root / "cpuacct", root / "memory")), 1)
    # At the memory limit the kernel should pick the program, not us.
    script = 'echo 1000 >/proc/self/oom_score_adj; exec sh -c "$1"'
    process = PipedProcess(
        ["/bin/sh", "-c", script, "sh", command],
        ExitStack(),
        environment=environment,
        folder=folder,
        before_exec=rules.load,
    )
    process.measure(meter)
    return process


def _reap_orphans(program: int) -> None:
    with suppress(ChildProcessError):
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if ended.si_pid == program:
                return
            os.waitpid(ended.si_pid, 0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("The agent could not protect itself.")
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    # When the referee dies its end closes, so we exit and the container stops.
    while header := requests.read(wire.REQUEST.size):
        action, size = wire.REQUEST.unpack(header)
        data = requests.read(size)
        stdout = b""
        other = b""
        first = 0
        second = 0
        if action == wire.LAUNCH:
            process = _launch(**json.loads(data))
        elif action == wire.TALK:
            until = time.monotonic_ns() + _PATIENCE_NS
            stdout, other, first, second = process.talk(data)
            while not (stdout or second or len(other) > _BATCH) and time.monotonic_ns() < until:
                _reap_orphans(process.child.pid)
                stdout, more, first, second = process.talk()
                other += more
            _reap_orphans(process.child.pid)
        elif action == wire.CLOSE_STDIN:
            process.close_stdin()
        else:
            status, first = process.ending()
            second = wire.STILL_RUNNING if status is None else status
        answers.write(wire.ANSWER.pack(len(stdout), len(other), first, second) + stdout + other)
        answers.flush()


if __name__ == "__main__":
    main()
