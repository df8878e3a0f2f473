"""The route for an engine on our own kernel. We hold the pipes, and the agent only measures."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack

from referee.basics.errors import HostError
from referee_sandbox.backends.docker import wire
from referee_sandbox.backends.docker.container import Container
from referee_sandbox.running.meter import Meter
from referee_sandbox.running.piped import PipedProcess
from referee_sandbox.running.process import ENDED, OVER_MEMORY, Ending
from referee_sandbox.running.procfs import Rest


class _AgentsMeter(Meter):
    def __init__(self, container: Container) -> None:
        self._container = container
        self._cpu_ns = 0
        self.state = 0
        """As it was at the last reading."""

    def reading(self) -> tuple[bool, int]:
        if answer := self._container.ask(wire.MEASURE):
            _, _, self._cpu_ns, self.state = answer
        else:
            self.state = ENDED | OVER_MEMORY
        return bool(self.state & OVER_MEMORY), self._cpu_ns

    def over_memory(self) -> bool:
        return self.reading()[0]

    def cpu_ns(self) -> int:
        return self.reading()[1]

    def rest(self) -> Rest | None:
        answer = self._container.ask(wire.REST)
        fields = answer and json.loads(answer[0])
        return Rest(*fields) if fields else None

    def peak_bytes(self) -> int:
        return self._container.ending(0).peak_bytes

    def close(self) -> None:
        self._container.close()


class DirectProcess(PipedProcess):
    def __init__(self, container: Container, command: str, environment: Mapping[str, str]) -> None:
        self._container = container
        self._agents_meter = _AgentsMeter(container)
        # On our own cores, as a child of ours would be.
        descriptors = container.launch(command, environment, os.sched_getaffinity(0))
        with ExitStack() as undo:
            pipes = []
            for descriptor, mode in zip(descriptors, ("wb", "rb", "rb"), strict=False):
                os.set_inheritable(descriptor, False)
                pipes.append(undo.enter_context(os.fdopen(descriptor, mode, buffering=0)))
            if len(pipes) < 3:
                raise HostError("Docker lost a bot: its pipes did not arrive.")
            super().__init__(pipes, undo)
            self.measure(self._agents_meter)

    def has_exited(self) -> bool:
        return bool(self._agents_meter.state & ENDED)

    def ending_within(self, seconds: float) -> Ending:
        return self._container.ending(seconds)
