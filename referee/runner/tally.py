"""Keeps the score of games as they come, in memory that doesn't grow with them."""

from collections import Counter, defaultdict
from typing import IO

from referee.match.records import FaultRecord, SavedGame
from referee.tournament.ratings import Outcome, outcome_of


class Tally:
    def __init__(self, file: IO[bytes] | None = None) -> None:
        self._file = file
        self.games = self.decisions = 0
        self.outcomes: Counter[Outcome] = Counter()
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        self.first_faults: dict[tuple[str, str], tuple[int, FaultRecord]] = {}
        """By bot and kind, each with the number of its game."""

    def add(self, deal: list[SavedGame]) -> None:
        """Count a whole deal, and save it."""
        if self._file:
            self._file.write(b"".join([game.as_line() for game in deal]))
        self.count(deal)

    def count(self, deal: list[SavedGame]) -> Outcome:
        outcome = outcome_of([(game.seats, game.winners) for game in deal])
        self.outcomes[outcome] += 1
        for game in deal:
            self.games += 1
            self.decisions += len(game.moves)
            for fault in game.faults:
                name = game.seats[fault["seat"]]
                kind = fault["kind"]
                self.faults[name][kind] += 1
                self.first_faults.setdefault((name, kind), (self.games, fault))
        return outcome

    def points(self, name: str) -> float:
        total = sum(
            count * seat_points
            for outcome, count in self.outcomes.items()
            for table, _, points in outcome
            for bot, seat_points in zip(table, points, strict=True)
            if bot == name
        )
        return round(float(total), 4)
