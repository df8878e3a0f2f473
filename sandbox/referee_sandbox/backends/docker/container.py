"""A running container, and the line to its agent."""

import json
import socket
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress

import docker

from referee.basics.errors import HostError
from referee.basics.text import printable
from referee.basics.units import MB
from referee_sandbox.backends.base import BOT_FOLDER
from referee_sandbox.backends.docker import wire
from referee_sandbox.backends.docker.attached import SILENCE_SECONDS, Attached
from referee_sandbox.running.process import Ending, Heard

AGENT_BYTES = 8 * MB
"""The memory that a container has beyond its program's limit."""
_CHUNK = 65536


class Container:
    """Its agent is idle until `launch`, so a program gains nothing from an early start."""

    def __init__(self, api: docker.APIClient, name: str, undo: ExitStack) -> None:
        self._api = api
        self._name = name
        self._undo = undo
        self._attached = Attached(api, name, undo)
        self._line: Attached | socket.socket = self._attached
        self._received = bytearray()
        self._was_killed_at_limit = False

    def start(self, door: socket.socket | None = None) -> None:
        """Waits for the agent, and lets it in if it comes to the door."""
        self._api.start(self._name)
        try:
            self._send(wire.HELLO)
            _, _, is_at_door, _ = self._answer()
        except OSError as error:
            self._explain(error)
        else:
            if door and is_at_door:
                self._line = self._undo.enter_context(door.accept()[0])
                self._line.settimeout(SILENCE_SECONDS)
        self._undo = self._undo.pop_all()

    @property
    def is_direct(self) -> bool:
        return self._line is not self._attached

    def launch(
        self, command: str, environment: Mapping[str, str], cores: Collection[int] = ()
    ) -> list[int]:
        """Returns the files that the agent hands over, if the line is direct and can carry them."""
        order = {"command": command, "folder": BOT_FOLDER, "environment": environment}
        files: list[int] = []
        try:
            self._send(wire.LAUNCH, json.dumps(order | {"cores": list(cores)}).encode())
            if isinstance(self._line, socket.socket):
                _, files, _, _ = socket.recv_fds(self._line, 1, wire.HANDED_OVER)
            self._answer()
        except OSError as error:
            self._explain(error)
        return files

    def ask(self, action: bytes, data: bytes = b"") -> Heard | None:
        """The agent's answer, or None if the program's memory has cost the agent its life."""
        if not self._was_killed_at_limit:
            try:
                self._send(action, data)
                return self._answer()
            except OSError as error:
                self._explain(error)
        return None

    def ending(self, seconds: float | None = None) -> Ending:
        answer = self.ask(wire.ENDING, b"" if seconds is None else b"%f" % seconds)
        _, _, peak_bytes, status = answer or (b"", b"", 0, wire.STILL_RUNNING)
        peak_bytes = max(0, peak_bytes - AGENT_BYTES)
        return Ending(None if status == wire.STILL_RUNNING else status, peak_bytes)

    def _send(self, action: bytes, data: bytes = b"") -> None:
        self._line.sendall(wire.REQUEST.pack(action, len(data)) + data)

    def _answer(self) -> Heard:
        stdout, other, first, second = wire.ANSWER.unpack(self._take(wire.ANSWER.size))
        return self._take(stdout), self._take(other), first, second

    def _take(self, size: int) -> bytes:
        received = self._received
        while len(received) < size:
            if not (chunk := self._line.recv(_CHUNK)):
                raise ConnectionError("the container stopped")
            received += chunk
        taken = bytes(received[:size])
        del received[:size]
        return taken

    def _explain(self, error: OSError) -> None:
        """Finds out why the agent has gone. A bot causes that only by passing its memory limit."""
        with suppress(OSError):
            self._api.wait(self._name, timeout=10)
            while self._attached.recv(_CHUNK):  # for the rest of its complaint
                pass
        with suppress(OSError):
            state = self._api.inspect_container(self._name)["State"]
            is_at_limit = state["OOMKilled"] and not state["Running"]
            self._was_killed_at_limit = is_at_limit and not self._attached.complaint
        if not self._was_killed_at_limit:
            said = printable(self._attached.complaint).strip().rpartition("\n")[2]
            raise HostError(f"Docker lost a bot: {said or error}") from error

    def close(self) -> None:
        """Its programs are killed at once, and the container is removed soon after."""
        with self._undo, suppress(OSError):
            self._send(wire.STOP)
            self._answer()
