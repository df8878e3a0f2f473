"""A program in a container, spoken to through its agent."""

import json
import socket
import struct
from collections.abc import Mapping
from contextlib import ExitStack

import docker
import docker.errors

from referee.basics.errors import HostError
from referee.basics.text import printable
from referee_sandbox.backends.base import BOT_FOLDER
from referee_sandbox.backends.docker import wire
from referee_sandbox.running.process import ENDED, OVER_MEMORY, Ending, Heard, Process

_FRAME = struct.Struct("!B3xI")  # Docker's own: the stream's number, and the length
_SILENCE_SECONDS = 300


class ContainerProcess(Process):
    def __init__(
        self,
        api: docker.APIClient,
        name: str,
        undo: ExitStack,
        command: str,
        environment: Mapping[str, str],
    ) -> None:
        self._api = api
        self._name = name
        attached = api.attach_socket(name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        undo.callback(attached.close)
        self._socket: socket.socket = getattr(attached, "_sock", attached)
        undo.callback(self._socket.close)
        if hasattr(attached, "_response"):  # closed after its socket, it prints a traceback
            undo.callback(attached._response.close)
        self._socket.settimeout(_SILENCE_SECONDS)
        self._framed = bytearray()
        self._received = bytearray()
        self._complaint = b""
        self._killed_at_limit = False
        api.start(name)
        launch = {"command": command, "folder": BOT_FOLDER, "environment": environment}
        self._ask(wire.LAUNCH, json.dumps(launch).encode())
        self._undo = undo.pop_all()

    def _take(self, size: int) -> bytes:
        framed = self._framed
        received = self._received
        while len(received) < size:
            if len(framed) >= _FRAME.size:
                stream, length = _FRAME.unpack_from(framed)
                if len(framed) >= (end := _FRAME.size + length):
                    if stream == 1:
                        received += framed[_FRAME.size : end]
                    else:
                        self._complaint = (self._complaint + framed[_FRAME.size : end])[-2000:]
                    del framed[:end]
                    continue
            if not (chunk := self._socket.recv(262_144)):
                raise ConnectionError("the container stopped")
            framed += chunk
        taken = bytes(received[:size])
        del received[:size]
        return taken

    def _ask(self, action: bytes, data: bytes = b"") -> Heard:
        if not self._killed_at_limit:
            try:
                self._socket.sendall(wire.REQUEST.pack(action, len(data)) + data)
                stdout, other, first, second = wire.ANSWER.unpack(self._take(wire.ANSWER.size))
                return self._take(stdout), self._take(other), first, second
            except OSError as error:
                self._explain(error)
        return b"", b"", 0, ENDED | OVER_MEMORY if action == wire.TALK else wire.STILL_RUNNING

    def _explain(self, error: OSError) -> None:
        """Finds out why the agent has gone. A bot causes that only by passing its memory limit."""
        try:
            self._api.wait(self._name, timeout=10)
            state = self._api.inspect_container(self._name)["State"]
            self._killed_at_limit = state["OOMKilled"] and not self._complaint
        except OSError:
            pass
        if not self._killed_at_limit:
            said = printable(self._complaint).strip().rpartition("\n")[2]
            raise HostError(f"Docker lost a bot: {said or error}") from error

    def talk(self, data: bytes = b"") -> Heard:
        return self._ask(wire.TALK, data)

    def close_stdin(self) -> None:
        self._ask(wire.CLOSE_STDIN)

    def ending(self) -> Ending:
        _, _, peak_bytes, status = self._ask(wire.ENDING)
        return Ending(None if status == wire.STILL_RUNNING else status, peak_bytes)

    def close(self) -> None:
        self._undo.close()
