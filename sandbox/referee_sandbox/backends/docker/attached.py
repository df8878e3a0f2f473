"""A container's stdin, stdout and stderr, as the engine passes them on."""

import socket
import struct
from contextlib import ExitStack

import docker

SILENCE_SECONDS = 300
_FRAME = struct.Struct("!B3xI")  # the stream's number, and the length
_STDOUT = 1


class Attached:
    """Sends and receives as a socket does. The end of stderr is kept apart, in `complaint`."""

    def __init__(self, api: docker.APIClient, container: str, undo: ExitStack) -> None:
        attached = api.attach_socket(container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        undo.callback(attached.close)
        self._socket: socket.socket = getattr(attached, "_sock", attached)
        undo.callback(self._socket.close)
        if hasattr(attached, "_response"):  # closed after its socket, it prints a traceback
            undo.callback(attached._response.close)
        self._socket.settimeout(SILENCE_SECONDS)
        self._framed = bytearray()
        self.complaint = b""

    def sendall(self, data: bytes) -> None:
        self._socket.sendall(data)

    def recv(self, size: int) -> bytes:
        """The next piece of stdout, which may be longer than `size`, or nothing at its end."""
        framed = self._framed
        while True:
            if len(framed) >= _FRAME.size:
                stream, length = _FRAME.unpack_from(framed)
                if len(framed) >= (end := _FRAME.size + length):
                    piece = bytes(framed[_FRAME.size : end])
                    del framed[:end]
                    if stream == _STDOUT and piece:
                        return piece
                    self.complaint = (self.complaint + piece)[-2000:]
                    continue
            if not (chunk := self._socket.recv(size)):
                return b""
            framed += chunk
