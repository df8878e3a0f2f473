"""Luce's choice model, fitted to all games at once. docs/ratings.md explains the method.

Strengths are natural logarithms here: a seat wins in proportion to e to the power of its bot's.
"""

import math

import numpy as np

from referee.tournament.results import Floats, Results, pair_sums, sums

ELO = 400 / math.log(10)
PRIOR = (ELO / 1000) ** 2
"""The precision of a normal prior whose standard deviation is 1,000 Elo."""
Z95 = 1.959964

_WIDEST_TABLE = 24
_MOST_STRETCH = 1.25


class Fit:
    def __init__(self, results: Results) -> None:
        self._results = results
        self.games = results.by_bot(results.all_games * results.first)
        self.points = results.by_bot(results.points * results.repeats[:, None])
        self.strength, chances, information = self._maximise()
        self.information = np.diag(information).copy()

        scatter, self.deals = self._scatter(chances)
        scatter += self._guard(information) + PRIOR * np.eye(results.size)
        inverse = np.linalg.inv(information + PRIOR * np.eye(results.size))
        self.covariance = inverse @ scatter @ inverse
        self.own_variance = np.diag(scatter) / (self.information + PRIOR) ** 2
        """What a bot's variance would be if all the others' strengths were known."""
        self.stretch_down, self.stretch_up = self._stretches(chances)

    def _evaluate(self, strength: Floats) -> tuple[float, Floats]:
        """The log of the posterior, and each seat's chance of winning."""
        results = self._results
        weights = np.exp(strength)[results.bots] * results.taken
        totals = weights.sum(axis=1, keepdims=True)
        value = self.points @ strength - (results.all_games * np.log(totals)).sum()
        return value - PRIOR * strength @ strength / 2, weights / totals

    def _maximise(self) -> tuple[Floats, Floats, Floats]:
        """Newton's method. The posterior is concave, so there is one answer."""
        results = self._results
        strength = np.zeros(results.size)
        value, chances = self._evaluate(strength)
        for _ in range(200):
            expected = results.all_games * chances
            by_bot = results.by_bot(expected)
            information = np.diag(by_bot) - results.by_pair(expected, chances)
            slope = self.points - by_bot - PRIOR * strength
            step = np.linalg.solve(information + PRIOR * np.eye(results.size), slope)
            longest = np.abs(step).max(initial=0)
            if longest < 1e-6:
                strength = strength + step
                break
            step *= min(1, 4 / longest)
            while (trial := self._evaluate(strength + step))[0] < value - 1e-10 * abs(value):
                step /= 2
            strength, (value, chances) = strength + step, trial
        return strength, chances, information

    def _scatter(self, chances: Floats) -> tuple[Floats, Floats]:
        """How whole deals strayed from what the fit expects, and each bot's number of deals."""
        results, size = self._results, self._results.size
        surprise = (results.points - results.games[:, None] * chances)[results.taken]
        keys = (results.outcome[:, None] * size + results.bots)[results.taken]
        keys, merged = np.unique(keys, return_inverse=True)
        outcome, bot = np.divmod(keys, max(size, 1))
        surprise = sums(merged, surprise, len(keys)) * np.sqrt(results.counts[outcome])
        widths = np.bincount(outcome)[outcome]
        scatter = np.zeros((size, size))
        for width in np.unique(widths):
            bots = bot[widths == width].reshape(-1, width)
            values = surprise[widths == width].reshape(-1, width)
            if width <= _WIDEST_TABLE:
                scatter += pair_sums(bots, values, values, size)
            else:  # one deal was played at many tables
                dense = np.zeros((len(bots), size))
                np.put_along_axis(dense, bots, values, axis=1)
                scatter += dense.T @ dense
        return scatter, sums(bot, results.counts[outcome], size)

    def _guard(self, information: Floats) -> Floats:
        """Scatter that few deals or lopsided results would fail to show.

        It is about what one deal that went wholly the other way would add, and at most what
        there would be if each deal's games always went the same way.
        """
        doubt = np.maximum(1 / np.maximum(self.information, 1), np.minimum(1, 2 / self.deals**2))
        weight = np.sqrt(doubt * self.games / self.deals)
        return np.asarray(weight[:, None] * information * weight)

    def _stretches(self, chances: Floats) -> tuple[Floats, Floats]:
        """How much shorter or longer each side of a bot's interval is than a symmetric one's.

        After 20–0 a bot may be far stronger than its rating, but hardly much weaker. We match a
        binomial likelihood to the bot's own in its second and third derivatives, and follow that.
        """
        results = self._results
        same = results.bots[:, :, None] == results.bots[:, None, :]
        chance = np.einsum("rst,rt->rs", same, chances)
        third = results.all_games * results.first * chance * (1 - chance) * (1 - 2 * chance)
        skew = results.by_bot(third) / np.maximum(self.information, 1e-12)
        p = np.clip((1 - skew) / 2, 1e-9, 1 - 1e-9)
        trials = self.information / (p * (1 - p))
        width = Z95 * np.sqrt(self.own_variance)
        allowed = (self.information + PRIOR) * width**2 / 2

        def stretch(sign: int) -> Floats:
            low, high = np.zeros(results.size), np.full(results.size, _MOST_STRETCH)
            for _ in range(30):
                middle = (low + high) / 2
                t = sign * middle * width
                drop = trials * (np.logaddexp(np.log1p(-p), np.log(p) + t) - p * t)
                inside = drop + PRIOR * t**2 / 2 < allowed
                low, high = np.where(inside, middle, low), np.where(inside, high, middle)
            return low

        return stretch(-1), stretch(1)
