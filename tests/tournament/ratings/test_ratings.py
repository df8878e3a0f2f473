import random
from collections import Counter

import choix
import numpy as np
import pytest

from referee.tournament.ratings import Cell, Pin, outcome_of, rate
from referee.tournament.ratings.fit import ELO
from tests.support.simulation import coverage, simulated_deals


def rated(deals, *pins):
    return rate(Counter(map(outcome_of, deals)).items(), pins)


def duel(both=0, split=0, neither=0, names="ab"):
    """Deals in which the first bot won both games, one, or neither."""
    a, b = names
    kinds = {(0, 1): both, (0, 0): split, (1, 0): neither}
    return [[([a, b], [x]), ([b, a], [y])] for (x, y), count in kinds.items() for _ in range(count)]


def test_three_wins_in_four_are_191_elo():
    first, second = rated(duel(both=500, split=500)).standings()
    assert (first.name, first.games, first.score) == ("a", 2000, 0.75)
    assert first.elo - second.elo == pytest.approx(190.8, abs=0.2)
    assert first.elo + second.elo == pytest.approx(3000)


@pytest.mark.parametrize("seats", [2, 4])
def test_the_fit_agrees_with_an_independent_library(seats):
    strengths = np.linspace(-0.8, 0.8, 7)
    deals = simulated_deals(np.random.default_rng(1), strengths, seats, 1500)
    choices = [
        (int(names[winner]), [int(name) for name in names if name != names[winner]])
        for deal in deals
        for names, (winner,) in deal
    ]
    theirs = choix.ilsr_top1(7, choices) * ELO + 1500
    assert {each.name: each.elo for each in rated(deals).standings()} == pytest.approx(
        {str(bot): elo for bot, elo in enumerate(theirs)}, abs=0.5
    )


def test_a_second_seat_and_a_shared_win_are_allowed_for():
    deals = [[(["a", "a", "b"], winners)] for winners in ([0], [1], [2], [0, 1, 2])] * 100
    assert rated(deals).difference("a", "b").elo == 0
    even = Cell(share=0.5, games=400, mean_score=None)
    assert rated(deals).crosstable("ab").cells() == [[None, even], [even, None]]


def test_the_order_of_results_changes_nothing():
    deals = simulated_deals(np.random.default_rng(2), np.linspace(0, 0.2, 12), 3, 600)
    shuffled = [random.Random(3).sample(deal, 3) for deal in random.Random(4).sample(deals, 600)]
    assert rated(deals).standings() == rated(shuffled).standings()


@pytest.mark.parametrize(("bots", "seats", "deals"), [(8, 2, 400), (4, 4, 100)])
def test_intervals_cover_95_percent(bots, seats, deals):
    assert 0.93 <= coverage(bots, seats, deals, trials=3000 // bots) <= 0.97


def test_the_deal_is_the_unit():
    def width(deals):
        low, high = rated(deals).difference("a", "b").interval
        return high - low

    apart = [[game] for deal in duel(split=200) for game in deal]
    assert width(duel(both=10, split=180, neither=10)) < width(apart) / 2
    assert width(duel(both=100, neither=100)) > 1.35 * width(apart)


@pytest.mark.parametrize(
    "deals", [duel(both=50), duel(both=1), duel(split=3)], ids=["100-0", "2-0", "3-3"]
)
def test_few_deals_or_lopsided_results_stay_unsure(deals):
    best = rated(deals).standings()[0]
    assert best.provisional and best.interval[1] - best.interval[0] > 200 and best.elo < 2500


def test_a_clean_sweep_is_a_clear_lead_only_when_it_is_long_enough():
    assert rated(duel(both=2)).difference("a", "b").interval[0] < 0
    assert rated(duel(both=10)).difference("a", "b").interval[0] > 0


def test_bots_that_no_games_connect_are_in_no_order():
    ratings = rated(duel(90, 0, 10, "ab") + duel(60, 0, 40, "cd"))
    standings = {each.name: each for each in ratings.standings()}
    assert [each.group for each in standings.values()] == [1, 1, 2, 2]
    assert ratings.difference("a", "d") is None and standings["b"].ahead_of_next is None
    assert standings["a"].ranks == (1, 3) and all(each.provisional for each in standings.values())


def test_a_newcomer_does_not_widen_the_others_intervals():
    def width(deals):
        low, high = next(each.interval for each in rated(deals).standings() if each.name == "a")
        return high - low

    known = duel(200, 200, 100)
    assert width(known + duel(1, 1, 0, "cb")) == pytest.approx(width(known), rel=0.02)


def test_ranks_and_chances():
    deals = duel(300, 0, 100, "ab") + duel(300, 0, 100, "ac") + duel(201, 0, 199, "bc")
    first, second, third = rated(deals).standings()
    assert (first.ranks, second.ranks, third.ranks) == ((1, 1), (2, 3), (2, 3))
    assert first.ahead_of_next > 0.999 and 0.5 < second.ahead_of_next < 0.6


def test_a_pin_moves_the_scale_and_nothing_else():
    lead = rated(duel(60, 30, 10)).difference("a", "b")
    first, second = rated(duel(60, 30, 10), Pin("absent", 0), Pin("b", 1000)).standings()
    assert second.interval == (1000, 1000)
    assert first.interval == pytest.approx([1000 + end for end in lead.interval], abs=0.1)
