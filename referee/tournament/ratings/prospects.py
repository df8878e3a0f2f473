"""Each bot's chance of being the best, and of deserving a prize."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from referee.tournament.ratings.arrays import Floats, Ints
from referee.tournament.ratings.elo import SETTLED_INFORMATION, Ratings, Standing

USUAL_PRIZE_PLACES = 3
SURE_ENOUGH = 0.99
SURE_ENOUGH_TO_STOP = 0.998
"""Higher, since a chance that is looked at again and again will pass any lower mark by luck."""

_DRAWS = 4000
_WIDEST_SPREAD = 2000
"""The standard deviation, in Elo, that a field's true ratings have at most, as a rule."""
_LARGE_FIELD = 500
"""In a larger one, two bots' ratings have next to nothing to do with each other."""
_OUT_OF_REACH = 4
"""In standard deviations. A bot that can't make the places even so is left out of the draws."""


@dataclass
class Prospects:
    first: dict[str, float]
    """Each bot's chance of being the strongest, in the order of the standings."""
    prize: dict[str, float]
    """Its chance that its true place is a prize place."""
    order: list[str]
    """The bots in the prize places, as the standings have them."""
    order_is_right: float
    is_settled: bool


class StopReason(StrEnum):
    """Why play stopped."""

    BALANCED = "balanced"
    """It did not aim at the prizes."""
    SETTLED = "settled"
    LIMIT = "limit"
    UNFINISHED = "unfinished"
    """It aims at the prizes, and has more to play."""


def prospects_of(ratings: Ratings, names: Iterable[str], places: int) -> Prospects | None:
    """Among those bots. None unless at least two are rated, and games connect all that are."""
    standings = ratings.standings(names)
    if len(standings) < 2 or standings[-1].group > 1:
        return None
    ranked = [each.name for each in standings]
    places = min(places, len(ranked))
    is_out = _is_hopeless(ratings, standings, places)
    podiums = np.concatenate(list(_podiums(*_estimates(ratings, ranked), places, is_out)))

    def chances(bots: Ints) -> dict[str, float]:
        shares = np.bincount(bots.ravel(), minlength=len(ranked)) / len(podiums)
        return dict(zip(ranked, shares.round(4).tolist(), strict=True))

    order_is_right = round(float((podiums == np.arange(places)).all(axis=1).mean()), 4)
    return Prospects(
        first=chances(podiums[:, 0]),
        prize=chances(podiums),
        order=ranked[:places],
        order_is_right=order_is_right,
        is_settled=order_is_right >= SURE_ENOUGH,
    )


def _is_hopeless(ratings: Ratings, standings: list[Standing], places: int) -> NDArray[np.bool_]:
    """Bots that are clearly out of the places, though their ratings are loose on the low side."""
    fit = ratings.fit
    bots = [ratings.arrays.index[each.name] for each in standings]
    is_lopsided = (fit.information[bots] < SETTLED_INFORMATION) | (fit.surcharge[bots] > 0)
    is_hopeless = is_lopsided & np.array([each.ranks[0] > places for each in standings])
    is_hopeless[: places + 1] = False  # whether the next bot is out is the very question
    return np.asarray(is_hopeless)


def inward_stretch(ratings: Ratings) -> Floats:
    """What to multiply each bot's standard deviation by, when it is compared with the rest.

    One that has hardly lost may be far stronger than its rating, but is not much weaker, and the
    reverse for one that has hardly won. Only the short side could change its place.
    """
    fit = ratings.fit
    shorter = np.minimum(fit.stretch_down, fit.stretch_up)
    return np.where(fit.information < SETTLED_INFORMATION, shorter, 1.0)


def _estimates(ratings: Ratings, names: list[str]) -> tuple[Floats, Floats]:
    elo, covariance = ratings.estimates(names)
    bots = [ratings.arrays.index[name] for name in names]
    # Measured from the well-known bots, a lopsided bot's doubt is its own and can be cut down.
    precision = 1 / ratings.fit.own_variance[bots]
    covariance = _measured_from(covariance, precision / precision.sum())
    stretch = inward_stretch(ratings)[bots]
    covariance = stretch[:, None] * covariance * stretch
    return elo, _measured_from(covariance, np.full(len(bots), 1 / len(bots)))


def _measured_from(covariance: Floats, weights: Floats) -> Floats:
    """The covariance of the ratings less their weighted mean."""
    with_mean = covariance @ weights
    return np.asarray(covariance - with_mean - with_mean[:, None] + weights @ with_mean)


def _podiums(
    elo: Floats, covariance: Floats, places: int, is_out: NDArray[np.bool_]
) -> Iterator[Ints]:
    """Draws true ratings that could have given these, and yields the first places of each draw.

    Among nearly equal bots the leader is mostly just the luckiest. So true ratings are taken to be
    normally spread, and each size of spread is drawn as often as it explains the ratings.
    """
    noise, axes = _independent_errors(covariance)
    seen = elo @ axes
    rng = np.random.default_rng(0)
    spreads = np.geomspace(1, max(_WIDEST_SPREAD, np.ptp(elo)), 34)
    for spread, draws in zip(spreads, _draws_by_spread(spreads, seen, noise), strict=True):
        if not draws:
            continue
        real_part = spread**2 / (spread**2 + noise)
        mean = np.where(is_out, -np.inf, axes @ (real_part * seen))
        root = axes * np.sqrt(real_part * noise)
        reach = _OUT_OF_REACH * np.linalg.norm(root, axis=1)
        bots = np.flatnonzero(mean + reach >= np.sort(mean - reach)[-places])
        doubt = root[bots] @ root[bots].T + 1e-6 * np.eye(len(bots))
        drawn = mean[bots] + rng.standard_normal((draws, len(bots))) @ np.linalg.cholesky(doubt).T
        yield bots[np.argsort(-drawn, axis=1)[:, :places]]


def _independent_errors(covariance: Floats) -> tuple[Floats, Floats]:
    """The variances of errors that are independent of each other, and how each moves the bots."""
    if len(covariance) > _LARGE_FIELD:
        return np.maximum(np.diag(covariance), 1e-9), np.eye(len(covariance))
    noise, axes = np.linalg.eigh(covariance)
    # The first axis moves all ratings together, which changes nothing.
    return np.maximum(noise[1:], 1e-9), axes[:, 1:]


def _draws_by_spread(spreads: Floats, seen: Floats, noise: Floats) -> list[int]:
    variance = spreads[:, None] ** 2 + noise
    evidence = -(np.log(variance) + seen**2 / variance).sum(axis=1) / 2
    # Two or three bots say little about the spread. Then a wide one is taken to be more usual.
    weights = np.exp(evidence - evidence.max()) * np.sqrt(spreads)
    return [round(_DRAWS * each) for each in (weights / weights.sum()).tolist()]


def ending_of(prospects: Prospects | None, *, is_aimed: bool, is_over: bool = True) -> StopReason:
    if not is_aimed:
        return StopReason.BALANCED
    if not is_over:
        return StopReason.UNFINISHED
    return StopReason.SETTLED if prospects and prospects.is_settled else StopReason.LIMIT


def as_percent(chance: float) -> str:
    """Never 0% or 100%, since no number of games makes anything certain."""
    if chance > 0.99:
        return ">99%"
    return "<1%" if chance < 0.01 else f"{chance:.0%}"


def prospects_in_words(
    prospects: Prospects, ending: StopReason, display_names: Mapping[str, str] | None = None
) -> str:
    """Says whether the prize places are settled, why play stopped, and how sure the leader is."""
    places = len(prospects.order)
    leader = prospects.order[0]
    subject = "first place is" if places == 1 else f"the first {places} places are"
    if ending == StopReason.SETTLED:
        verdict = f"Play stopped because {subject} settled."
    elif ending == StopReason.LIMIT:
        verdict = f"Play stopped at its limit, and {subject} not settled."
    elif prospects.is_settled:
        verdict = f"{subject.capitalize()} settled."
    else:
        yet = " yet" if ending == StopReason.UNFINISHED else ""
        verdict = f"{subject.capitalize()} not settled{yet}."
    shown = (display_names or {}).get(leader, leader)
    sentences = [
        verdict,
        f"The chance that {shown} is really the best is {_spoken(prospects.first[leader])}.",
    ]
    if places > 1:
        sentences.append(
            f"The chance that the first {places} are the right bots in the right order is"
            f" {_spoken(prospects.order_is_right)}."
        )
    return " ".join(sentences)


def _spoken(chance: float) -> str:
    if SURE_ENOUGH - 0.01 < chance < SURE_ENOUGH:  # rounded up, it would seem to be settled
        return f"just under {SURE_ENOUGH:.0%}"
    return as_percent(chance).replace(">", "over ").replace("<", "under ")
