"""How much worker time each owner's bots have taken lately."""

from collections import deque

import numpy as np

RECENT_TABLES = 200
LEAD_SECONDS = 30
"""An owner who has taken so much more than one who is waiting for games sits out."""


class RecentTime:
    """Owners are numbered from 0."""

    def __init__(self, owners: int) -> None:
        self._owners = owners
        self._tables: deque[list[tuple[int, float]]] = deque(maxlen=RECENT_TABLES)

    def add_table(self, taken: list[tuple[int, float]]) -> None:
        """Each owner at it, with their seconds."""
        self._tables.append(taken)

    def seconds(self) -> np.ndarray:
        totals = np.zeros(self._owners)
        for table in self._tables:
            for owner, seconds in table:
                totals[owner] += seconds
        return totals
