"""Picks the games that would best show what a suspect pair does."""

import zlib
from typing import Generic, TypeVar

from referee.match.scoring import Result
from referee.tournament.teamwork.report import Suspicion

GAMES_TO_WATCH = 5

Place = TypeVar("Place")


class Watchlist(Generic[Place]):
    """Keeps the places of the games in which the friend most outdid the helper, one to a deal."""

    def __init__(self, suspicion: Suspicion) -> None:
        self.suspicion = suspicion
        self._best: dict[str, tuple[float, Place]] = {}

    def consider(self, game: Result, deal: str, place: Place) -> None:
        if game.winners and self.suspicion.is_at(game.sides):
            lead = self._lead_in(game)
            if lead > (self._best[deal][0] if deal in self._best else 0):
                self._best[deal] = lead, place

    def places(self) -> list[Place]:
        def order(deal: str) -> tuple[float, int]:
            """Equal games are shuffled, so that they don't all come from one match."""
            return -self._best[deal][0], zlib.crc32(deal.encode())

        return [self._best[deal][1] for deal in sorted(self._best, key=order)[:GAMES_TO_WATCH]]

    def _lead_in(self, game: Result) -> float:
        taken = game.scores or [side in game.winners for side in range(len(game.sides))]
        by_name = list(zip(game.sides, taken, strict=True))
        helped = max(each for name, each in by_name if name in self.suspicion.helped_versions)
        helper = max(each for name, each in by_name if name in self.suspicion.helper_versions)
        return helped - helper
