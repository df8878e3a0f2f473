"""Luce's choice model, fitted to all games at once. docs/ratings.md explains the method.

Strengths are natural logarithms here: a seat wins in proportion to e to the power of its bot's.
"""

import math
from dataclasses import dataclass

import numpy as np

from referee.tournament.ratings.arrays import Floats, OutcomeArrays, pair_sums, sums

ELO = 400 / math.log(10)
PRIOR = (ELO / 1000) ** 2
"""The precision of a normal prior whose standard deviation is 1,000 Elo."""
Z95 = 1.959964

_WIDEST_TABLE = 24
_MOST_STRETCH = 1.25


@dataclass(frozen=True)
class Fit:
    """The fitted model. Each field has one number for each bot, except the covariance matrix."""

    strength: Floats
    covariance: Floats
    own_variance: Floats
    """What a bot's variance would be if all the others' strengths were known."""
    stretch_down: Floats
    stretch_up: Floats
    information: Floats
    games: Floats
    points: Floats
    deals: Floats


def fit_strengths(arrays: OutcomeArrays) -> Fit:
    games = arrays.by_bot(arrays.all_games * arrays.first)
    points = arrays.by_bot(arrays.points * arrays.repeats[:, None])
    strength, chances, information = _maximise(arrays, points)
    own_information = np.diag(information).copy()
    prior = PRIOR * np.eye(arrays.size)

    scatter, deals = _scatter(arrays, chances)
    scatter += _guard(information, games, deals) + prior
    inverse = np.linalg.inv(information + prior)
    own_variance = np.diag(scatter) / (own_information + PRIOR) ** 2
    stretch_down, stretch_up = _stretches(arrays, chances, own_information, own_variance)
    return Fit(
        strength=strength,
        covariance=inverse @ scatter @ inverse,
        own_variance=own_variance,
        stretch_down=stretch_down,
        stretch_up=stretch_up,
        information=own_information,
        games=games,
        points=points,
        deals=deals,
    )


def _maximise(arrays: OutcomeArrays, points: Floats) -> tuple[Floats, Floats, Floats]:
    """Finds the likeliest strengths by Newton's method. There is only one maximum.

    Returns the strengths, each seat's chance of winning, and the information matrix.
    """

    def evaluate(strength: Floats) -> tuple[float, Floats]:
        """The log of the posterior, and the chances."""
        weights = np.exp(strength)[arrays.bots] * arrays.taken
        totals = weights.sum(axis=1, keepdims=True)
        value = points @ strength - (arrays.all_games * np.log(totals)).sum()
        return value - PRIOR * strength @ strength / 2, weights / totals

    strength = np.zeros(arrays.size)
    value, chances = evaluate(strength)
    for _ in range(200):
        expected = arrays.all_games * chances
        by_bot = arrays.by_bot(expected)
        information = np.diag(by_bot) - arrays.by_pair(expected, chances)
        slope = points - by_bot - PRIOR * strength
        step = np.linalg.solve(information + PRIOR * np.eye(arrays.size), slope)
        longest = np.abs(step).max(initial=0)
        if longest < 1e-6:
            strength = strength + step
            break
        step *= min(1, 4 / longest)
        while (tried := evaluate(strength + step))[0] < value - 1e-10 * abs(value):
            step /= 2
        strength = strength + step
        value, chances = tried
    return strength, chances, information


def _scatter(arrays: OutcomeArrays, chances: Floats) -> tuple[Floats, Floats]:
    """How whole deals strayed from what the fit expects, and each bot's number of deals."""
    size = arrays.size
    surprise = (arrays.points - arrays.games[:, None] * chances)[arrays.taken]
    keys = (arrays.outcome[:, None] * size + arrays.bots)[arrays.taken]
    keys, merged = np.unique(keys, return_inverse=True)
    outcome, bot = np.divmod(keys, max(size, 1))
    surprise = sums(merged, surprise, len(keys)) * np.sqrt(arrays.counts[outcome])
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
    return scatter, sums(bot, arrays.counts[outcome], size)


def _guard(information: Floats, games: Floats, deals: Floats) -> Floats:
    """Extra variance, for the scatter that few deals or lopsided results would fail to show.

    It is about what one deal that went wholly the other way would add, and at most what
    there would be if each deal's games always went the same way.
    """
    doubt = np.maximum(1 / np.maximum(np.diag(information), 1), np.minimum(1, 2 / deals**2))
    weight = np.sqrt(doubt * games / deals)
    return np.asarray(weight[:, None] * information * weight)


def _stretches(
    arrays: OutcomeArrays, chances: Floats, information: Floats, own_variance: Floats
) -> tuple[Floats, Floats]:
    """How much shorter or longer each side of a bot's interval is than a symmetric one's.

    After 20–0 a bot may be far stronger than its rating, but hardly much weaker. We match a
    binomial likelihood to the bot's own in its second and third derivatives, and follow that.
    """
    same = arrays.bots[:, :, None] == arrays.bots[:, None, :]
    chance = np.einsum("rst,rt->rs", same, chances)
    third = arrays.all_games * arrays.first * chance * (1 - chance) * (1 - 2 * chance)
    skew = arrays.by_bot(third) / np.maximum(information, 1e-12)
    p = np.clip((1 - skew) / 2, 1e-9, 1 - 1e-9)
    trials = information / (p * (1 - p))
    width = Z95 * np.sqrt(own_variance)
    allowed = (information + PRIOR) * width**2 / 2

    def stretch(sign: int) -> Floats:
        low = np.zeros(arrays.size)
        high = np.full(arrays.size, _MOST_STRETCH)
        for _ in range(30):
            middle = (low + high) / 2
            t = sign * middle * width
            drop = trials * (np.logaddexp(np.log1p(-p), np.log(p) + t) - p * t)
            inside = drop + PRIOR * t**2 / 2 < allowed
            low = np.where(inside, middle, low)
            high = np.where(inside, high, middle)
        return low

    return stretch(-1), stretch(1)
