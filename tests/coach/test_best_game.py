from dataclasses import replace

from referee.coach.best_game import SHORT_LIST, TieGame, drama, short_list
from referee.match.editions import Edition
from referee.match.records import SavedGame
from referee.match.scoring import Scale


def game(length=20, *, has_won_deal=True, **fields):
    record = SavedGame("made-up", {}, "", ["a", "b"], [0, 0], [], ["move"] * length, [0])
    return TieGame(replace(record, **fields), [0], has_won_deal)


def test_only_the_winners_clean_wins_are_listed_and_each_only_once():
    fault = {"seat": 1, "kind": "crash", "at": 3}
    unfit = [game(winners=[1]), game(winners=[0, 1]), game(winners=[]), game(faults=[fault])]
    assert short_list(unfit) == []
    assert short_list([*unfit, game(), game()]) == [4]


def test_long_games_come_first_but_not_freaks_or_wins_that_came_with_the_cards():
    games = [game(length) for length in (*range(10, 30), 900)] + [
        game(27, has_won_deal=False, deck=[1])
    ]
    lengths = [len(games[place].record.moves) for place in short_list(games)]
    assert len(lengths) == SHORT_LIST and sorted(lengths) == [25, 26, 27, 28, 29]
    assert len(games) - 1 not in short_list(games)


def test_in_a_game_of_points_a_narrow_win_comes_first():
    edition = Edition(scale=Scale(-50, 50, "chips", 0, 10))
    games = [game(scores=[won, -won], deck=[won], edition=edition) for won in (30, 1, 9)]
    assert short_list(games) == [1, 2, 0]


def test_a_close_comeback_beats_a_close_game_which_beats_an_unknown_one_and_a_rout():
    comeback = [0.5, 0.3, 0.1, 0.4, 0.5, 0.45, 0.6, 1]
    close = [0.5, 0.5, 0.55, 0.5, 0.5, 0.55, 0.5, 1]
    rout = [0.5, 0.7, 0.8, 0.9, 0.9, 1, 1, 1]
    assert drama(comeback) > drama(close) > drama(None) > drama(rout)
