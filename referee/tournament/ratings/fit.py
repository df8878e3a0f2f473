"""Luce's choice model, fitted to all games at once. docs/methods.md explains the method.

Strengths are natural logarithms here: a seat wins in proportion to e to the power of its bot's.
"""

import math
from dataclasses import dataclass

import numpy as np

from referee.match.scoring import Scale
from referee.tournament.ratings.arrays import Floats, Ints, OutcomeArrays, Swing, pair_sums, sums
from referee.tournament.ratings.covariance import Cohorts, Covariance, cohorts_in
from referee.tournament.ratings.network import Network, SparseMatrix
from referee.tournament.ratings.scores import Z95, Strays, fault_surcharges, magnification
from referee.tournament.ratings.styles import Styles

ELO = 400 / math.log(10)
PRIOR = (ELO / 1000) ** 2
"""The precision of a normal prior whose standard deviation is 1,000 Elo."""
SMALL_FIELD = 40
"""Up to so many bots, a schedule has every pair meet, however short that makes the matches."""

_WIDEST_TABLE = 24
_MOST_STRETCH = 1.25


@dataclass(frozen=True)
class Fit:
    """The fitted model. Each array has one number for each bot."""

    network: Network
    strength: Floats
    surcharge: Floats
    """In a game of points, what faults took off its strength after the fit."""
    surcharge_variance: Floats
    covariance: Covariance
    """Of the strengths before any surcharge."""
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
    network = Network.of(arrays)
    strength, chances, information = _maximise(arrays, network, points)
    own_information = information.diagonal

    outcome, bot, surprise = arrays.by_deal(arrays.points - arrays.games[:, None] * chances)
    repeats = arrays.counts[outcome]
    deals = sums(bot, repeats, arrays.size)
    # The scatter that the deals show is added last. First comes all that they would fail to show.
    wildest_part = np.zeros(arrays.size)
    if scale:
        swing = arrays.swing_by_deal(arrays.variation.points) if arrays.variation else Swing()
        strays = Strays.of(bot, surprise, swing, repeats, arrays.size)
        typical = games / deals * scale.spread / (max(arrays.sides - 1, 1) * scale.width)
        unseen = strays.unseen(typical**2)
        wildest_part = strays.wildest / (strays.squares + unseen)
        prior = PRIOR / magnification(scale, arrays.sides) ** 2 / np.maximum(deals, 1)
        added = information.scaled(unseen / np.maximum(own_information, 1e-3)).plus_diagonal(prior)
    else:
        added = _guard(information, games, deals).plus_diagonal(PRIOR)
    if arrays.size > SMALL_FIELD and not network.is_complete:
        added += Styles.of(arrays, network, strength).scatter_from_strangers()
    if arrays.variation:
        within = arrays.variation.covariance[:, network.ours, network.theirs]
        added += network.springs(network.by_link(-arrays.repeats[:, None] * within))
    own_scatter = added.diagonal + sums(bot, repeats * surprise**2, arrays.size)
    own_variance = own_scatter / (own_information + PRIOR) ** 2
    precision = information.plus_diagonal(PRIOR)
    cohorts = cohorts_in(precision)
    scatter = added.dense(*cohorts) + _scatter(cohorts, outcome, bot, surprise * np.sqrt(repeats))
    stretch_down, stretch_up = _stretches(arrays, chances, own_information, own_variance)
    surcharge, its_variance = np.zeros((2, arrays.size))
    if scale:
        surcharge, its_variance = fault_surcharges(arrays, scale)
    return Fit(
        network=network,
        strength=strength - surcharge,
        surcharge=surcharge,
        surcharge_variance=its_variance,
        covariance=Covariance.sandwich(cohorts, precision, scatter, own_variance),
        own_variance=own_variance + its_variance,
        stretch_down=stretch_down,
        stretch_up=stretch_up,
        information=own_information,
        games=games,
        points=points,
        deals=deals,
        wildest_part=wildest_part,
    )


def _maximise(
    arrays: OutcomeArrays, network: Network, points: Floats
) -> tuple[Floats, Floats, SparseMatrix]:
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
        at_stake = expected[:, network.ours] * chances[:, network.theirs]
        information = network.springs(network.by_link(at_stake))
        slope = points - arrays.by_bot(expected) - PRIOR * strength
        step = information.plus_diagonal(PRIOR).solve(slope)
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


def _scatter(cohorts: Cohorts, outcome: Ints, bot: Ints, surprise: Floats) -> Floats:
    """How whole deals strayed from what the fit expects, with a row for each cohort."""
    size = cohorts.size
    widths = np.bincount(outcome)[outcome]
    scatter = np.zeros((size, size))
    for width in np.flatnonzero(np.bincount(widths)):  # np.unique would import numpy.ma
        bots = cohorts.of_bot[bot[widths == width]].reshape(-1, width)
        values = surprise[widths == width].reshape(-1, width)
        if width <= _WIDEST_TABLE:
            scatter += pair_sums(bots, values, values, size)
        else:  # one deal was played at many tables
            dense = np.zeros((len(bots), size))
            np.add.at(dense, (np.arange(len(bots))[:, None], bots), values)
            scatter += dense.T @ dense
    return scatter


def _guard(information: SparseMatrix, games: Floats, deals: Floats) -> SparseMatrix:
    """Extra variance, for the scatter that few deals or lopsided results would fail to show.

    It is about what one deal that went wholly the other way would add, and at most what
    there would be if each deal's games always went the same way.
    """
    doubt = np.maximum(1 / np.maximum(information.diagonal, 1), np.minimum(1, 2 / deals**2))
    return information.scaled(doubt * games / deals)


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
