"""What keeps a large fit quick must not change what it says."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from referee.match.scoring import Result, Scale
from referee.tournament.ratings import network, outcome_of, pooled, prospects, prospects_of, rate
from tests.support.long_ladder import LongLadder
from tests.support.simulation import simulated_deals


def figures(ratings):
    standings = sorted(ratings.standings(), key=lambda each: int(each.name))
    return np.array([(each.elo, *each.interval) for each in standings]).T


def with_scores(rng, sides, winners):
    scores = [rng.standard_t(3) + 2 * (side in winners) for side in range(len(sides))]
    return Result(tuple(sides), tuple(winners), tuple(scores), "", (0,) * (rng.random() < 0.02))


@pytest.mark.parametrize("scale", [None, Scale(-100, 100, "chips", 0, 2)])
@pytest.mark.parametrize("seats", [2, 4])
def test_pooled_deals_give_the_same_ratings_and_crosstable(seats, scale):
    rng = np.random.default_rng(seats)
    deals = simulated_deals(rng, rng.normal(0, 0.5, 5), seats, 600)
    deals += [[(["0", "1"] * (seats // 2), [side])] for side in (0, 1, 1)]  # two seats for a bot
    if scale:
        deals = [[with_scores(rng, *game) for game in deal] for deal in deals]
    first, second, latest = (list(Counter(map(outcome_of, deals[n::3])).items()) for n in range(3))
    whole = rate(first + second + latest, scale=scale)
    pools = [pooled(first, scale), pooled([], scale), pooled(second, scale)]
    assert len(pools[0].bots) < len(first)
    in_pools = rate(latest, scale=scale, pools=pools)
    assert figures(in_pools) == pytest.approx(figures(whole), abs=0.11)
    assert in_pools.games == whole.games
    layers = (each.crosstable("01234").layers for each in (in_pools, whole))
    assert next(layers) == pytest.approx(next(layers), rel=1e-3)


@pytest.mark.parametrize("seats", [2, 4])
def test_cohorts_give_the_exact_ratings_and_nearly_the_exact_intervals(seats, monkeypatch):
    ladder = LongLadder(bots=60, versions=400, seats=seats, games=400 * 600)
    pools = ladder.pools()
    exact_elo, exact_low, exact_high = figures(ladder.rated(pools))[:, 1:]
    monkeypatch.setattr(network, "MOST_FOR_A_MATRIX", 40)
    ratings = ladder.rated(pools)
    assert ratings.fit.covariance.shared.shape == (40, 40)
    elo, low, high = figures(ratings)[:, 1:]
    assert elo == pytest.approx(exact_elo, abs=0.11)
    widths = (high - low) / (exact_high - exact_low)
    assert np.median(widths) == pytest.approx(1, abs=0.02)
    assert widths == pytest.approx(1, abs=0.15)


def test_more_unconnected_groups_than_cohorts_are_all_rated_as_provisional(monkeypatch):
    monkeypatch.setattr(network, "MOST_FOR_A_MATRIX", 4)
    duels = [((((f"{pair}a", f"{pair}b"), 2, (1.5, 0.5)),), 50) for pair in range(9)]
    standings = rate(duels).standings()
    assert [each.group for each in standings] == sorted([*range(1, 10)] * 2)
    assert all(each.provisional and each.interval[1] - each.elo > 500 for each in standings)


def test_intervals_allow_for_the_styles_of_bots_that_were_not_met():
    ladder = LongLadder(bots=100, versions=600, seats=2, games=600 * 600, style_elo=60)
    _, low, high = figures(replace(ladder.rated(ladder.pools()), pin=None))
    truth = 1500 + ladder.elo - ladder.elo.mean()
    assert 0.92 < np.mean((low <= truth) & (truth <= high)) < 0.98


def test_a_large_fields_chances_are_those_of_the_full_method(monkeypatch):
    ladder = LongLadder(bots=200, versions=200, seats=2, games=200 * 480)
    ratings = ladder.rated(ladder.pools())
    full = prospects_of(ratings, ratings.arrays.names, 3)
    monkeypatch.setattr(prospects, "_LARGE_FIELD", 100)
    assert prospects_of(ratings, ratings.arrays.names, 3).prize == pytest.approx(
        full.prize, abs=0.03
    )
    assert sum(0.05 < chance < 0.95 for chance in full.prize.values()) > 1
