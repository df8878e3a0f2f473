"""Games of points, partners, and games that repeat."""

from collections import Counter

import pytest

from referee.match.scoring import Result, Scale
from referee.tournament.ratings import outcome_of, rate
from tests.support import scored_simulation as simulated
from tests.support.scored_simulation import GAMES


def rated(deals, scale=None):
    return rate(Counter(map(outcome_of, deals)).items(), scale=scale)


def deal(first, second):
    """What `a` wins from `b` in each of the two seats."""
    return [
        Result(("a", "b"), [int(first < 0)], (first, -first)),
        Result(("b", "a"), [int(second > 0)], (-second, second)),
    ]


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_intervals_cover_95_percent_in_a_game_of_points(game):
    for share in simulated.coverage_of_scores(game, game.sides, 100, trials=2000 // game.sides):
        assert 0.93 <= share <= 0.97


def test_intervals_cover_95_percent_for_partners():
    assert 0.93 <= simulated.coverage_of_partners(8, 400, trials=200) <= 0.97


@pytest.mark.parametrize("name", ["heavy tails", "rare disasters"])
def test_compare_keeps_its_error_rates(name):
    trials = 400
    chance = 2 * (0.05 * 0.95 / trials) ** 0.5
    edge = simulated.usual_edge(GAMES[name])
    assert simulated.share_called_better(GAMES[name], 0, trials) <= 0.05 + chance
    assert simulated.share_called_better(GAMES[name], edge, trials) >= 0.95 - chance


def test_scores_of_one_and_minus_one_are_rated_as_wins_are():
    deals = [deal(1, 1)] * 300 + [deal(1, -1)] * 500 + [deal(-1, -1)] * 100
    by_score = rated(deals, Scale(-1, 1, "points", 0, 1)).difference("a", "b")
    by_wins = rated(deals).difference("a", "b")
    assert by_score.elo == by_wins.elo
    assert by_score.interval == pytest.approx(by_wins.interval, abs=0.3)


def test_the_width_of_the_range_hardly_matters():
    deals = [deal(3, -1), deal(-4, 6), deal(2, 2), deal(-5, 1)] * 50
    narrow, wide = (
        rated(deals, Scale(-end, end, "", 0, 4)).difference("a", "b") for end in (6, 10**9)
    )
    assert (wide.elo, *wide.interval) == pytest.approx((narrow.elo, *narrow.interval), abs=0.5)


@pytest.mark.parametrize("deals", [[deal(2, 1)], [deal(1, -1), deal(-1, 0)] * 50 + [deal(90, 90)]])
def test_one_deal_settles_nothing(deals):
    best = rated(deals, Scale(-100, 100, "chips", 0, 5)).standings()[0]
    assert best.provisional and best.interval[0] < 1500 and best.mean_score.interval[0] < 0


def test_repeats_count_once_but_keep_their_proportions():
    def games(winner, course):
        return [
            Result(("a", "b"), [winner], (), course),
            Result(("b", "a"), [1 - winner], (), course),
        ]

    ratings = rated([games(0, "usual")] * 90 + [games(1, "rare")] * 10)
    best = ratings.standings()[0]
    assert (best.games, ratings.repeated_games, best.score, best.provisional) == (4, 196, 0.9, True)


def test_a_rare_fault_costs_the_lowest_score_and_leaves_the_others_order_alone():
    scale = Scale(-20_000, 20_000, "chips", 0, 4)

    def table(first, second, lead):
        return [
            Result((first, second), [0], (lead, -lead)),
            Result((second, first), [0], (-lead, lead)),
        ]

    sound = [table("good", "weak", lead) for lead in (3, -1)] * 50
    sound += [
        table(name, "flaky", lead + edge)
        for name, edge in (("good", 0), ("weak", -1))
        for lead in (2, -2)
    ] * 50
    fault = [Result(("weak", "flaky"), [0], (scale.clear_win, scale.low), "", (1,))]
    before, after = rated(sound, scale), rated([*sound, fault], scale)
    lead, lead_after = (each.difference("good", "weak") for each in (before, after))
    assert (lead_after.elo, *lead_after.interval) == pytest.approx(
        (lead.elo, *lead.interval), abs=8
    )
    good, _, flaky = after.standings()
    assert (good.name, flaky.name) == ("good", "flaky") and good.elo == pytest.approx(
        before.standings()[0].elo, abs=8
    )
    lost_in_play = [Result(("weak", "flaky"), [0], (-scale.low, scale.low))]
    gap = rated([*sound, lost_in_play], scale).difference("good", "flaky").elo
    assert after.difference("good", "flaky").elo >= gap, (
        "it pays to fault rather than lose a big pot"
    )
