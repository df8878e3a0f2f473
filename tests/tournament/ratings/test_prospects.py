from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from referee.match.scoring import Scale
from referee.tournament.ratings import Prospects, StopReason, prospects_in_words, prospects_of, rate
from tests.support.aimed import World


def duels(first, second, won, lost):
    """Deals in which one bot took both games."""
    table = (first, second)
    results = [(((table, 2, (2, 0)),), won), (((table, 2, (0, 2)),), lost)]
    return [(outcome, count) for outcome, count in results if count]


@pytest.mark.parametrize(("spread", "seats"), [(100, 2), (100, 4), (5, 2), (5, 4)])
def test_chances_come_true_as_often_as_they_say(spread, seats):
    """With a spread of 5 the leader is only the luckiest, and its lead must not be believed."""
    said = []
    happened = []
    for seed in range(120):
        world = World.normal(seed, 12, spread)
        prospects = world.final(seats, budget=1500).prospects
        leader, _, third = prospects.order
        winners = world.true_order[:3]
        said.append((prospects.first[leader], prospects.prize[third], prospects.order_is_right))
        happened.append((leader == winners[0], third in winners, prospects.order == winners))
    chances = np.array(said)
    standard_errors = np.sqrt((chances * (1 - chances)).sum(axis=0))
    assert (abs(np.sum(happened, axis=0) - chances.sum(axis=0)) < 3 * standard_errors).all()


def test_bots_that_never_lost_or_never_won_leave_no_doubt_and_cast_none():
    middle = duels("b", "c", 130, 70)
    ends = [each for name in "bc" for each in duels("a", name, 50, 0) + duels(name, "d", 50, 0)]
    prospects = prospects_of(rate(middle + ends), "abcd", 3)
    assert prospects.order == ["a", "b", "c"] and prospects.is_settled
    assert prospects.first["a"] > 0.99 and prospects.prize["d"] < 0.01


def test_one_lucky_deal_settles_nothing():
    assert 0.5 < prospects_of(rate(duels("a", "b", 1, 0)), "ab", 1).first["a"] < 0.8


def test_only_the_named_bots_compete_and_there_may_be_fewer_than_places():
    ratings = rate(duels("a", "b", 90, 10) + duels("b", "c", 50, 50))
    prospects = prospects_of(ratings, ["b", "c", "unrated"], 3)
    assert prospects.prize == {"b": 1, "c": 1}
    assert prospects.first["b"] == pytest.approx(0.5, abs=0.03)


def test_there_are_no_prospects_without_two_bots_that_games_connect():
    ratings = rate(duels("a", "b", 5, 5) + duels("c", "d", 5, 5))
    assert prospects_of(ratings, "abcd", 1) is None
    assert prospects_of(ratings, "a", 1) is None
    assert prospects_of(rate([]), "ab", 1) is None
    assert prospects_of(ratings, "ab", 1)


def test_the_same_results_in_any_order_give_the_same_figures():
    results = [each for pair in combinations("abcde", 2) for each in duels(*pair, 11, 9)]
    assert prospects_of(rate(results), "abcde", 2) == prospects_of(rate(results[::-1]), "edcba", 2)


def test_in_a_game_of_points_the_chances_follow_the_scores():
    often_a_little = ((("a", "b"), 2, (2, 0), (2, -2)),)
    seldom_a_lot = ((("a", "b"), 2, (0, 2), (-40, 40)),)
    scale = Scale(low=-100, high=100, unit="chips", mean=0, spread=10)
    ratings = rate([(often_a_little, 400), (seldom_a_lot, 100)], scale=scale)
    assert prospects_of(ratings, "ab", 1).first["b"] > 0.99


def test_the_words_say_why_play_stopped_and_never_round_up_to_certainty():
    close = Prospects({"7": 1.0, "8": 0.0}, {}, ["7", "8"], order_is_right=0.988, is_settled=False)
    assert prospects_in_words(close, StopReason.LIMIT, {"7": "ace"}) == (
        "Play stopped at its limit, and the first 2 places are not settled. The chance that ace is"
        " really the best is over 99%. The chance that the first 2 are the right bots in the right"
        " order is just under 99%."
    )
    clear = replace(close, order=["7"], order_is_right=1.0, is_settled=True)
    assert prospects_in_words(clear, StopReason.SETTLED).startswith(
        "Play stopped because first place"
    )
    assert prospects_in_words(clear, StopReason.BALANCED).startswith("First place is settled.")
