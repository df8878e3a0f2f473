"""When each owner last had a table on a ladder, and how much worker time they have taken."""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np

RECENT_MATCHES = 200
REMEMBERED_MATCHES = 5000
"""All who have had no table for so many have waited equally long."""
UNKNOWN_SECONDS = 60
"""A version is taken to be slow until its first match shows otherwise."""


class Turns:
    def __init__(self, owner_of: Mapping[str, int], owners: int, count: int) -> None:
        """`owner_of` has retired bots too: their matches count against their owners."""
        self._owner_of = owner_of
        self._recent: deque[list[tuple[int, float]]] = deque(maxlen=RECENT_MATCHES)
        self.count = count
        """Of all the matches so far."""
        self.latest = np.zeros(owners, int)
        """The number of each owner's latest match."""

    def add(self, lineup: Sequence[str], seconds_each: Sequence[float]) -> None:
        self.count += 1
        taken = [
            (self._owner_of[name], seconds)
            for name, seconds in zip(lineup, seconds_each, strict=True)
            if name in self._owner_of
        ]
        self._recent.append(taken)
        for owner, _ in taken:
            self.latest[owner] = self.count

    def recent_seconds(self) -> np.ndarray:
        totals = np.zeros(len(self.latest))
        for taken in self._recent:
            for owner, seconds in taken:
                totals[owner] += seconds
        return totals
