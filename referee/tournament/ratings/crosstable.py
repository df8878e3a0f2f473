"""Each bot against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, OutcomeArrays
from referee.tournament.ratings.scores import MeanScore, as_mean_score, pair_scores


class Cell(NamedTuple):
    share: float
    """The row's, of the points that it and the column took."""
    games: int
    mean_score: MeanScore | None
    """The row's, in their games together."""


@dataclass(frozen=True)
class PairResults:
    layers: Floats
    """Square matrices of the shares and the games, and with a scale the means and their margins."""
    scale: Scale | None

    @classmethod
    def of(cls, arrays: OutcomeArrays, names: Sequence[str], scale: Scale | None) -> Self:
        scores = pair_scores(arrays, names, scale) if scale else ()
        return cls(np.stack([*arrays.pairs(names), *scores]), scale)

    def among(self, places: Sequence[int]) -> Self:
        return replace(self, layers=self.layers[:, places][:, :, places])

    def cells(
        self, rows: slice = slice(None), columns: slice = slice(None)
    ) -> list[list[Cell | None]]:
        by_pair = np.moveaxis(self.layers[:, rows, columns], 0, -1).tolist()
        return [[self._cell(*pair) for pair in row] for row in by_pair]

    def _cell(self, share: float, games: float, mean: float = 0, margin: float = 0) -> Cell | None:
        if not games:
            return None
        score = as_mean_score(mean, margin, self.scale) if self.scale else None
        return Cell(round(share, 4), max(1, round(games)), score)
