"""Finds the kinds of move that cost a bot most."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from referee.coach.casebook import Casebook
from referee.coach.findings import Habit
from referee.coach.noise import FEWEST_SAMPLES, margin
from referee.coach.playouts import Laboratory
from referee.coach.swaps import ANY_MOVE, Swap, first_word, has_kinds

Losses = NDArray[np.float64]
"""For each deal, the points that a habit cost in it."""
_SIFTINGS = 3
_SHARE_FOR_SIFTING = 0.36
_MOST_MEASURED = 4
_MOST_ROUNDS = 40
"""Past this, which games were played matters far more than the playouts' luck."""


@dataclass(eq=False)
class Suspect:
    """A habit that the bot may have."""

    played: str
    better: str
    swaps: list[Swap]


def suspects_among(book: Casebook, swaps: Sequence[Swap]) -> list[Suspect]:
    """Swaps that the house bot advises are kept apart, since the others would water them down."""
    kind = first_word if has_kinds(book) else lambda _: ANY_MOVE
    groups = defaultdict(list)
    for swap in swaps:
        groups[kind(swap.played), kind(swap.better), swap.is_advised].append(swap)
    return [
        Suspect(played, better, group)
        for (played, better, _), group in groups.items()
        if len(group) >= FEWEST_SAMPLES
    ]


class HabitSearch:
    """The games of one deal share their luck, so each deal counts as one sample."""

    def __init__(self, book: Casebook, laboratory: Laboratory, rng: Random) -> None:
        self._book = book
        self._laboratory = laboratory
        self._rng = rng
        deals: dict[object, int] = {}
        self._deal_of = {
            number: deals.setdefault(case.record.deal or number, len(deals))
            for number, case in book.cases.items()
        }
        self._sides_played = np.zeros(len(deals))
        for number, case in book.cases.items():
            names = [case.record.seats[team[0]] for team in case.teams]
            self._sides_played[self._deal_of[number]] += names.count(book.bot or "")

    def clear_habits(self, suspects: list[Suspect], playouts: int) -> list[tuple[Habit, Suspect]]:
        """The most costly first, and still without examples."""
        for_sifting = int(playouts * _SHARE_FOR_SIFTING)
        likely = self._sifted(suspects, for_sifting)
        # Fresh playouts, since the luck that got a suspect this far would count against the bot.
        measured = self._measured(likely, playouts - for_sifting)
        clear = defaultdict(list)
        for suspect, losses in measured.items():
            if self._interval(losses, len(suspects))[0] > 0:
                clear[suspect.played, suspect.better].append(suspect)
        found = []
        for (played, better), parts in clear.items():
            whole = Suspect(played, better, [swap for part in parts for swap in part.swaps])
            losses = np.sum([measured[part] for part in parts], axis=0)
            habit = Habit(
                played=played,
                better=better,
                cost=round(self._cost(losses), 4),
                interval=[round(end, 4) for end in self._interval(losses, len(suspects))],
                times=round(len(whole.swaps) / float(self._sides_played.sum()), 2),
                examples=[],
            )
            found.append((habit, whole))
        return sorted(found, key=lambda each: -each[0]["cost"])

    def _sifted(self, suspects: list[Suspect], playouts: int) -> list[Suspect]:
        """Those that are worth measuring. Each round drops the half that look most innocent."""
        rounds: dict[Suspect, list[Losses]] = defaultdict(list)
        signal = {}
        for _ in range(_SIFTINGS):
            for suspect, losses in self._measured(suspects, playouts // _SIFTINGS).items():
                rounds[suspect].append(losses)
                # A later round has fewer suspects, and so more playouts for each.
                weights = range(1, len(rounds[suspect]) + 1)
                pooled = np.average(rounds[suspect], axis=0, weights=weights)
                signal[suspect] = self._cost(pooled) / (self._error(pooled) or np.inf)
            suspects = sorted(suspects, key=signal.__getitem__, reverse=True)
            kept = suspects[: max(len(suspects) // 2, _MOST_MEASURED)]
            suspects = [each for each in kept if signal[each] > -1]
        return [each for each in suspects[:_MOST_MEASURED] if signal[each] > 1]

    def _measured(self, suspects: Sequence[Suspect], playouts: int) -> dict[Suspect, Losses]:
        """A common habit gets more playouts, since an error in each of its moves adds up."""
        weights = [len(suspect.swaps) ** 0.5 for suspect in suspects]
        measured = {}
        for suspect, weight in zip(suspects, weights, strict=True):
            pairs = max(1, int(playouts / 2 * weight / sum(weights)))
            measured[suspect] = self._losses(suspect.swaps, pairs)
        return measured

    def _losses(self, swaps: list[Swap], pairs: int) -> Losses:
        sample = self._rng.sample(swaps, min(pairs, len(swaps)))
        rounds, spare = divmod(min(pairs, _MOST_ROUNDS * len(sample)), len(sample))
        tryouts = [
            swap.tryout(rounds + (place < spare), self._rng) for place, swap in enumerate(sample)
        ]
        losses = np.zeros(len(self._sides_played))
        for swap, rows in zip(sample, self._laboratory(tryouts), strict=True):
            deal = self._deal_of[self._book.decisions[swap.decision].game]
            losses[deal] += fmean(better - played for played, better in rows)
        return losses * len(swaps) / len(sample)

    def _cost(self, losses: Losses) -> float:
        return float(losses.sum() / self._sides_played.sum())

    def _error(self, losses: Losses) -> float:
        strays = losses - self._cost(losses) * self._sides_played
        variance = (strays**2).sum() * len(losses) / max(len(losses) - 1, 1)
        return float(variance**0.5 / self._sides_played.sum())

    def _interval(self, losses: Losses, looked_at: int) -> tuple[float, float]:
        half = margin(self._error(losses), int(np.count_nonzero(losses)), looked_at)
        return self._cost(losses) - half, self._cost(losses) + half
