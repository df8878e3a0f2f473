"""What the bots' strengths predict, by a fit that leaves some tables out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from referee.tournament.ratings import Ratings
from referee.tournament.ratings.arrays import Floats, OutcomeArrays, sums
from referee.tournament.ratings.fit import ELO, PRIOR, fit_strengths
from referee.tournament.teamwork.pairs import Cast, Mask, Pairs, SummedTables, per_bot

FEWEST_DEALS_TOGETHER = 4
FEWEST_DEALS_APART = 20
_TASTE_PRIOR = 16
"""A precision. A weaker one would explain away more real helpers."""
_STEPS = 10


@dataclass(frozen=True)
class Baseline:
    ratings: Ratings
    """Of all the games."""
    tables: SummedTables
    pairs: Pairs
    kept: Mask
    """For each table."""

    @classmethod
    def of(cls, ratings: Ratings, cast: Cast) -> Self:
        tables = SummedTables.of(ratings.arrays)
        return cls(ratings, tables, Pairs.of(tables.arrays, cast), np.ones(len(tables.deals), bool))

    def without(self, pair: int) -> Self:
        kept = self.kept.copy()
        kept[self.pairs.tables_of(pair)] = False
        return replace(self, kept=kept)

    @property
    def arrays(self) -> OutcomeArrays:
        return self.tables.arrays

    @property
    def win_size(self) -> float:
        """How far a typical game moves a share, beside a win. It is small in a game of points."""
        return ELO / self.ratings.elo_unit

    @cached_property
    def strength(self) -> Floats:
        if self.kept.all():
            return self.ratings.fit.strength
        # A table that is left out keeps a trace of weight, since the fit needs games for each bot.
        weighted = replace(self.arrays, counts=np.maximum(self.kept, 1e-9))
        return fit_strengths(weighted, None).strength

    @cached_property
    def games(self) -> Floats:
        return np.asarray(self.arrays.games * self.kept)

    @cached_property
    def points(self) -> Floats:
        return per_bot(self.arrays, self.arrays.points) * self.kept[:, None]

    def _chances_at(self, strength_of_side: Floats) -> Floats:
        weights = np.exp(strength_of_side) * self.arrays.taken
        return per_bot(self.arrays, weights / weights.sum(axis=1, keepdims=True))

    def _variances_at(self, chances: Floats) -> Floats:
        return np.asarray(self.games[:, None] * chances * (1 - chances))

    def _by_whole_bot(self, per_side: Floats) -> Floats:
        """For each version, the sum over all of its bot's."""
        bot_of = self.pairs.bot_of
        return sums(bot_of, self.arrays.by_bot(per_side), len(bot_of))[bot_of]

    @cached_property
    def company(self) -> Floats:
        """For each side, how much stronger the others at the table are than is usual for it."""
        arrays = self.arrays
        # Otherwise one outstanding bot would be all that strong company means.
        level = np.clip((self.strength - np.median(self.strength)) / self.win_size, -1, 1)
        levels = level[arrays.bots] * arrays.taken
        others = arrays.taken.sum(axis=1, keepdims=True) - 1
        company = (levels.sum(axis=1, keepdims=True) - levels) / others
        weights = self._variances_at(self._chances_at(self.strength[arrays.bots]))
        usual = arrays.by_bot(weights * company) / (arrays.by_bot(weights) + 1e-9)
        return np.asarray(company - usual[arrays.bots])

    def _taste_information_at(self, chances: Floats) -> Floats:
        return self._by_whole_bot(self._variances_at(chances) * self.company**2) + _TASTE_PRIOR

    @cached_property
    def taste_information(self) -> Floats:
        return self._taste_information_at(self.chances)

    @cached_property
    def chances(self) -> Floats:
        """Each side's. Some real bots do oddly well in strong company, or in weak.

        That would make every strong or weak bot look like their helper. So each bot also gets a
        taste for strong company. It is a small correction, which damped Newton steps find.
        """
        arrays = self.arrays
        strength = self.strength.copy()
        taste = np.zeros(arrays.size)
        chances = self._chances_at(strength[arrays.bots])
        for _ in range(_STEPS):
            surprises = self.points - self.games[:, None] * chances
            pull = self._by_whole_bot(surprises * self.company) - _TASTE_PRIOR * taste
            taste += np.clip(pull / self._taste_information_at(chances), -1, 1) / 2
            pull = arrays.by_bot(surprises) - PRIOR * strength
            information = arrays.by_bot(self._variances_at(chances)) + PRIOR
            strength += np.clip(pull / information, -1, 1) / 2
            chances = self._chances_at(strength[arrays.bots] + taste[arrays.bots] * self.company)
        return chances

    @cached_property
    def own_information(self) -> Floats:
        return self.arrays.by_bot(self._variances_at(self.chances)) + PRIOR

    @cached_property
    def information(self) -> Floats:
        expected = self.games[:, None] * self.chances
        shared = self.arrays.by_pair(expected, self.chances)
        return np.diag(self.arrays.by_bot(expected) + PRIOR) - shared

    @cached_property
    def deals(self) -> Floats:
        """Each version's."""
        return self.arrays.by_bot((self.tables.deals * self.kept)[:, None] * self.arrays.first)

    @cached_property
    def can_tell(self) -> Mask:
        """For each pair, whether it has enough games together and apart to compare."""
        pairs = self.pairs
        together = pairs.total((self.tables.deals * self.kept)[pairs.table])
        fewest = np.minimum(pairs.total_of_helper(self.deals), pairs.total_of_friend(self.deals))
        return (together >= FEWEST_DEALS_TOGETHER) & (fewest - together >= FEWEST_DEALS_APART)

    @property
    def tested(self) -> Mask:
        return self.can_tell & self.pairs.are_entrants

    @cached_property
    def freedom(self) -> int:
        """How many more figures the tables give than the strengths can account for."""
        figures = (self.arrays.first.sum(axis=1) - 1) @ self.kept
        return int(figures - np.count_nonzero(self.deals) + 1)

    @cached_property
    def dispersion(self) -> Floats:
        """For each version, the variance of its deals over that of independent games.

        A bot's own figure is used only so far as it is clearly above the field's.
        """
        rows = self.ratings.arrays
        of_row = self.tables.of_row
        surprises = self.tables.points_of_row - rows.games[:, None] * self.chances[of_row]
        squares = rows.by_bot(surprises**2 * (rows.repeats * self.kept[of_row])[:, None])
        unseen = rows.sides * self.win_size**2  # in case no deal has strayed yet
        usual = (squares.sum() + unseen) / self.own_information.sum()
        bot_of = self.pairs.bot_of
        squares, variance, deals = (
            sums(bot_of, each, rows.size)[bot_of]
            for each in (squares, self.own_information, self.deals)
        )
        return np.asarray(np.maximum(usual, at_least(squares / variance, deals)))


def at_least(variance: Floats, samples: Floats) -> Floats:
    """An estimated variance, less about one standard error."""
    return np.asarray(variance / (1 + np.sqrt(2 / np.maximum(samples, 1))))
