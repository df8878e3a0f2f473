"""A container's first process. It runs the program and measures it from inside.

From outside, the cgroup and threads of a container are out of sight under Docker Desktop, from
another container and on a remote engine. The program can't touch the agent: the kernel drops
signals to a first process, and an undumpable one can't be traced or opened through /proc.
It may import the standard library and libseccomp, and nothing else.
"""

import ctypes
import json
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

import seccomp

from referee_sandbox.backends.docker import wire
from referee_sandbox.backends.seccomp_rules import make_filter
from referee_sandbox.running.child import ChildProcess
from referee_sandbox.running.meter import CgroupMeter
from referee_sandbox.running.process import ENDED, OVER_MEMORY, Ending, Heard

_PR_SET_DUMPABLE = 4
_PATIENCE_NS = 20 * 10**6
_BATCH = 65536
_DONE = (b"", b"", 0, 0)
# At the memory limit the kernel should pick the program, not us.
_SCRIPT = 'echo 1000 >/proc/self/oom_score_adj; exec sh -c "$1"'


class _WithoutAgent(CgroupMeter):
    agents_ns = 0

    def cpu_ns(self) -> int:
        self.agents_ns = time.process_time_ns()
        return super().cpu_ns() - self.agents_ns


class Agent:
    def __init__(self, door: socket.socket | None) -> None:
        self._door = door
        self._rules = make_filter(seccomp, has_cgroup=True)
        root = Path("/sys/fs/cgroup")
        if (root / "cgroup.controllers").exists():
            self._meter = _WithoutAgent(root, root, 1)
        else:
            self._meter = _WithoutAgent(root / "cpuacct", root / "memory", 1)

    def answer(self, action: bytes, data: bytes) -> Heard:
        match action:
            case wire.MEASURE:
                self._reap_orphans()
                state = self._process.has_exited() * ENDED | self._meter.over_memory() * OVER_MEMORY
                cpu_ns = self._meter.cpu_ns()
                return b"%d" % self._meter.agents_ns, b"", cpu_ns, state
            case wire.REST:
                return json.dumps(self._meter.rest()).encode(), b"", 0, 0
            case wire.TALK:
                return self._talk(data)
            case wire.ENDING:
                status, peak_bytes = self._ending(data)
                return b"", b"", peak_bytes, wire.STILL_RUNNING if status is None else status
            case wire.LAUNCH:
                self._launch(**json.loads(data))
            case wire.CLOSE_STDIN:
                self._process.close_stdin()
            case wire.STOP:
                with suppress(ProcessLookupError):
                    os.kill(-1, signal.SIGKILL)  # all that is in this container, but for us
        return _DONE

    def _launch(
        self, command: str, folder: str, environment: dict[str, str], cores: list[int]
    ) -> None:
        with suppress(OSError):  # there are none, or the engine keeps its containers off them
            os.sched_setaffinity(0, cores)
        self._process = ChildProcess(
            ["/bin/sh", "-c", _SCRIPT, "sh", command],
            ExitStack(),
            environment=environment,
            folder=folder,
            before_exec=self._rules.load,
        )
        self._process.measure(self._meter)
        if self._door:
            pipes = [pipe.fileno() for pipe in self._process.pipes]
            socket.send_fds(self._door, [b"P"], [*pipes, *self._meter.counters])
            for pipe in self._process.pipes:
                pipe.close()

    def _ending(self, seconds: bytes) -> Ending:
        return self._process.ending_within(float(seconds)) if seconds else self._process.ending()

    def _talk(self, data: bytes) -> Heard:
        """Waits longer than `talk` does, since each answer has far to go."""
        until = time.monotonic_ns() + _PATIENCE_NS
        stdout, other, charged_ns, state = self._process.talk(data)
        while not (stdout or state or len(other) > _BATCH) and time.monotonic_ns() < until:
            self._reap_orphans()
            stdout, more, charged_ns, state = self._process.talk()
            other += more
        self._reap_orphans()
        return stdout, other, charged_ns, state

    def _reap_orphans(self) -> None:
        with suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if ended.si_pid == self._process.child.pid:
                    return
                os.waitpid(ended.si_pid, 0)


def _through_the_door() -> socket.socket | None:
    door = socket.socket(socket.AF_UNIX)
    if door.connect_ex(f"{wire.DOOR_FOLDER}/{wire.DOOR}"):
        door.close()
        return None
    return door


def _write(answers: IO[bytes], answer: Heard) -> None:
    stdout, other, first, second = answer
    answers.write(wire.ANSWER.pack(len(stdout), len(other), first, second) + stdout + other)
    answers.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.getpid() != 1 or ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("The agent could not protect itself.")
    door = _through_the_door()
    agent = Agent(door)
    sys.stdin.buffer.read(wire.REQUEST.size)  # the host's HELLO
    _write(sys.stdout.buffer, (b"", b"", bool(door), 0))
    requests = door.makefile("rb") if door else sys.stdin.buffer
    answers = door.makefile("wb") if door else sys.stdout.buffer
    # When the referee dies its end closes, so we exit and the container stops.
    while header := requests.read(wire.REQUEST.size):
        action, size = wire.REQUEST.unpack(header)
        _write(answers, agent.answer(action, requests.read(size)))
        if action == wire.STOP:
            break
    os._exit(0)  # there is nothing to tidy, and Python would take a while over it


if __name__ == "__main__":
    main()
