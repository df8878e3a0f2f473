from dataclasses import replace

import pytest

from benchmarks.thresholds import POINTS, points_with_disasters, shares, wins
from referee.tournament.stages import Entry, Grading
from referee.tournament.stages.grading import Score
from tests.support.stages import field, played

GRADING = Grading(entries=field(2), house=["random", "greedy"], games=20, seats=2, seed="first")


def graded(grading, most_deals=100):
    """A finalist wins both games of each even deal."""
    while pairing := next(grading.owed(), None):
        deals = range(pairing.first_deal, pairing.first_deal + min(pairing.deals, most_deals))
        points = [2 * (deal % 2 == 0) for deal in deals]
        booking = played(pairing, deals=len(deals), points_by_deal=points)
        grading = replace(grading, bookings=[*grading.bookings, booking])
    return grading


def test_matches_that_stop_short_are_continued_and_no_deal_is_played_twice():
    grading = graded(GRADING, most_deals=3)
    assert sum(each.games for each in grading.bookings) == 2 * 2 * 20
    assert grading.standings() == graded(GRADING).standings()
    assert grading.standings()[0].against == {"random": Score(10, 20), "greedy": Score(10, 20)}


def test_a_newcomer_gets_the_present_seed_and_the_others_keep_theirs():
    later = replace(graded(GRADING), entries=[*field(2), Entry("late")], seed="second", games=24)
    owed = {(each.lineup[0], each.seed, each.first_deal, each.deals) for each in later.owed()}
    assert owed == {("bot0", "first", 10, 2), ("bot1", "first", 10, 2), ("late", "second", 0, 12)}


def test_with_fewer_games_or_house_bots_everybody_is_scored_on_the_same_first_deals():
    promised = [replace(played(each), is_played=False) for each in GRADING.owed()]
    bookings = [graded(GRADING).bookings[0], *promised[1:]]
    fewer = replace(GRADING, bookings=bookings, games=6, house=["random"])
    assert not any(map(fewer.wants, promised))
    assert [each.against for each in graded(fewer).standings()] == [{"random": Score(4, 6)}] * 2


def games_of(grading):
    return {pair: found.games for pair, found in grading.measures().items()}


def test_only_a_pair_that_is_close_to_a_threshold_plays_on():
    thresholds = {
        ("bot0", "greedy"): [0.1, 0.5],
        ("bot1", "greedy"): [0.05],
        ("earlier", "random"): [0.7],
    }
    grading = graded(replace(GRADING, thresholds=thresholds, most_games=500), most_deals=7)
    assert grading.is_complete
    assert list(games_of(grading).values()) == [500, 40, 80]
    assert [each.straddles(0.5) for each in grading.measures().values()] == [True] * 3
    assert not grading.measures()["earlier", "random"].straddles(0.7)
    assert [each.against["random"] for each in grading.standings()] == [Score(10, 20)] * 2
    assert replace(grading, thresholds={}).standings() == graded(GRADING).standings()


def test_a_newcomer_at_a_threshold_moves_nobody_else():
    before = graded(replace(GRADING, thresholds={("bot0", "greedy"): [0.7]}, most_games=500))
    thresholds = {**before.thresholds, ("late", "greedy"): [0.5]}
    after = graded(replace(before, entries=[*field(2), Entry("late")], thresholds=thresholds))
    assert after.standings()[:2] == before.standings()
    assert games_of(after) == games_of(before) | {("late", "greedy"): 500}


@pytest.mark.parametrize(
    ("game", "threshold", "scale"),
    [(wins(0.599), 0.6, None), (points_with_disasters(-0.1), 0, POINTS)],
)
def test_a_bot_just_below_a_threshold_seldom_passes_without_a_flag(game, threshold, scale):
    found = shares(game, False, threshold, scale, trials=150)
    assert found["wrong, not flagged"] < 0.05 and found["wrong in a plain 200 games"] > 0.35
