"""Reads who won from files of saved games, and counts no game twice."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from sys import intern
from typing import Any

from referee.cli.errors import Failure
from referee.cli.output.terminal import counted, remark
from referee.match.records import DamagedGame, read_lines, seats_and_winners
from referee.tournament.ratings import Outcome, outcome_of

_SeatsAndWinners = tuple[tuple[str, ...], tuple[int, ...]]


def outcomes_in(files: Iterable[Path]) -> Counter[Outcome]:
    """A deal's games may lie anywhere in the files. A game with no `deal` is one by itself."""
    reader = _Reader()
    deals: dict[str, list[_SeatsAndWinners]] = defaultdict(list)
    counts: Counter[tuple[_SeatsAndWinners, ...]] = Counter()
    for path in files:
        for deal, game in reader.new_games(path):
            if deal is None:
                counts[game,] += 1
            else:
                deals[deal].append(game)
    if len(kinds := reader.kinds - {""}) > 1:
        raise Failure(
            f"These are games of {' and '.join(sorted(kinds))}. Rate each game by itself."
        )
    counts.update(map(tuple, deals.values()))
    outcomes: Counter[Outcome] = Counter()
    for games, count in counts.items():
        outcomes[outcome_of(games)] += count
    return outcomes


class _Reader:
    def __init__(self) -> None:
        self.kinds: set[str] = set()
        self._shared: dict[_SeatsAndWinners, _SeatsAndWinners] = {}
        self._seen_games: set[bytes] = set()
        self._seen_files: set[bytes] = set()

    def new_games(self, path: Path) -> list[tuple[str | None, _SeatsAndWinners]]:
        """Each game once, with its deal. A bare result repeats only if its whole file does."""
        games = []
        total = 0
        whole_file = hashlib.sha256()
        for number, fields in read_lines(path):
            try:
                deal, game = self._read(fields)
                identity = hashlib.sha256(ascii((deal, game, fields.get("moves"))).encode())
            except (DamagedGame, RecursionError) as error:
                raise DamagedGame(f"{path}, line {number}: {error}.") from error
            total += 1
            whole_file.update(identity.digest())
            if deal is not None and "moves" in fields:
                if identity.digest() in self._seen_games:
                    continue
                self._seen_games.add(identity.digest())
            games.append((deal, game))
        if whole_file.digest() in self._seen_files:
            games = []
        self._seen_files.add(whole_file.digest())
        if repeats := total - len(games):
            remark(f"{path} has {counted(repeats, 'game')} already read. Each counts once.")
        return games

    def _read(self, fields: dict[str, Any]) -> tuple[str | None, _SeatsAndWinners]:
        seats, winners = seats_and_winners(fields)
        game = (tuple(map(intern, seats)), tuple(winners))
        self.kinds.add(str(fields.get("game") or "").strip().lower())
        deal = None if fields.get("deal") is None else str(fields["deal"])
        return deal, self._shared.setdefault(game, game)
