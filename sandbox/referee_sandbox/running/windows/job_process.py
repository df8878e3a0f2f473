"""A child in a job object, spoken to over pipes."""

import _winapi
import ctypes
import subprocess
from asyncio import windows_utils
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from time import perf_counter_ns

import psutil

from referee_sandbox.running.process import ASLEEP, ENDED, OVER_MEMORY, Ending, Heard, Process
from referee_sandbox.running.windows.coarse_clock import CoarseClock
from referee_sandbox.running.windows.job_object import JobObject
from referee_sandbox.running.windows.memory_watch import MemoryWatch
from referee_sandbox.running.windows.pipes import ReadingEnd, WritingEnd
from referee_sandbox.running.windows.wine import IS_WINE, WineTimes

_WAIT_MS = 10
_EXIT_SECONDS = 1.0
_CREATE_SUSPENDED = 0x4
_NO_ERROR_DIALOGS = 0x8003
_CRASHES = {
    0xC0000005: "an access violation, which on Linux is SIGSEGV",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow. Windows gives a program a far smaller stack than a server does",
    0xC0000135: "the lack of a DLL that it needs",
    0xC0000139: "the wrong version of a DLL, which may come earlier on PATH than its compiler's",
    0xC0000374: "a damaged heap",
    0xC0000409: "an abort, or a write past the end of a buffer",
}


class _WindowsEnding(Ending):
    def in_words(self) -> str:
        if self.status in _CRASHES:
            return f"was stopped by Windows ({_CRASHES[self.status]})"
        return super().in_words()


def _idle_ns() -> int:
    return int(psutil.cpu_times().idle * 1e9)


class JobProcess(Process):
    def __init__(
        self,
        command: Sequence[str],
        undo: ExitStack,
        *,
        executable: str | None,
        environment: Mapping[str, str],
        folder: Path,
        memory_bytes: int,
    ) -> None:
        """It takes over `undo`, and runs that last when it is closed."""
        # Children inherit this. A missing DLL would otherwise wait for someone to click OK.
        ctypes.windll.kernel32.SetErrorMode(_NO_ERROR_DIALOGS)
        job = JobObject()
        undo.callback(job.close)
        self._child = child = windows_utils.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            executable=executable,
            env=environment,
            cwd=folder,
            # It must start no child before it is in the job, and Ctrl-C is meant for us alone.
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        undo.callback(child.wait)
        undo.callback(child.kill)
        assert child.stdin and child.stdout and child.stderr
        self._stdin = WritingEnd(child.stdin)
        self._stdout = ReadingEnd(child.stdout)
        self._stderr = ReadingEnd(child.stderr)
        self._ends = (self._stdin, self._stdout, self._stderr)
        for end in self._ends:
            undo.callback(end.close)
        job.add(child.pid)
        undo.callback(job.kill)
        psutil.Process(child.pid).resume()
        self._memory = MemoryWatch(job, memory_bytes)
        undo.callback(self._memory.close)
        times = WineTimes(job) if IS_WINE else job
        self._clock = CoarseClock(perf_counter_ns, times.cpu_ns, _idle_ns)
        self._was_asked = False
        self._undo = undo.pop_all()

    def talk(self, data: bytes = b"") -> Heard:
        other = b""
        if data:
            if self._was_asked:
                other = self._stdout.read() + self._stderr.read()
            self._was_asked = True
            self._clock.begin()
        self._stdin.write(data)
        has_exited = not data and self._child.poll() is not None
        if events := [end.pending.event for end in (self._stdout, self._stderr) if end.pending]:
            if self._stdin.pending and not data:  # which is a long message, or it would be done
                events.append(self._stdin.pending.event)
            _winapi.WaitForMultipleObjects(events, False, _WAIT_MS)
        stdout = self._stdout.read()
        other += self._stderr.read()

        state = 0
        if not (stdout or other) and (has_exited or not self._stdout.pending):
            state = ENDED
        elif not stdout or not data:
            self._clock.look()
            state = ASLEEP if self._clock.is_asleep else 0
        if self._memory.is_over:
            state |= OVER_MEMORY
        return stdout, other, self._clock.charged_ns(), state

    def close_stdin(self) -> None:
        self._stdin.end()

    def ending(self) -> Ending:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(0 if self._stdout.pending else _EXIT_SECONDS)
        return _WindowsEnding(self._child.returncode, self._memory.peak_bytes)

    def close(self) -> None:
        self._undo.close()
