"""A child of this process, spoken to over pipes."""

import fcntl
import os
import select
import subprocess
import sys
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from time import monotonic_ns

from referee_sandbox.meter import Meter
from referee_sandbox.process import ENDED, OVER_MEMORY, Heard, Outcome, Process
from referee_sandbox.stopwatch import LOOK_MS, LOOK_NS, SleepWatch

_CHUNK = 65536
_SMALLEST_PIPE = 2048
_EXIT_SECONDS = 1.0


class PipedProcess(Process):
    """Add to `undo` whatever else stops it, then call `measure`, which takes `undo` over."""

    def __init__(
        self,
        command: Sequence[str],
        undo: ExitStack,
        *,
        environment: Mapping[str, str],
        folder: str = "/",
        pass_fds: Sequence[int] = (),
        before_exec: Callable[[], None] | None = None,
    ) -> None:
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
            preexec_fn=before_exec,
        )
        self._undo = undo
        undo.enter_context(self.child)
        undo.callback(self.child.kill)
        assert self.child.stdin and self.child.stdout and self.child.stderr
        self._stdin = self.child.stdin
        self._in = self._stdin.fileno()
        self.stdout, self.stderr = self.child.stdout.fileno(), self.child.stderr.fileno()
        self.pipes = (self._in, self.stdout, self.stderr)
        os.set_blocking(self._in, False)
        self._poller = select.poll()
        self._poller.register(self.stdout, select.POLLIN)
        self._poller.register(self.stderr, select.POLLIN)
        self._only_stdout = [(self.stdout, select.POLLIN)]
        self._unsent, self._look_at = b"", 0
        self._was_asked = self._closing_stdin = self._stdout_closed = False

    def measure(self, meter: Meter) -> None:
        self._meter = meter
        self._sleep = SleepWatch(meter, self._may_wait_for_us)
        self._undo.callback(meter.close)
        self._undo = self._undo.pop_all()

    def _may_wait_for_us(self) -> bool:
        """For us to read a reply, to write, or to empty a pipe. A little on stderr is none."""
        unread = fcntl.ioctl(self.stderr, termios.FIONREAD, bytes(4))
        is_filling = int.from_bytes(unread, sys.byteorder) >= _SMALLEST_PIPE
        return is_filling or any(pipe != self.stderr for pipe, _ in self._poller.poll(0))

    def talk(self, data: bytes = b"") -> Heard:
        meter, sleep, state = self._meter, self._sleep, 0
        stdout = other = b""
        if data:
            if self._was_asked and (ready := self._poller.poll(0)):
                other = b"".join(self._read(ready))
            self._was_asked, sleep.last = True, None
            self._look_at = monotonic_ns() + LOOK_NS
            self._send(data)
        elif (now := monotonic_ns()) >= self._look_at:
            state, self._look_at = sleep.look(), now + LOOK_NS

        ready = self._poller.poll(LOOK_MS)
        if ready == self._only_stdout:  # nearly always
            stdout = os.read(self.stdout, _CHUNK)
        elif ready:
            stdout, stderr = self._read(ready)
            other += stderr
        elif self._stdout_closed or (self.child.poll() is not None and not self._poller.poll(0)):
            state = ENDED
        if self._stdout_closed and not other:
            state = ENDED
        if meter.over_memory():
            state |= OVER_MEMORY
        return stdout, other, meter.cpu_ns() + sleep.slept_ns, state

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
        was_waiting, data = self._unsent, self._unsent + data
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

    def outcome(self) -> Outcome:
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(_EXIT_SECONDS if self._stdout_closed else 0)
        status = self.child.returncode
        return Outcome(128 - status if status and status < 0 else status, self._meter.peak_bytes())

    def close(self) -> None:
        self._undo.close()
