"""Each bot against each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, Swing, sums
from referee.tournament.ratings.scores import MeanScore, as_mean_score, means_and_margins


class Cell(NamedTuple):
    share: float
    """The row's, of the points that it and the column took."""
    games: int
    mean_score: MeanScore | None
    """The row's, in their games together."""


@dataclass(frozen=True)
class PairResults:
    """A square table of `size` bots, of which only the cells of pairs that have met are kept."""

    size: int
    rows: Ints
    columns: Ints
    layers: Floats
    """Each cell's share and games, and with a scale its mean and that mean's margin."""
    scale: Scale | None

    @classmethod
    def of(cls, arrays: OutcomeArrays, names: Sequence[str], scale: Scale | None) -> Self:
        """Points are counted seat for seat, so a bot gains nothing by having had more seats."""
        size = len(names)
        places = _places([arrays.index[name] for name in names], arrays.size)[arrays.bots]
        is_listed = arrays.first & (places >= 0)
        is_pair = is_listed[:, :, None] & is_listed[:, None, :] & ~np.eye(arrays.sides, dtype=bool)
        row, ours, theirs = np.nonzero(is_pair)
        keys, cell = np.unique(places[row, ours] * size + places[row, theirs], return_inverse=True)
        deals = arrays.repeats[row]
        games = arrays.games[row]
        points = sums(cell, deals * arrays.points[row, ours], len(keys))
        both = points + sums(cell, deals * arrays.points[row, theirs], len(keys))
        share = np.divide(points, both, np.full_like(both, 0.5), where=both > 0)
        layers = [share, sums(cell, deals * games, len(keys))]
        if scale:
            swing = Swing(*arrays.variation.scores[row, ours].T) if arrays.variation else Swing()
            scores = arrays.scores[row, ours]
            layers += means_and_margins(cell, scores, swing, games, deals, len(keys), scale)
        rows, columns = np.divmod(keys, max(size, 1))
        return cls(size, rows, columns, np.stack(layers), scale)

    def among(self, kept: Sequence[int]) -> "PairResults":
        place = _places(kept, self.size)
        rows = place[self.rows]
        columns = place[self.columns]
        is_kept = (rows >= 0) & (columns >= 0)
        layers = self.layers[:, is_kept]
        return PairResults(len(kept), rows[is_kept], columns[is_kept], layers, self.scale)

    def cells(
        self, rows: slice = slice(None), columns: slice = slice(None)
    ) -> list[list[Cell | None]]:
        down = range(self.size)[rows]
        across = range(self.size)[columns]
        is_shown = (down.start <= self.rows) & (self.rows < down.stop)
        is_shown &= (across.start <= self.columns) & (self.columns < across.stop)
        cells: list[list[Cell | None]] = [[None] * len(across) for _ in down]
        for each in np.flatnonzero(is_shown):
            cell = self._cell(*self.layers[:, each].tolist())
            cells[self.rows[each] - down.start][self.columns[each] - across.start] = cell
        return cells

    def _cell(self, share: float, games: float, mean: float = 0, margin: float = 0) -> Cell:
        score = as_mean_score(mean, margin, self.scale) if self.scale else None
        return Cell(round(share, 4), max(1, round(games)), score)


def _places(chosen: Sequence[int], size: int) -> Ints:
    """Each bot's place among the chosen ones, or -1."""
    place = np.full(size, -1, np.intp)
    place[list(chosen)] = np.arange(len(chosen))
    return place
