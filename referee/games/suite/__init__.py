"""Checks that every game must pass, built-in or not. Each takes a game, a size and a seed.

@pytest.mark.parametrize("check", suite.CHECKS)
def test_my_game(check):
    for seed in range(20):
        check(suite.Trial(MyGame, players=2, seed=seed))

A check raises GameFlaw if it fails. If it has nothing to check, it returns the reason.
"""

from referee.games.suite.encoded import encoding_is_sound
from referee.games.suite.imagining import imagined_games_agree
from referee.games.suite.luck import chance_stays_secret, copies_are_independent, games_repeat
from referee.games.suite.playing import (
    cards_are_conserved,
    games_end,
    illegal_moves_change_nothing,
    partners_win_together,
    scores_are_in_range,
)
from referee.games.suite.sealed import sealed_moves_stay_secret
from referee.games.suite.showing import moves_have_values, tables_can_be_drawn, views_are_json
from referee.games.suite.trial import Check, GameFlaw, SkippedCheck, Trial
from referee.games.suite.unseen import unseen_cards_stay_unseen

CHECKS: list[Check] = [
    games_end,
    views_are_json,
    games_repeat,
    cards_are_conserved,
    illegal_moves_change_nothing,
    copies_are_independent,
    scores_are_in_range,
    partners_win_together,
    unseen_cards_stay_unseen,
    sealed_moves_stay_secret,
    chance_stays_secret,
    imagined_games_agree,
    moves_have_values,
    tables_can_be_drawn,
    encoding_is_sound,
]

__all__ = [
    "CHECKS",
    "Check",
    "GameFlaw",
    "SkippedCheck",
    "Trial",
    "cards_are_conserved",
    "chance_stays_secret",
    "copies_are_independent",
    "encoding_is_sound",
    "games_end",
    "games_repeat",
    "illegal_moves_change_nothing",
    "imagined_games_agree",
    "moves_have_values",
    "partners_win_together",
    "scores_are_in_range",
    "sealed_moves_stay_secret",
    "tables_can_be_drawn",
    "unseen_cards_stay_unseen",
    "views_are_json",
]
