from dataclasses import replace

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
