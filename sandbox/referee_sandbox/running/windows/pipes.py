"""Our ends of a child's pipes. Each read or write goes on in the background until it is done."""

import _winapi
from asyncio.windows_utils import PipeHandle
from contextlib import suppress

_CHUNK = 65536


class _End:
    def __init__(self, pipe: PipeHandle) -> None:
        self._pipe = pipe
        self.pending: _winapi.Overlapped | None = None

    def _is_done(self) -> bool:
        pending = self.pending
        return bool(pending and not _winapi.WaitForSingleObject(pending.event, 0))

    def close(self) -> None:
        if self.pending:
            self.pending.cancel()
            with suppress(OSError):
                self.pending.GetOverlappedResult(True)
            self.pending = None
        self._pipe.close()


class ReadingEnd(_End):
    """It has a read pending until the other end closes."""

    def __init__(self, pipe: PipeHandle) -> None:
        super().__init__(pipe)
        self._ask()

    def _ask(self) -> None:
        self.pending = None
        with suppress(BrokenPipeError):
            self.pending = _winapi.ReadFile(self._pipe.handle, _CHUNK, overlapped=True)[0]

    def read(self) -> bytes:
        """What has come, without waiting."""
        data = b""
        while self.pending and len(data) < _CHUNK and self._is_done():
            with suppress(BrokenPipeError):
                self.pending.GetOverlappedResult(True)
                data += self.pending.getbuffer() or b""
            self._ask()
        return data


class WritingEnd(_End):
    """A program that doesn't read must never hold up the caller."""

    _unsent = b""
    _is_ending = False

    def write(self, data: bytes = b"") -> None:
        """Call it again, with no data, whenever the pending write may be done."""
        self._unsent += data
        try:
            if self.pending and self._is_done():
                done, self.pending = self.pending, None
                done.GetOverlappedResult(True)
            if self._unsent and not self.pending:
                self.pending = _winapi.WriteFile(self._pipe.handle, self._unsent, True)[0]
                self._unsent = b""
        except BrokenPipeError:
            self._unsent = b""
        if self._is_ending and not self.pending:
            self.close()

    def end(self) -> None:
        """Closes the pipe once all has been written."""
        self._is_ending = True
        self.write()
