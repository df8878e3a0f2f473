"""The suite passes correct games of every kind, and says what is wrong with the others."""

import random
import re

import pytest

from referee.games import suite
from tests.games.suite import small_games as small
from tests.games.suite.flawed_games import FLAWED, EightsAnnouncingTheDraw
from tests.support.examples import Hearts, Spades


@pytest.mark.filterwarnings("ignore::referee.games.suite.SkippedCheck")
@pytest.mark.parametrize("game", [*small.CORRECT, Hearts, Spades])
def test_a_correct_game_passes(game):
    for players in game.table_sizes:
        for check in suite.CHECKS:
            for seed in range(2):
                check(suite.Trial(game, players, seed))


@pytest.mark.parametrize("game", [game for game in small.CORRECT if game.cards(2)])
def test_cards_are_really_swapped_in_a_correct_game(game):
    trials = [suite.Trial(game, game.table_sizes[-1], seed) for seed in range(2, 14)]
    assert [suite.unseen_cards_stay_unseen(trial) for trial in trials] == [None] * 12


@pytest.mark.parametrize(("game", "check", "message"), FLAWED)
def test_a_flaw_is_found_and_described(game, check, message):
    with pytest.raises(suite.GameFlaw, match=message):
        for seed in range(5):
            check(suite.Trial(game, game.table_sizes[0], seed))


def test_a_leak_names_the_seat_the_cards_the_seed_and_the_move():
    trial = suite.Trial(EightsAnnouncingTheDraw, 2, seed=0)
    with pytest.raises(AssertionError) as caught:
        suite.unseen_cards_stay_unseen(trial)
    pattern = (
        r"""to seat (\d).* '(..)' and '(..)', .* is \["(..)"\] in one and \["(..)"\] in the other"""
        r".*2 players, seed 0, after move (\d+) \(seat (\d): 'draw'\)"
    )
    watcher, *cards, number, mover = re.search(pattern, str(caught.value), re.DOTALL).groups()
    assert sorted(cards[:2]) == sorted(cards[2:])
    assert watcher != mover
    assert trial.moves[int(number) - 1][2]["drawn"] == [cards[2]]


@pytest.mark.parametrize(
    ("game", "check", "part"),
    [
        (small.Pig, suite.cards_are_conserved, "cards"),
        (small.Pig, suite.unseen_cards_stay_unseen, "cards"),
        (small.Eights, suite.imagined_games_agree, "imagine"),
    ],
)
def test_a_check_that_needs_a_missing_part_says_so(game, check, part):
    with pytest.warns(suite.SkippedCheck, match=f"{check.__name__} was skipped.*`{part}`"):
        assert check(suite.Trial(game, 2, seed=0)) == f"small has no `{part}`"


def test_an_exception_in_the_rules_is_passed_on_with_the_seed():
    class Raises(small.Pig):
        def roll(self):
            return 1 // 0

    with pytest.raises(ZeroDivisionError, match="2 players, seed 7"):
        suite.games_end(suite.Trial(Raises, 2, seed=7))


def test_the_random_module_is_left_as_it_was():
    before = random.getstate()
    suite.games_repeat(suite.Trial(small.Pig, 2, seed=0))
    assert random.getstate() == before
