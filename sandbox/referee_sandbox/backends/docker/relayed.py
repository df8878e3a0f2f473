"""The route for any engine. The agent holds the pipes, and the engine relays each turn."""

from collections.abc import Mapping

from referee_sandbox.backends.docker import wire
from referee_sandbox.backends.docker.container import Container
from referee_sandbox.running.process import ENDED, OVER_MEMORY, Ending, Heard, Process


class RelayedProcess(Process):
    def __init__(self, container: Container, command: str, environment: Mapping[str, str]) -> None:
        self._container = container
        container.launch(command, environment)

    def talk(self, data: bytes = b"") -> Heard:
        return self._container.ask(wire.TALK, data) or (b"", b"", 0, ENDED | OVER_MEMORY)

    def close_stdin(self) -> None:
        self._container.ask(wire.CLOSE_STDIN)

    def ending(self) -> Ending:
        return self._container.ending()

    def close(self) -> None:
        self._container.close()
