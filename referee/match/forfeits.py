"""When a bot that keeps faulting is no longer asked. Games that it forfeits are not rated."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from referee.match.faults import Fault, FaultKind
from referee.match.records import SavedGame

LEAST_STREAK = 5
LONGEST_STREAK = 60
"""A bot that finishes one game in ten reaches this in fewer than one streak in 500."""
COSTLY_SECONDS = 4


@dataclass
class FaultHistory:
    clean_games: int = 0
    streak: int = 0
    """The games in a row in which it has faulted, up to the latest."""
    streak_seconds: float = 0

    @property
    def is_hopeless(self) -> bool:
        """Where faults take long, as time-outs do, only a bot that has played well gets as many."""
        earned = LEAST_STREAK * (1 + self.clean_games)
        is_costly = self.streak_seconds >= COSTLY_SECONDS and self.streak >= earned
        return is_costly or self.streak >= LONGEST_STREAK


class Forfeits:
    """For one match. Whatever its history, a bot is asked at least once in each."""

    def __init__(
        self,
        histories: Mapping[str, FaultHistory] | None = None,
        already: Mapping[str, Fault] | None = None,
    ) -> None:
        self.histories = defaultdict(FaultHistory, histories or {})
        self.faults = dict(already or {})
        """For each bot that has forfeited, what is recorded in its remaining games."""

    def count(self, record: SavedGame, seconds: float) -> None:
        faults = {record.seats[fault["seat"]]: fault for fault in record.faults}
        for name in set(record.seats) - self.faults.keys():
            history = self.histories[name]
            if fault := faults.get(name):
                history.streak += 1
                history.streak_seconds += seconds
                if history.is_hopeless:
                    why = (
                        f"It forfeited, after faults in {history.streak} games in a row. The last:"
                    )
                    self.faults[name] = Fault(FaultKind(fault["kind"]), f"{why} {fault['detail']}")
            else:
                self.histories[name] = FaultHistory(history.clean_games + 1)
