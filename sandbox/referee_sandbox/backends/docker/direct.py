"""The route for an engine on our own kernel. We hold the pipes, and the agent only measures."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress

from referee.basics.errors import HostError
from referee_sandbox.backends.docker import wire
from referee_sandbox.backends.docker.container import Container
from referee_sandbox.running.meter import Counters, Meter
from referee_sandbox.running.piped import PipedProcess
from referee_sandbox.running.process import ENDED, OVER_MEMORY, Ending
from referee_sandbox.running.procfs import Rest

_ASK_EVERY_NS = 5 * 10**6
"""Of the program's CPU time. The agent clears away ended processes only when it is asked."""


class _AgentsMeter(Meter):
    """A question to the agent takes longer than a quick turn, so between those we read the
    cgroup ourselves. The agent is then idle, and all new CPU time is the program's."""

    def __init__(self, container: Container, counters: Counters) -> None:
        self._container = container
        self._counters = counters
        self._cpu_ns = 0
        self._agents_ns: int | None = None
        """None if it has worked since it told us."""
        self.state = 0
        """As it was when the agent last measured."""

    def reading(self) -> tuple[bool, int]:
        if self._agents_ns is not None:
            with suppress(OSError):  # the container is gone, and asking will find out why
                cpu_ns = self._counters.cpu_ns() - self._agents_ns
                if cpu_ns < self._cpu_ns + _ASK_EVERY_NS and not self._counters.has_killed():
                    return False, cpu_ns
        return self._agents_reading()

    def _agents_reading(self) -> tuple[bool, int]:
        if answer := self._container.ask(wire.MEASURE):
            digits, _, self._cpu_ns, self.state = answer
            self._agents_ns = int(digits)
        else:
            self.state = ENDED | OVER_MEMORY
        return bool(self.state & OVER_MEMORY), self._cpu_ns

    def over_memory(self) -> bool:
        return self._agents_reading()[0]

    def cpu_ns(self) -> int:
        return self._agents_reading()[1]

    def rest(self) -> Rest | None:
        self._agents_ns = None
        answer = self._container.ask(wire.REST)
        fields = answer and json.loads(answer[0])
        return Rest(*fields) if fields else None

    def ending_within(self, seconds: float) -> Ending:
        self._agents_ns = None
        return self._container.ending(seconds)

    def peak_bytes(self) -> int:
        return self.ending_within(0).peak_bytes

    def close(self) -> None:
        self._container.close()


class DirectProcess(PipedProcess):
    def __init__(self, container: Container, command: str, environment: Mapping[str, str]) -> None:
        # On our own cores, as a child of ours would be.
        files = container.launch(command, environment, os.sched_getaffinity(0))
        with ExitStack() as undo:
            for descriptor in files:
                os.set_inheritable(descriptor, False)
            pipes = [
                undo.enter_context(os.fdopen(descriptor, mode, buffering=0))
                for descriptor, mode in zip(files, ("wb", "rb", "rb"), strict=False)
            ]
            counters = files[len(pipes) :]
            for descriptor in counters:
                undo.callback(os.close, descriptor)
            if len(files) < wire.HANDED_OVER:
                raise HostError("Docker lost a bot: its pipes and counters did not arrive.")
            super().__init__(pipes, undo)
            self._agents_meter = _AgentsMeter(container, Counters(*counters))
            self.measure(self._agents_meter)

    def has_exited(self) -> bool:
        return bool(self._agents_meter.state & ENDED)

    def ending_within(self, seconds: float) -> Ending:
        return self._agents_meter.ending_within(seconds)
