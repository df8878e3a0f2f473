"""Keeps the score of games as they come, without keeping the games."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import IO

from referee.match.records import FaultRecord, SavedGame
from referee.tournament.ratings import Outcome, outcome_of

_outcome_of = lru_cache(maxsize=1024)(outcome_of)  # most deals come out alike


class Tally:
    def __init__(self, file: IO[bytes] | None = None) -> None:
        self._file = file
        self.games = self.decisions = self.repeated_games = 0
        self._courses: set[tuple[Sequence[str], str]] = set()
        self._points: dict[str, float] = defaultdict(float)
        self.outcomes: Counter[Outcome] = Counter()
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        self.forfeits: Counter[str] = Counter()
        self.first_faults: dict[tuple[str, str], tuple[int, FaultRecord]] = {}
        """By bot and kind, each with the number of its game."""

    def add(self, deal: list[SavedGame]) -> None:
        """Count a whole deal, and save it."""
        if self._file:
            self._file.write(b"".join([game.as_line() for game in deal]))
        self.count(deal)

    def count(self, deal: list[SavedGame]) -> Outcome:
        results = [game.result() for game in deal]
        outcome = _outcome_of(tuple(results))
        self.outcomes[outcome] += 1
        for game, result in zip(deal, results, strict=True):
            if result.course:
                self.repeated_games += (result.sides, result.course) in self._courses
                self._courses.add((result.sides, result.course))
            for name, share in game.points().items():
                self._points[name] += share
            self.games += 1
            self.decisions += len(game.moves)
            for fault in game.faults:
                name = game.seats[fault["seat"]]
                kind = fault["kind"]
                self.faults[name][kind] += 1
                self.forfeits[name] += fault.get("forfeit", False)
                self.first_faults.setdefault((name, kind), (self.games, fault))
        return outcome

    def points(self, name: str) -> float:
        return round(self._points[name], 4)
