import pytest

from referee.tournament.sequential import SequentialTest, Verdict
from tests.support.simulation import sequential_errors

TRIALS = 1000
CHANCE = 2 * (0.05 * 0.95 / TRIALS) ** 0.5
"""Two standard errors of so many trials. `make bench-statistics` has more."""


@pytest.mark.parametrize("seats", [2, 4])
def test_it_keeps_to_its_error_rates(seats):
    assert sequential_errors(seats, 0, TRIALS)[0] <= 0.05 + CHANCE
    assert sequential_errors(seats, 20, TRIALS)[0] >= 0.95 - CHANCE


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [((1, 0), Verdict.BETTER), ((0, 1), Verdict.NOT_BETTER), ((0.5, 0.5), Verdict.NOT_BETTER)],
)
def test_deals_that_all_agree_decide_it_soon_but_not_at_once(scores, verdict):
    test = SequentialTest(0, 20)
    while test.verdict == Verdict.UNDECIDED:
        test.add(*scores)
    assert test.verdict == verdict and 5 < test.deals < 100
