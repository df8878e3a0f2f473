"""Plays seeded random games, to see what a game's rules do.

Ladders and saved games store what this gives, so the method must never change.
"""

import hashlib
import json
import math
import sys
from random import Random
from typing import NamedTuple

import orjson

from referee.games import Game, Options, load_game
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


class Findings(NamedTuple):
    fingerprint: str
    spread: float
    """Of the scores, in a game of points."""
    error: Exception | None
    """What the rules raised, if they did so in every game."""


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
    spread = math.sqrt(math.fsum(sample.squares) / max(len(sample.squares), 1))
    return Findings(
        sample.digest.hexdigest()[:16],
        float(f"{spread:.3g}"),
        errors[0] if len(errors) == games else None,
    )


class _Sample:
    def __init__(self, rules: type[Game], players: int, options: Options) -> None:
        self._rules = rules
        self._players = players
        self._options = options
        self.digest = hashlib.sha256()
        self.moves = 0
        self.squares: list[float] = []
        """Of how far each side's score was from its table's mean."""

    def play(self, number: int) -> None:
        draw = Random(number).random  # the one method that Python promises to keep
        deck = sorted(self._rules.cards(self._players), key=lambda _: draw())
        game = new_game(self._rules, self._players, deck, self._options, Chance(str(number)))
        for _ in range(_LONGEST_GAME):
            if game.winners is not None:
                self._note_result(game)
                return
            legal = sorted(game.legal)
            self.digest.update(orjson.dumps([game.seat, legal]))
            is_closely_watched = self.moves < _MOVES_WITH_VIEWS
            if is_closely_watched:
                self._note_in_any_order(game.view(game.seat))
            self.moves += 1
            event = announced(game, legal[int(draw() * len(legal))])
            if is_closely_watched:
                self._note_in_any_order(event)

    def _note_in_any_order(self, told: object) -> None:
        """The order in which a view lists things is no part of the rules."""
        words = orjson.dumps(told).translate(None, b"[]{}").replace(b":", b",").split(b",")
        self.digest.update(b",".join(sorted(words)))

    def _note_result(self, game: Game) -> None:
        self.digest.update(orjson.dumps(sorted(game.winners or ())))
        if score_range_of(self._rules, self._players, self._options):
            scores = [round(float(score), 6) + 0.0 for score in game.scores]
            self.digest.update(repr(scores).encode())
            by_side = scores_by_side(teams_of(self._rules, self._players), scores)
            mean = math.fsum(by_side) / len(by_side)
            self.squares += [(score - mean) ** 2 for score in by_side]


def answer_another_process() -> None:
    """Prints the fingerprint of the game that the command line names."""
    address, players, options = json.loads(sys.argv[1])
    print("\n" + examine(load_game(address), players, options).fingerprint)
