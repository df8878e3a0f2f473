"""The coach's only costly work, in small pieces that give the same result in any process."""

from collections.abc import Callable, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

import orjson

from referee.coach.casebook import Case, Casebook
from referee.games import Game
from referee.games.chance import Chance
from referee.games.dealing import MOST_MOVES, imagined_game
from referee.games.points import points_for_winning, scores_by_side, side_of
from referee.match.broken_rules import blamed_on, broken
from referee.match.replay import Replay

Results = list[list[float]]
"""A row for each imagined game."""
WAVERING = 0.25
"""How often the house bot picks among its few best moves, where one position is in question.

Otherwise cards that are all known would give one game, whose result might be an accident.
"""
_WAVERS_AMONG = 3


class Tryout(NamedTuple):
    """Tries some moves on the same imagined cards. A row has what each move was worth."""

    decision: int
    moves: Sequence[str]
    rounds: int
    seed: int
    wavering: float = 0

    @property
    def playouts(self) -> int:
        return self.rounds * len(self.moves)

    def run(self, book: Casebook) -> Results:
        decision = book.decisions[self.decision]
        case = book.cases[decision.game]
        events = case.events[: decision.events_heard]
        rng = Random(self.seed)
        rows = []
        with blamed_on(book.game):
            for _ in range(self.rounds):
                luck = rng.getrandbits(64)
                world = imagined_game(
                    book.rules,
                    len(case.record.seats),
                    case.options,
                    decision.seat,
                    orjson.loads(decision.view),
                    events,
                    rng,
                    chance_key=str(luck),
                )
                endings = [_after(world, move, Random(luck), self.wavering) for move in self.moves]
                rows.append([_worth(ending, case, decision.seat) for ending in endings])
        return rows


class Outlook(NamedTuple):
    """Plays on from a real position. Its one row has each side's share of the wins."""

    game: int
    at: int
    playouts: int
    seed: int

    def run(self, book: Casebook) -> Results:
        case = book.cases[self.game]
        replay = Replay(case.record)
        list(islice(replay.steps(), self.at))
        rng = Random(self.seed)
        shares = []
        with blamed_on(book.game):
            for _ in range(self.playouts):
                game = replay.game.copy()
                game.chance = Chance(str(rng.getrandbits(64)))
                _play_out(game, rng, WAVERING)
                shares.append(points_for_winning(case.teams, game.winners or ()))
        return [[sum(side) / self.playouts for side in zip(*shares, strict=True)]]


Experiment = Tryout | Outlook
Laboratory = Callable[[Sequence[Experiment]], list[Results]]
"""Runs experiments on one casebook, and gives their results in order."""


def _after(world: Game, move: str, rng: Random, wavering: float) -> Game:
    game = world.copy()
    if move not in game.legal:
        raise broken(game.name, f"imagined a game in which the legal move {move!r} is illegal")
    game.apply(move)
    _play_out(game, rng, wavering)
    return game


def _play_out(game: Game, rng: Random, wavering: float) -> None:
    """The house bot plays every seat: the move that looks best, or any if all look alike."""
    for _ in range(MOST_MOVES):
        if game.winners is not None:
            return
        legal = game.legal
        if len(legal) == 1:
            game.apply(legal[0])
            continue
        looks = list(game.move_values(game.seat, game.view(game.seat), legal))
        best = max(looks)
        if best == min(looks):
            game.apply(rng.choice(legal))
        elif wavering and rng.random() < wavering:
            places = sorted(range(len(legal)), key=looks.__getitem__, reverse=True)
            game.apply(legal[rng.choice(places[:_WAVERS_AMONG])])
        else:
            game.apply(legal[looks.index(best)])
    raise broken(game.name, f"had not ended an imagined game after {MOST_MOVES:,} moves")


def _worth(ending: Game, case: Case, seat: int) -> float:
    """The seat's share of the win, or in a game of points its lead over the table's mean score."""
    side = side_of(case.teams, seat)
    if not case.record.edition.scale:
        return points_for_winning(case.teams, ending.winners or ())[side]
    scores = scores_by_side(case.teams, ending.scores)
    return float(scores[side] - sum(scores) / len(scores))
