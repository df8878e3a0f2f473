"""Finds the single moves that cost most."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean, stdev

from referee.coach.casebook import Casebook
from referee.coach.findings import JudgedMove
from referee.coach.noise import margin
from referee.coach.playouts import WAVERING, Laboratory, Results
from referee.coach.swaps import Swap

_LEAST_COST = 0.05
"""Of the gap between a win and a loss."""
_HEATS = 4
_FEWEST_ROUNDS = 2
_MOST_ROUNDS = 400
_ROUNDS_AT_ONCE = 25


@dataclass
class MoveSearch:
    book: Casebook
    laboratory: Laboratory
    rng: Random

    def costliest(
        self, swaps: Sequence[Swap], most: int, playouts: int, place: Callable[[Swap], Hashable]
    ) -> list[JudgedMove]:
        """At most one from each `place`. If there are too many swaps to try, the first are tried.

        Each heat keeps the swaps that have gained most. The winners are then measured afresh.
        """
        pairs = playouts // 2 // (_HEATS + 1)
        field = list(swaps[: pairs // _FEWEST_ROUNDS])
        gained = dict.fromkeys(field, 0.0)
        for heats_left in range(_HEATS, 0, -1):
            if len(field) <= most:
                break
            for swap, rows in zip(field, self._tried(field, pairs), strict=True):
                gained[swap] += sum(better - played for played, better in rows)
            field.sort(key=gained.__getitem__, reverse=True)
            if heats_left > 1:
                field = field[: round(len(field) * (most / len(field)) ** (1 / heats_left))]
        best_of_place: dict[Hashable, Swap] = {}
        for swap in field:
            best_of_place.setdefault(place(swap), swap)
        winners = list(best_of_place.values())[:most]
        judged = [
            self._judged(swap, rows, len(winners))
            for swap, rows in zip(winners, self._tried(winners, pairs), strict=True)
        ]
        judged.sort(key=_cost, reverse=True)
        # A habit needs an example even if no single move of it stands out.
        return [move for move in judged if _cost(move) > 0] or judged[:1]

    def _tried(self, swaps: Sequence[Swap], pairs: int) -> list[Results]:
        if not swaps:
            return []
        rounds = min(max(pairs // len(swaps), _FEWEST_ROUNDS), _MOST_ROUNDS)
        pieces = [min(_ROUNDS_AT_ONCE, rounds - done) for done in range(0, rounds, _ROUNDS_AT_ONCE)]
        tryouts = [swap.tryout(piece, self.rng, WAVERING) for swap in swaps for piece in pieces]
        results = iter(self.laboratory(tryouts))
        return [[row for _ in pieces for row in next(results)] for _ in swaps]

    def _judged(self, swap: Swap, rows: Results, looked_at: int) -> JudgedMove:
        decision = self.book.decisions[swap.decision]
        gains = [better - played for played, better in rows]
        error = stdev(gains) / len(gains) ** 0.5
        return JudgedMove(
            game=decision.game,
            move=decision.at + 1,
            seat=decision.seat,
            played=swap.played,
            better=swap.better,
            worth_played=round(fmean(row[0] for row in rows), 3),
            worth_better=round(fmean(row[1] for row in rows), 3),
            is_clear=fmean(gains) > margin(error, sum(map(bool, gains)), looked_at),
        )

    def notable(self, moves: Sequence[JudgedMove]) -> list[JudgedMove]:
        """Those whose cost is both clear and large enough to matter, the costliest first."""
        scale = self.book.scale
        least = _LEAST_COST * (2 * scale.spread if scale else 1)
        kept = [move for move in moves if move["is_clear"] and _cost(move) >= least]
        return sorted(kept, key=_cost, reverse=True)

    def game_of(self, swap: Swap) -> int:
        return self.book.decisions[swap.decision].game


def _cost(move: JudgedMove) -> float:
    return move["worth_better"] - move["worth_played"]
