"""A program that is a child of this process."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress

from referee_sandbox.running import inheritance
from referee_sandbox.running.piped import PipedProcess
from referee_sandbox.running.process import Ending


class ChildProcess(PipedProcess):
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
        undo.enter_context(self.child)
        undo.callback(self.child.kill)
        assert self.child.stdin and self.child.stdout and self.child.stderr
        super().__init__((self.child.stdin, self.child.stdout, self.child.stderr), undo)

    def has_exited(self) -> bool:
        return self.child.poll() is not None

    def ending_within(self, seconds: float) -> Ending:
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(seconds)
        status = self.child.returncode
        if status and status < 0:
            status = 128 - status
        if status and not self._meter.over_memory():
            inheritance.refuse_to_blame(status)
        return Ending(status, self._meter.peak_bytes())
