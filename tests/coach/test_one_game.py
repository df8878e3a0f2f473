from random import Random

import numpy as np
import pytest

from referee.coach.casebook import casebook_of
from referee.coach.chances import chances_in, turning_points
from referee.coach.review import review
from referee.kit.greedy import greedy
from tests.support.coaching import games_against_greedy, in_process
from tests.support.flawed import always


def test_the_chances_foretell_the_winner_better_as_the_game_goes_on():
    records = games_against_greedy("battle", greedy, 16)
    book = casebook_of(dict(enumerate(records)), None)
    misses = []
    for number, record in enumerate(records):
        chances = chances_in(book, number, in_process(book), 160, Random(0))
        assert len(chances) == len(record.moves) + 1
        assert chances.sum(axis=1) == pytest.approx(1)
        assert chances[-1, record.winners].sum() == 1
        misses.append(abs(chances[[0, len(chances) * 3 // 4], 0] - chances[-1, 0]))
    at_the_deal, late = np.mean(misses, axis=0)
    assert late < at_the_deal < 0.55
    assert late < 0.3


def test_noise_is_smoothed_and_a_real_jump_is_kept():
    (record,) = games_against_greedy("durak", greedy, 1, players=3)
    book = casebook_of({1: record}, None)
    truth = np.array([[0.6, 0.2, 0.2]] * 20 + [[0.05, 0.9, 0.05]] * (len(record.moves) - 20))
    luck = np.random.default_rng(0)

    def noisy(outlooks):
        return [[luck.multinomial(f.playouts, truth[f.at]) / f.playouts] for f in outlooks]

    chances = chances_in(book, 1, noisy, 50 * len(truth), Random(0))[:-1]
    assert abs(chances - truth).mean() < 0.025
    assert [(each["move"], each["side"]) for each in turning_points(chances)] == [(20, 1)]


def test_the_moves_that_threw_a_game_away_are_marked():
    records = games_against_greedy("battle", always("end"), 2)
    book = casebook_of({7: records[0]}, "ours")
    marked = review(book, in_process(book), 3000)["costly_moves"]
    assert marked
    assert {(move["game"], move["played"]) for move in marked} == {(7, "end")}
