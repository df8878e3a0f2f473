"""One game, gone through move by move."""

from random import Random

from referee.coach.analysis import judge_of
from referee.coach.casebook import Casebook
from referee.coach.chances import chances_in, turning_points
from referee.coach.costly_moves import MoveSearch
from referee.coach.findings import GameReview, JudgedMove
from referee.coach.playouts import Laboratory
from referee.coach.swaps import runners_up, swaps_in

PLAYOUTS = 20_000
_COSTLY_MOVES = 5
_FOR_CHANCES = 0.4
_FOR_SCOUTING = 0.2
_FOR_COSTLY_MOVES = 0.6


def review(
    book: Casebook, laboratory: Laboratory, playouts: int = PLAYOUTS, seed: str = ""
) -> GameReview:
    """Takes a casebook of one game. If that can't be imagined, no move is marked."""
    (game,) = book.cases
    moves = []
    if book.can_judge:
        rng = Random(seed)
        swaps = swaps_in(book, laboratory, int(playouts * _FOR_SCOUTING), rng)
        swaps += runners_up(book, swaps)
        swaps.sort(key=lambda swap: (not swap.is_advised, -swap.decision))
        search = MoveSearch(book, laboratory, rng)
        share = int(playouts * _FOR_COSTLY_MOVES)
        found = search.costliest(swaps, _COSTLY_MOVES, share, lambda swap: swap.decision)
        moves = search.notable(found)
    return charted(book, game, moves, laboratory, int(playouts * _FOR_CHANCES), seed)


def charted(
    book: Casebook,
    game: int,
    marked: list[JudgedMove],
    laboratory: Laboratory,
    playouts: int,
    seed: str = "",
) -> GameReview:
    """A review of a game whose moves have been judged already."""
    chances = chances_in(
        book, game, laboratory, playouts, Random(seed), [move["move"] for move in marked]
    )
    return GameReview(
        unit=book.unit,
        judge=judge_of(book),
        chances=chances.round(3).tolist(),
        turning_points=turning_points(chances),
        costly_moves=sorted(marked, key=lambda move: move["move"]),
    )
