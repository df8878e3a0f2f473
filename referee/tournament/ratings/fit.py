"""Luce's choice model, fitted to all games at once. docs/methods.md explains the method.

Strengths are natural logarithms here: a seat wins in proportion to e to the power of its bot's.
"""

import math
from dataclasses import dataclass

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, pair_sums, sums
from referee.tournament.ratings.scores import Z95, Strays, fault_surcharges, magnification

ELO = 400 / math.log(10)
PRIOR = (ELO / 1000) ** 2
"""The precision of a normal prior whose standard deviation is 1,000 Elo."""

_WIDEST_TABLE = 24
_MOST_STRETCH = 1.25


@dataclass(frozen=True)
class Fit:
    """The fitted model. Each field has one number for each bot, except the covariance matrix."""

    strength: Floats
    surcharge: Floats
    """In a game of points, what faults took off its strength after the fit."""
    surcharge_variance: Floats
    covariance: Floats
    own_variance: Floats
    """What a bot's variance would be if all the others' strengths were known."""
    stretch_down: Floats
    stretch_up: Floats
    information: Floats
    games: Floats
    points: Floats
    deals: Floats
    wildest_part: Floats
    """In a game of points, the part of its variance that comes from one deal."""


def fit_strengths(arrays: OutcomeArrays, scale: Scale | None) -> Fit:
    games = arrays.by_bot(arrays.all_games * arrays.first)
    points = arrays.by_bot(arrays.points * arrays.repeats[:, None])
    strength, chances, information = _maximise(arrays, points)
    own_information = np.diag(information).copy()
    prior = PRIOR * np.eye(arrays.size)

    outcome, bot, surprise = arrays.by_deal(arrays.points - arrays.games[:, None] * chances)
    deals = sums(bot, arrays.counts[outcome], arrays.size)
    scatter = _scatter(arrays, outcome, bot, surprise)
    wildest_part = np.zeros(arrays.size)
    if scale:
        strays = Strays.of(bot, surprise, arrays.counts[outcome], arrays.size)
        typical = games / deals * scale.spread / (max(arrays.sides - 1, 1) * scale.width)
        unseen = strays.unseen(typical**2)
        wildest_part = strays.wildest / (strays.squares + unseen)
        scatter += _shaped_like(information, unseen / np.maximum(own_information, 1e-3))
        scatter += prior / magnification(scale, arrays.sides) ** 2 / np.maximum(deals, 1)
    else:
        scatter += _guard(information, games, deals) + prior
    inverse = np.linalg.inv(information + prior)
    own_variance = np.diag(scatter) / (own_information + PRIOR) ** 2
    stretch_down, stretch_up = _stretches(arrays, chances, own_information, own_variance)
    surcharge, its_variance = np.zeros((2, arrays.size))
    if scale:
        surcharge, its_variance = fault_surcharges(arrays, scale)
    return Fit(
        strength=strength - surcharge,
        surcharge=surcharge,
        surcharge_variance=its_variance,
        covariance=inverse @ scatter @ inverse + np.diag(its_variance),
        own_variance=own_variance + its_variance,
        stretch_down=stretch_down,
        stretch_up=stretch_up,
        information=own_information,
        games=games,
        points=points,
        deals=deals,
        wildest_part=wildest_part,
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
            chances = evaluate(strength)[1]
            break
        step *= min(1, 4 / longest)
        while (tried := evaluate(strength + step))[0] < value - 1e-10 * abs(value):
            step /= 2
        strength = strength + step
        value, chances = tried
    return strength, chances, information


def _scatter(arrays: OutcomeArrays, outcome: Ints, bot: Ints, surprise: Floats) -> Floats:
    """How whole deals strayed from what the fit expects."""
    size = arrays.size
    surprise = surprise * np.sqrt(arrays.counts[outcome])
    widths = np.bincount(outcome)[outcome]
    scatter = np.zeros((size, size))
    for width in np.flatnonzero(np.bincount(widths)):  # np.unique would import numpy.ma
        bots = bot[widths == width].reshape(-1, width)
        values = surprise[widths == width].reshape(-1, width)
        if width <= _WIDEST_TABLE:
            scatter += pair_sums(bots, values, values, size)
        else:  # one deal was played at many tables
            dense = np.zeros((len(bots), size))
            np.put_along_axis(dense, bots, values, axis=1)
            scatter += dense.T @ dense
    return scatter


def _guard(information: Floats, games: Floats, deals: Floats) -> Floats:
    """Extra variance, for the scatter that few deals or lopsided results would fail to show.

    It is about what one deal that went wholly the other way would add, and at most what
    there would be if each deal's games always went the same way.
    """
    doubt = np.maximum(1 / np.maximum(np.diag(information), 1), np.minimum(1, 2 / deals**2))
    return _shaped_like(information, doubt * games / deals)


def _shaped_like(information: Floats, factor: Floats) -> Floats:
    """The information matrix, with each bot's own part multiplied by its factor."""
    weight = np.sqrt(factor)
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
        return np.where(width < 1e-3, 1, low)  # there, only rounding would show

    return stretch(-1), stretch(1)
