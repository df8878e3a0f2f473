"""Plays seeded random games, to see what a game's rules do.

Ladders and saved games store what this gives, so the method must never change.
"""

import hashlib
import math
from collections.abc import Mapping
from random import Random
from statistics import fmean
from typing import NamedTuple

import orjson

from referee.games import Game, Options
from referee.games.base import announced
from referee.games.chance import Chance
from referee.games.dealing import new_game, score_range_of, teams_of
from referee.games.points import scores_by_side
from referee.games.registry import is_plug_in

_MOVES_OF_A_PLUG_IN = 20_000
_MOVES_OF_OUR_GAMES = 1000
"""Fewer, since every command waits for them, and these rules change only with a release."""
_MOVES_WITH_VIEWS = 1000
_MOST_GAMES = 500
_LONGEST_GAME = 5000
_FORCE_OF_HABIT = 0.85


class Findings(NamedTuple):
    fingerprint: str
    mean: float
    spread: float
    """Of the scores in random play, in a game of points."""
    flaw: str | None
    """What is wrong with the scores, if all the games show it."""
    error: Exception | None
    """What the rules raised, if they did so in every game or in `move_values`."""


def examine(rules: type[Game], players: int, options: Options) -> Findings:
    sample = _Sample(rules, players, options)
    enough_moves = _MOVES_OF_A_PLUG_IN if is_plug_in(rules) else _MOVES_OF_OUR_GAMES
    errors = []
    games = 0
    while games < _MOST_GAMES and sample.moves < enough_moves:
        try:
            sample.play(games)
        except Exception as error:  # a rare one is reported if a real game meets it
            sample.digest.update(type(error).__name__.encode())
            errors.append(error)
        games += 1
    scores = [score for table in sample.scores for score in table] or [0.0]
    squares = [(score - fmean(table)) ** 2 for table in sample.scores for score in table] or [0.0]
    spread = float(f"{math.sqrt(fmean(squares)):.3g}")
    flaw = None
    if not spread and len(set(scores)) > 1:
        flaw = "all sides always have the same score, so nobody can do better than anybody else"
    elif sample.best_has_won == {False}:
        flaw = "its winners always have the lowest score. Higher is better, so negate a penalty"
    return Findings(
        sample.digest.hexdigest()[:16],
        round(fmean(scores), 6),
        spread,
        flaw,
        errors[0] if len(errors) == games else sample.error_in_greedy,
    )


class _Sample:
    def __init__(self, rules: type[Game], players: int, options: Options) -> None:
        self._rules = rules
        self._players = players
        self._options = options
        self.digest = hashlib.sha256()
        self.moves = 0
        self.error_in_greedy: Exception | None = None
        self.scores: list[list[float]] = []
        """Each side's, in each game of wholly random moves."""
        self.best_has_won: set[bool] = set()

    def play(self, number: int) -> None:
        draw = Random(number).random  # the one method that Python promises to keep
        deck = sorted(self._rules.cards(self._players), key=lambda _: draw())
        game = new_game(self._rules, self._players, deck, self._options, Chance(str(number)))
        # In every other game all seats have a habit, such as raising, which reaches other rules.
        habit = draw() if number % 2 else None
        for _ in range(_LONGEST_GAME):
            if game.winners is not None:
                self._note_result(game, is_random=habit is None)
                return
            legal = sorted(game.legal)
            self.digest.update(orjson.dumps([game.seat, legal]))
            is_closely_watched = self.moves < _MOVES_WITH_VIEWS
            if is_closely_watched:
                self._note_in_any_order(game.view(game.seat))
                self._try_out(game)
            self.moves += 1
            choice = habit if habit is not None and draw() < _FORCE_OF_HABIT else draw()
            event = announced(game, legal[int(choice * len(legal))])
            if is_closely_watched:
                self._note_in_any_order(event)

    def _try_out(self, game: Game) -> None:
        """Mistakes that would otherwise show as a bot's fault, or spoil the saved games."""
        if not all(isinstance(move, str) for move in game.legal):
            raise TypeError(f"Each move must be a string, and `legal` is {game.legal}.")
        if is_plug_in(self._rules) and not self.error_in_greedy:
            try:
                self._rules.move_values(game.seat, game.view(game.seat), list(game.legal))
            except Exception as error:
                self.error_in_greedy = error

    def _note_in_any_order(self, told: object) -> None:
        """The order in which a view lists things is no part of the rules."""
        words = orjson.dumps(told).translate(None, b"[]{}").replace(b":", b",").split(b",")
        self.digest.update(b",".join(sorted(words)))

    def _note_result(self, game: Game, *, is_random: bool) -> None:
        winners = sorted(game.winners or ())
        self.digest.update(orjson.dumps(winners))
        given = getattr(game, "scores", None)
        # Scores of the wrong shape are explained when a real game ends.
        is_list = given is not None and not isinstance(given, Mapping)
        if is_list and score_range_of(self._rules, self._players, self._options):
            scores = [round(float(score), 6) + 0.0 for score in game.scores]
            self.digest.update(repr(scores).encode())
            if winners and min(scores) < max(scores):
                self.best_has_won.add(any(scores[seat] > min(scores) for seat in winners))
            if is_random:
                self.scores.append(scores_by_side(teams_of(self._rules, self._players), scores))
