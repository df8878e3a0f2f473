"""What a seat might have played instead."""

from collections.abc import Iterable
from random import Random
from statistics import fmean
from typing import NamedTuple

from referee.coach.casebook import Casebook, Decision
from referee.coach.playouts import Laboratory, Tryout

ANY_MOVE = "*"
"""The one kind of move in a game whose moves don't start with a verb."""
_MOST_KINDS = 16
_SCOUTED_MOVES = 6
_FEWEST_SCOUTING_ROUNDS = 3
_MOST_SCOUTING_ROUNDS = 50


class Swap(NamedTuple):
    """Another move in place of the one that was played."""

    decision: int
    played: str
    better: str
    is_advised: bool
    """Whether it is the house bot's first choice, and looks better than what was played."""

    def tryout(self, rounds: int, rng: Random, wavering: float = 0) -> Tryout:
        moves = (self.played, self.better)
        return Tryout(self.decision, moves, rounds, rng.getrandbits(64), wavering)


def first_word(move: str) -> str:
    return move.partition(" ")[0]


def has_kinds(book: Casebook) -> bool:
    words = {first_word(move) for decision in book.decisions for move in decision.looks}
    return len(words) <= _MOST_KINDS


def swaps_in(book: Casebook, laboratory: Laboratory, playouts: int, rng: Random) -> list[Swap]:
    """For each decision, the best-looking move, and the best-looking of each other kind.

    They are chosen without the playouts that will judge them, so luck can't flatter them.
    """
    scouted = _scouted(book, laboratory, playouts, rng)
    by_kind = has_kinds(book)
    swaps = []
    for index, decision in enumerate(book.decisions):
        played = decision.played
        looks = scouted.get(index, decision.looks)
        ranked = sorted(looks, key=looks.__getitem__, reverse=True)
        kinds = {first_word(played)}
        if looks[ranked[0]] > looks[played]:
            swaps.append(Swap(index, played, ranked[0], is_advised=True))
            kinds.add(first_word(ranked[0]))
        for move in ranked if by_kind else ():
            if first_word(move) not in kinds:
                kinds.add(first_word(move))
                swaps.append(Swap(index, played, move, is_advised=False))
    return swaps


def runners_up(book: Casebook, swaps: Iterable[Swap]) -> list[Swap]:
    """For each decision, the best-looking move that none of these swaps has."""
    taken = {(swap.decision, swap.better) for swap in swaps}
    found = []
    for index, decision in enumerate(book.decisions):
        left = [m for m in decision.looks if m != decision.played and (index, m) not in taken]
        if left:
            move = max(left, key=decision.looks.__getitem__)
            found.append(Swap(index, decision.played, move, is_advised=False))
    return found


def _scouted(
    book: Casebook, laboratory: Laboratory, playouts: int, rng: Random
) -> dict[int, dict[str, float]]:
    """Where all moves look alike to the house bot, a few playouts give it an opinion."""
    blank = [i for i, each in enumerate(book.decisions) if len(set(each.looks.values())) == 1]
    if not blank:
        return {}
    playouts = playouts * len(blank) // len(book.decisions)
    rng.shuffle(blank)
    candidates = {index: _candidates(book.decisions[index], rng) for index in blank}
    rounds = playouts // sum(map(len, candidates.values()))
    rounds = min(max(rounds, _FEWEST_SCOUTING_ROUNDS), _MOST_SCOUTING_ROUNDS)
    tryouts = []
    for index, moves in candidates.items():
        playouts -= rounds * len(moves)
        if playouts >= 0:
            tryouts.append(Tryout(index, moves, rounds, rng.getrandbits(64)))
    return {
        each.decision: dict(zip(each.moves, map(fmean, zip(*rows, strict=True)), strict=True))
        for each, rows in zip(tryouts, laboratory(tryouts), strict=True)
    }


def _candidates(decision: Decision, rng: Random) -> list[str]:
    others = [move for move in decision.looks if move != decision.played]
    return [decision.played, *rng.sample(others, min(len(others), _SCOUTED_MOVES - 1))]
