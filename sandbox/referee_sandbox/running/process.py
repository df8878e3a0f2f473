"""A running program, as its caller sees it in every back end."""

import signal
from abc import ABC, abstractmethod
from typing import NamedTuple, Self

# Bits of the state that `talk` returns.
ENDED = 1
"""It exited or closed stdout, and all its output has been returned."""
OVER_MEMORY = 2
WANTS_INPUT = 4
"""It is asleep, waiting to read."""
DEADLOCKED = 8
"""It has waited for input for a second, and nothing else can wake it."""
ASLEEP = 16
"""It is asleep, on a system that doesn't say whether it is waiting to read."""

Heard = tuple[bytes, bytes, int, int]
"""Its stdout, its other output, the nanoseconds charged to it since launch, and its state."""


class Ending(NamedTuple):
    status: int | None
    """Its exit status, or None if it was still running. 128 + N means signal N."""
    peak_bytes: int

    def in_words(self) -> str:
        if self.status is None:
            return "closed its stdout"
        try:
            return f"was stopped by {signal.Signals(self.status - 128).name}"
        except ValueError:
            return f"exited with status {self.status}"


class Process(ABC):
    @abstractmethod
    def talk(self, data: bytes = b"") -> Heard:
        """Send `data`, and return as soon as there is output, or after a short while.

        The program is charged for all the time that it runs, and for the sleep seen here. What it
        had printed before a later `data` was sent can be no answer, so it is other output.
        """

    @abstractmethod
    def close_stdin(self) -> None:
        """Close it once all data has been sent."""

    @abstractmethod
    def ending(self) -> Ending:
        """How the program ended, if it has. This waits a moment for the exit status."""

    @abstractmethod
    def close(self) -> None:
        """Stop all its processes, and remove what was made for it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
