"""Times a program's sleep by looking at it every few milliseconds.

Wall time won't do: it would charge a bot for every wait for a core, the referee's own included.
"""

from collections.abc import Callable
from time import monotonic_ns

from referee_sandbox.running.meter import Meter
from referee_sandbox.running.process import DEADLOCKED, WANTS_INPUT
from referee_sandbox.running.procfs import Rest

LOOK_MS = 2
LOOK_NS = LOOK_MS * 10**6
DEADLOCK_NS = 10**9
_HELD_UP_NS = 250 * 10**6
"""After so long a gap between looks we were frozen ourselves, and the program may have been too."""
_NOISE_NS = 100_000  # Docker's agent subtracts its own time, which leaves a little over
FREE_DISK_WAIT_NS = 60 * 10**9
"""A slow disk is the host's fault, but no program may wait for ever."""


class SleepWatch:
    def __init__(self, meter: Meter, waits_for_us: Callable[[], object]) -> None:
        self._meter = meter
        self._waits_for_us = waits_for_us
        self.slept_ns = 0
        self.last: tuple[int, int, Rest | None] | None = None
        """When we last looked, and what we saw. Clear it whenever the program is given work."""
        self._disk_wait_ns = self._deadlocked_ns = 0

    def look(self) -> int:
        """Charge the time since the last look if it was spent asleep, and return state bits."""
        now = monotonic_ns()
        cpu_ns = self._meter.cpu_ns()
        then, cpu_before, before = self.last or (now, cpu_ns, None)
        passed = now - then
        ran = cpu_ns - cpu_before
        rest = None if ran > passed * 0.9 else self._meter.rest()
        # Asked last, since a program that has just answered is asleep too.
        if rest and self._waits_for_us():
            rest = None
        self.last = (now, cpu_ns, rest)
        if not (rest and before) or passed > _HELD_UP_NS:
            self._deadlocked_ns = 0
            return 0

        slept = passed
        if ran:
            queued = max(0, rest.queued_ns - before.queued_ns)
            slept = max(0, min(passed - ran - queued, 2 * LOOK_NS))
        if (rest.on_disk or before.on_disk) and self._disk_wait_ns < FREE_DISK_WAIT_NS:
            self._disk_wait_ns += slept
            return 0
        self.slept_ns += slept
        is_stuck = rest.deadlocked and ran < _NOISE_NS
        self._deadlocked_ns = self._deadlocked_ns + slept if is_stuck else 0
        return rest.wants_input * WANTS_INPUT | (self._deadlocked_ns > DEADLOCK_NS) * DEADLOCKED
