"""Measures a running program. With a cgroup, the kernel keeps the counts and the limit."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import HostError
from referee_sandbox.running import procfs


class Meter(ABC):
    @abstractmethod
    def cpu_ns(self) -> int:
        """The time that all its processes have run, the ended ones too."""

    @abstractmethod
    def rest(self) -> procfs.Rest | None:
        """How the program is waiting, or None if any of its threads could run."""

    @abstractmethod
    def over_memory(self) -> bool:
        """Whether any process was stopped at the limit."""

    def reading(self) -> tuple[bool, int]:
        """`over_memory` and `cpu_ns` together, which a meter that is far away can get at once."""
        return self.over_memory(), self.cpu_ns()

    @abstractmethod
    def peak_bytes(self) -> int: ...

    @abstractmethod
    def close(self) -> None: ...


class Counters(NamedTuple):
    """Two open files of a cgroup of either version. Any process that holds them can read them."""

    cpu: int
    memory_events: int

    def cpu_ns(self) -> int:
        text = os.pread(self.cpu, 48, 0)
        return int(text.split()[1]) * 1000 if text.startswith(b"usage_usec") else int(text)

    def has_killed(self) -> bool:
        """Whether the kernel has stopped any of its processes for lack of memory."""
        return b"oom_kill 0\n" not in os.pread(self.memory_events, 256, 0)

    def close(self) -> None:
        for descriptor in self:
            os.close(descriptor)


class CgroupMeter(Meter):
    """Reads a cgroup of either version, whose program is the descendants of `root`."""

    def __init__(self, cpu: Path, memory: Path, root: int) -> None:
        self._memory = memory
        self._root = root
        self._unified = (memory / "memory.events").exists()
        names = (
            ("cpu.stat", "memory.events")
            if self._unified
            else ("cpuacct.usage", "memory.oom_control")
        )
        self.counters = Counters(
            os.open(cpu / names[0], os.O_RDONLY), os.open(memory / names[1], os.O_RDONLY)
        )

    def cpu_ns(self) -> int:
        return self.counters.cpu_ns()

    def rest(self) -> procfs.Rest | None:
        return procfs.rest(self._root, with_root=False)

    def over_memory(self) -> bool:
        if not self.counters.has_killed():
            return False
        if self._unified:
            at_limit = b"\noom 0\n" not in os.pread(self.counters.memory_events, 256, 0)
        else:
            at_limit = self.peak_bytes() > 0.9 * self._number("memory.limit_in_bytes")
        if not at_limit:
            raise HostError("This machine ran out of memory, and the kernel stopped a bot.")
        return True

    def peak_bytes(self) -> int:
        if self._unified:
            return self._number("memory.peak") or self._number("memory.current")
        return self._number("memory.max_usage_in_bytes")

    def _number(self, name: str) -> int:
        return int(procfs.read(str(self._memory / name)) or 0)

    def close(self) -> None:
        self.counters.close()
