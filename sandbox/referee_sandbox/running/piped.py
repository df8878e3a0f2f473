"""A child of this process, spoken to over pipes."""

import fcntl
import os
import select
import subprocess
import sys
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from time import monotonic_ns, sleep

from referee_sandbox.running import inheritance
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
    """A child on pipes. A back end adds its clean-up to `undo`, and then calls `measure`."""

    def __init__(
        self,
        command: Sequence[str],
        undo: ExitStack,
        *,
        environment: Mapping[str, str],
        folder: str = "/",
        pass_fds: Sequence[int] = (),
        before_exec: Callable[[], None] = lambda: None,
    ) -> None:
        def set_up() -> None:
            inheritance.reset()
            before_exec()

        inheritance.prepare()
        self.child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            env=environment,
            cwd=folder,
            pass_fds=pass_fds,
            start_new_session=True,
            preexec_fn=set_up,
        )
        self._undo = undo
        undo.enter_context(self.child)
        undo.callback(self.child.kill)
        assert self.child.stdin and self.child.stdout and self.child.stderr
        self._stdin = self.child.stdin
        self._in = self._stdin.fileno()
        self.stdout = self.child.stdout.fileno()
        self.stderr = self.child.stderr.fileno()
        self.pipes = (self._in, self.stdout, self.stderr)
        os.set_blocking(self._in, False)
        self._poller = select.poll()
        self._poller.register(self.stdout, select.POLLIN)
        self._poller.register(self.stderr, select.POLLIN)
        self._poll = self._poller.poll
        self._only_stdout = [(self.stdout, select.POLLIN)]
        self._unsent = b""
        self._look_at = 0
        self._meter_at = self._unmetered_ns = self._used_ns = self._charged_ns = 0
        self._was_asked = self._closing_stdin = self._stdout_closed = False
        self._was_woken = False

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
        if ready == self._only_stdout and (stdout := os.read(self.stdout, _CHUNK)):
            if is_quick_play:
                unmetered_ns = self._unmetered_ns + monotonic_ns() - began
                if unmetered_ns < _MOST_UNMETERED_NS:  # nearly always, with quick bots
                    self._unmetered_ns = unmetered_ns
                    return stdout, other, self._charged_ns, 0
        elif ready:
            stdout, stderr = self._read(ready)
            other += stderr
        elif self._stdout_closed or (self.child.poll() is not None and not self._poll(0)):
            state = ENDED
        if self._stdout_closed and not other:
            state = ENDED
        if self._meter.over_memory():
            state |= OVER_MEMORY
        return stdout, other, self._charge(), state

    def _charge(self) -> int:
        """The program's time so far, without the time of answers that were too quick to meter."""
        used_ns = max(self._used_ns, self._meter.cpu_ns() + self._sleep.slept_ns)
        self._charged_ns += max(0, used_ns - self._used_ns - self._unmetered_ns)
        self._used_ns = used_ns
        self._unmetered_ns = 0
        self._meter_at = monotonic_ns() + _METER_EVERY_NS
        return self._charged_ns

    def _read(self, ready: list[tuple[int, int]]) -> tuple[bytes, bytes]:
        stdout = stderr = b""
        for pipe, _ in ready:
            if pipe == self.stdout:
                stdout = os.read(pipe, _CHUNK)
                if not stdout:
                    self._stdout_closed = True
                    self._poller.unregister(pipe)
            elif pipe == self.stderr:
                stderr = os.read(pipe, _CHUNK)
                if not stderr:
                    self._poller.unregister(pipe)
            else:
                self._send(b"")
        return stdout, stderr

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
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(_EXIT_SECONDS if self._stdout_closed else 0)
        status = self.child.returncode
        if status and status < 0:
            status = 128 - status
        if status and not self._meter.over_memory():
            inheritance.refuse_to_blame(status)
        return Ending(status, self._meter.peak_bytes())

    def close(self) -> None:
        self._undo.close()
