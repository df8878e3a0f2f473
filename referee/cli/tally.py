"""Keeps the score of games as they come, in memory that doesn't grow with them."""

from collections import Counter, defaultdict
from typing import IO

from referee.cli.terminal import counted, indented, say
from referee.match.records import SavedGame
from referee.tournament.outcomes import Outcome, outcome_of


class Tally:
    def __init__(self, file: IO[bytes] | None = None) -> None:
        self._file = file
        self.games = self.decisions = 0
        self.outcomes: Counter[Outcome] = Counter()
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, deal: list[SavedGame]) -> None:
        """Count a whole deal, and save it."""
        if self._file:
            self._file.write(b"".join([game.as_line() for game in deal]))
        self.count(deal)

    def count(self, deal: list[SavedGame]) -> None:
        self.outcomes[outcome_of([(game.seats, game.winners) for game in deal])] += 1
        for game in deal:
            self.games += 1
            self.decisions += len(game.moves)
            for fault in game.faults:
                name, kind = game.seats[fault["seat"]], fault["kind"]
                self.faults[name][kind] += 1
                place = f"game {self.games:,}, after {counted(fault['at'], 'move')}"
                example = f"{place}:\n{indented(str(fault.get('detail', '')))}"
                self._examples.setdefault((name, kind), example)

    def points(self, name: str) -> float:
        total = sum(
            count * seat_points
            for outcome, count in self.outcomes.items()
            for table, _, points in outcome
            for bot, seat_points in zip(table, points, strict=True)
            if bot == name
        )
        return round(float(total), 4)

    def say_faults(self) -> None:
        for (name, kind), example in sorted(self._examples.items()):
            say()
            say(
                f"{name}: {kind} in {counted(self.faults[name][kind], 'game')}.", fg="red", nl=False
            )
            say(f" For example, in {example}")
