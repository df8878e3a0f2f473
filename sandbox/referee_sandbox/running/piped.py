"""A program whose pipes this process holds."""

import fcntl
import os
import select
import sys
import termios
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic_ns, sleep
from typing import IO

from referee_sandbox.running.meter import Meter
from referee_sandbox.running.process import ENDED, OVER_MEMORY, Ending, Heard, Process
from referee_sandbox.running.stopwatch import LOOK_MS, LOOK_NS, SleepWatch

_CHUNK = 65536
_SMALLEST_PIPE = 2048
_EXIT_SECONDS = 1.0
# Reading the meter takes as long as a quick answer, so a few of those share one reading.
_MOST_UNMETERED_NS = 10**6
_METER_EVERY_NS = 5 * 10**6
_SETTLE_SECONDS = 0.0002
_QUICK_WAIT_MS = 5  # past the kernel's next tick, which saves it setting a hardware timer


class PipedProcess(Process):
    """A back end adds its clean-up to `undo`, and then calls `measure`."""

    def __init__(self, pipes: Sequence[IO[bytes]], undo: ExitStack) -> None:
        self.pipes = pipes
        self._undo = undo
        self._stdin = pipes[0]
        self._in, self.stdout, self.stderr = (pipe.fileno() for pipe in pipes)
        # The program can open its own output, and empty it between our poll and our read.
        for pipe in pipes:
            os.set_blocking(pipe.fileno(), False)
        self._poller = select.poll()
        self._poller.register(self.stdout, select.POLLIN)
        self._poller.register(self.stderr, select.POLLIN)
        self._poll = self._poller.poll
        self._only_stdout = [(self.stdout, select.POLLIN)]
        self._read_stdout = pipes[1].read
        self._read_stderr = pipes[2].read
        self._unsent = b""
        self._look_at = 0
        self._meter_at = self._unmetered_ns = self._used_ns = self._charged_ns = 0
        self._was_asked = self._closing_stdin = self._stdout_closed = False
        self._was_woken = False

    @abstractmethod
    def has_exited(self) -> bool: ...

    @abstractmethod
    def ending_within(self, seconds: float) -> Ending: ...

    def measure(self, meter: Meter) -> None:
        self._meter = meter
        self._sleep = SleepWatch(meter, self._may_wait_for_us)
        self._undo.callback(meter.close)
        self._undo = self._undo.pop_all()

    def _may_wait_for_us(self) -> bool:
        """Whether the program may be blocked until we read its output or write its input."""
        unread = fcntl.ioctl(self.stderr, termios.FIONREAD, bytes(4))
        is_filling = int.from_bytes(unread, sys.byteorder) >= _SMALLEST_PIPE
        return is_filling or any(pipe != self.stderr for pipe, _ in self._poll(0))

    def talk(self, data: bytes = b"") -> Heard:
        state = 0
        other = b""
        began = monotonic_ns()
        is_quick_play = data and began < self._meter_at
        if data:
            if self._was_asked and (ready := self._poll(0)):
                other = b"".join(self._read(ready))
            self._was_asked = True
            self._sleep.last = None
            self._look_at = began + LOOK_NS
            self._send(data)
        elif began >= self._look_at:
            # A program whose output woke us may still be waiting to get its core back. If we
            # always looked at that moment, we would never see it asleep.
            if self._was_woken:
                sleep(_SETTLE_SECONDS)
            state = self._sleep.look()
            self._look_at = began + LOOK_NS

        ready = self._poll(_QUICK_WAIT_MS if is_quick_play else LOOK_MS)
        self._was_woken = ready != []
        stdout = b""
        if ready == self._only_stdout and (stdout := self._read_stdout(_CHUNK) or b""):
            if is_quick_play:
                unmetered_ns = self._unmetered_ns + monotonic_ns() - began
                if unmetered_ns < _MOST_UNMETERED_NS:  # nearly always, with quick bots
                    self._unmetered_ns = unmetered_ns
                    return stdout, other, self._charged_ns, 0
        elif ready:
            stdout, stderr = self._read(ready)
            other += stderr
        elif self._stdout_closed or (self.has_exited() and not self._poll(0)):
            state = ENDED
        if self._stdout_closed and not other:
            state = ENDED
        is_over_memory, cpu_ns = self._meter.reading()
        if is_over_memory:
            state |= OVER_MEMORY
        return stdout, other, self._charge(cpu_ns), state

    def _charge(self, cpu_ns: int) -> int:
        """The program's time so far, without the time of answers that were too quick to meter."""
        used_ns = max(self._used_ns, cpu_ns + self._sleep.slept_ns)
        self._charged_ns += max(0, used_ns - self._used_ns - self._unmetered_ns)
        self._used_ns = used_ns
        self._unmetered_ns = 0
        self._meter_at = monotonic_ns() + _METER_EVERY_NS
        return self._charged_ns

    def _read(self, ready: list[tuple[int, int]]) -> tuple[bytes, bytes]:
        """A read gives None if the pipe is empty after all, and no bytes if it is closed."""
        stdout = stderr = None
        for pipe, _ in ready:
            if pipe == self.stdout:
                stdout = self._read_stdout(_CHUNK)
                if stdout == b"":
                    self._stdout_closed = True
                    self._poller.unregister(pipe)
            elif pipe == self.stderr:
                stderr = self._read_stderr(_CHUNK)
                if stderr == b"":
                    self._poller.unregister(pipe)
            else:
                self._send(b"")
        return stdout or b"", stderr or b""

    def _send(self, data: bytes) -> None:
        """Write what fits. A program that doesn't read must never hold up the caller."""
        if was_waiting := self._unsent:
            data = was_waiting + data
        try:
            self._unsent = data[os.write(self._in, data) :]
        except BlockingIOError:
            self._unsent = data
        except BrokenPipeError:
            self._unsent = b""
        if self._unsent:
            self._poller.register(self._in, select.POLLOUT)
        elif was_waiting:
            self._poller.unregister(self._in)
            if self._closing_stdin:
                self._stdin.close()

    def close_stdin(self) -> None:
        self._closing_stdin = True
        if not self._unsent:
            self._stdin.close()

    def ending(self) -> Ending:
        return self.ending_within(_EXIT_SECONDS if self._stdout_closed else 0)

    def close(self) -> None:
        self._undo.close()
