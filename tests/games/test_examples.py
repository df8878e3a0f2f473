"""The rules of Hearts and Spades, which authors copy from."""

from itertools import chain

import pytest

from referee.games import suite
from referee.kit import mean_score
from tests.support.examples import Hearts, Spades

BY_SUIT = Hearts.cards(4)  # seat 0 gets the clubs, then diamonds, spades and hearts


def finish(game):
    while game.legal:
        game.play(game.legal[-1])
    return game


def test_passed_cards_go_to_the_next_seat_and_the_two_of_clubs_leads():
    game = Hearts(4, BY_SUIT, {})
    for rank in "234" * 4:
        assert game.play(next(move for move in game.legal if move[-2] == rank)) is None
    assert game.view(1)["received"] == ["2C", "3C", "4C"]
    assert (game.seat, game.legal) == (1, ["play 2C"])


def test_taking_every_penalty_shoots_the_moon():
    games = (suite.Trial(Hearts, 4, seed).play_out() for seed in range(1000))
    game = next(game for game in games if 26 in game.view(0)["penalties"])
    assert sorted(game.scores) == [-26, -26, -26, 0]
    assert game.winners == [game.view(0)["penalties"].index(26)]


@pytest.mark.parametrize(
    ("bids", "scores"),
    [((0, 1, 13, 1), [230, -20]), ((2, 0, 3, 0), [58, 200]), ((13, 0, 0, 4), [-230, 60])],
)
def test_spades_scores_bids_and_nils(bids, scores):
    game = Spades(4, BY_SUIT, {})
    for bid in bids:
        game.play(f"bid {bid}")
    assert finish(game).scores == scores * 2


@pytest.mark.parametrize("rules", [Hearts, Spades])
def test_every_play_so_far_was_legal_in_an_imagined_game(rules):
    for seed in range(8):
        trial = suite.Trial(rules, 4, seed)
        for game in trial.positions():
            drawn = rules.imagine(4, {}, game.seat, game.view(game.seat), [], trial.random)
            assert sorted(chain(*drawn.hands)) == sorted(chain(*game.hands))
            for number, (seat, card) in enumerate(game.played):
                later = [each for holder, each in game.played[number:] if holder == seat]
                assert card in rules.playable(drawn.hands[seat] + later, game.played[:number])


@pytest.mark.parametrize(("rules", "least_lead"), [(Hearts, 5), (Spades, 100)])
def test_greedy_is_far_better_than_random(rules, least_lead):
    def greedy(turn):
        return max(zip(turn.values(), turn.legal, strict=True))[1]

    def at_random(turn):
        return turn.random.choice(turn.legal)

    ours = mean_score(rules, greedy, at_random, deals=30)
    assert ours > mean_score(rules, at_random, greedy, deals=30) + least_lead


@pytest.mark.parametrize("rules", [Hearts, Spades])
def test_the_rules_page_lists_every_key_of_the_view(rules):
    assert [key for key in rules(4, BY_SUIT, {}).view(0) if f"`{key}`" not in rules.__doc__] == []
