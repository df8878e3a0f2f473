"""A program's time on Windows, which counts CPU time in steps and doesn't say who is asleep.

An answer is charged the time that really passed, as far as the program is known to have been
running or asleep. So a quick answer that meets a step isn't charged all of it, and no program is
charged for waiting for a core.
"""

from collections.abc import Callable
from typing import NamedTuple

STEP_NS = 15_625_000
_LOOK_NS = 2 * STEP_NS
_QUIET_NS = 200 * 10**6
"""A program that has not run for so long is very likely asleep."""
_LONGEST_QUEUE_NS = 10**9
"""No wait for a core lasts as long, so after this it is charged even if every core is busy."""
_HELD_UP_NS = 250 * 10**6
"""After so long a gap between looks we were frozen ourselves, and the program may have been too."""


class _Look(NamedTuple):
    at_ns: int
    cpu_ns: int
    idle_ns: int


class CoarseClock:
    def __init__(
        self, now_ns: Callable[[], int], cpu_ns: Callable[[], int], idle_ns: Callable[[], int]
    ) -> None:
        """`cpu_ns` is the program's time, and `idle_ns` the time that cores had nothing to do."""
        self._now_ns = now_ns
        self._cpu_ns = cpu_ns
        self._idle_ns = idle_ns
        self._charged_ns = self._last_cpu_ns = 0
        self.begin()

    def begin(self) -> None:
        """The program has been given work. What it ran since its last answer is charged too."""
        self._began_at = self._now_ns()
        self._charged_before = self._charged_ns
        self._cpu_before = self._last_cpu_ns
        self._unhindered_ns = self._quiet_ns = 0
        self._last_look: _Look | None = None

    @property
    def is_asleep(self) -> bool:
        return self._quiet_ns > _QUIET_NS

    def look(self) -> None:
        """Call it often while the program owes an answer."""
        before = self._last_look
        now = self._now_ns()
        if before and now - before.at_ns < _LOOK_NS:
            return
        look = self._last_look = _Look(now, self._cpu_ns(), self._idle_ns())
        if not before or (passed := now - before.at_ns) > _HELD_UP_NS:
            return
        self._quiet_ns = self._quiet_ns + passed if look.cpu_ns == before.cpu_ns else 0
        had_a_free_core = min(passed, max(0, look.idle_ns - before.idle_ns))
        self._unhindered_ns += passed if self._quiet_ns > _LONGEST_QUEUE_NS else had_a_free_core

    def charged_ns(self) -> int:
        """All its time so far."""
        self._last_cpu_ns = self._cpu_ns()
        ran = self._last_cpu_ns - self._cpu_before
        passed = self._now_ns() - self._began_at
        # With several threads, or out of turn, it can run for longer than has passed.
        used = max(ran - STEP_NS, min(passed, ran + self._unhindered_ns))
        self._charged_ns = max(self._charged_ns, self._charged_before + used)
        return self._charged_ns
