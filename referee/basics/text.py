"""Text for people, and a program's output as text that is safe to show and to store."""

import re

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str | bytes | bytearray) -> str:
    """The text with anything that a terminal would obey spelled out."""
    if not isinstance(text, str):
        text = text.decode(errors="replace")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


class Log:
    """Keeps the beginning and the end of what is written to it."""

    def __init__(self, size: int) -> None:
        self._half = size // 2
        self._head = bytearray()
        self._tail = bytearray()
        self.written = 0

    def write(self, data: bytes) -> None:
        self.written += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half]

    def append(self, other: "Log") -> None:
        """Add a log of the same size, and the count of what it dropped."""
        self.write(bytes(other._head + other._tail))
        self.written += other._dropped

    @property
    def _dropped(self) -> int:
        return self.written - len(self._head) - len(self._tail)

    def text(self) -> str:
        gap = f"\n[log cut: {self._dropped:,} bytes dropped here]\n" if self._dropped else ""
        return printable(self._head + gap.encode() + self._tail)
