"""Picks replies out of whatever a bot prints."""

import codecs
import json
from collections.abc import Callable
from typing import Any

import orjson

LONGEST_LINE = 1 << 20


class ReplyReader:
    def __init__(self, log: Callable[[bytes], None]) -> None:
        self._log = log
        self.unfinished = b""
        self.last_line = b""
        """The last that was no reply, since the last that was."""
        self._overlong = False

    def feed(self, data: bytes, key: str) -> dict[str, Any] | None:
        """The first line with `key`, if `data` completes one. All else goes to the log."""
        # Nearly always `data` is just the reply, so that is worth a short cut.
        is_one_line = data.find(10) == len(data) - 1 and not (self.unfinished or self._overlong)
        if is_one_line and (reply := _as_reply(data, key)):
            self.last_line = b""
            return reply

        text = self.unfinished + data
        start = 0
        whole = text.rfind(b"\n") + 1
        if self._overlong and whole:
            start = text.index(b"\n")
            self._overlong = False
        while (mention := text.find(f'"{key}"'.encode(), start, whole)) >= 0:
            begin = text.rfind(b"\n", 0, mention) + 1
            start = text.index(b"\n", mention) + 1
            if reply := _as_reply(text[begin:start].removeprefix(codecs.BOM_UTF8), key):
                self._log(text[:begin] + text[start:])
                self.unfinished = self.last_line = b""
                return reply

        self.last_line = text[:whole].rstrip().rpartition(b"\n")[2] or self.last_line
        if len(text) - whole > LONGEST_LINE:
            self.last_line = text[whole:]
            whole = len(text)
            self._overlong = True
        self._log(text[:whole])
        self.unfinished = text[whole:]
        return None

    def flush(self) -> None:
        self._log(self.unfinished)
        self.unfinished = b""


def _as_reply(line: bytes, key: str) -> dict[str, Any] | None:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:  # Python's own writes NaN, Infinity and half a surrogate pair, and so may a bot
            value = json.loads(line.decode())
        except (ValueError, RecursionError):
            return None
    return value if type(value) is dict and key in value else None


def as_json(value: object) -> bytes:
    """Part of a reply as JSON text, even if it holds values that JSON can't write."""
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return b"a value that is nested too deeply, or is no proper text"
