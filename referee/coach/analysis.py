"""A bot's games, analysed as a whole."""

from random import Random

from referee.coach.casebook import Casebook
from referee.coach.costly_moves import MoveSearch
from referee.coach.findings import Analysis, JudgedMove
from referee.coach.habits import HabitSearch, suspects_among
from referee.coach.picks import Picks
from referee.coach.playouts import Laboratory
from referee.coach.swaps import Swap, swaps_in
from referee.games.dealing import defines

MOST_GAMES = 2000
"""Of more games than this, only the latest are worth keeping for a casebook."""
PLAYOUTS_A_GAME = 800
MOST_PLAYOUTS = 160_000
FEWEST_PLAYOUTS = 1000
_EXAMPLES = 3
_COSTLY_MOVES = 5
# How the budget is shared. Few games need scouting, so that comes on top.
_FOR_SCOUTING = 0.4
_FOR_HABITS = 0.78
_FOR_EXAMPLES = 0.08
_FOR_COSTLY_MOVES = 0.14


def usual_playouts(book: Casebook) -> int:
    return min(max(PLAYOUTS_A_GAME * len(book.cases), 10 * FEWEST_PLAYOUTS), MOST_PLAYOUTS)


def judge_of(book: Casebook) -> str:
    return "greedy" if defines(book.rules, "move_values") else "random"


def analyse(
    book: Casebook, picks: Picks, laboratory: Laboratory, playouts: int, seed: str = ""
) -> Analysis:
    analysis = Analysis(
        bot=picks.bot,
        game=book.game,
        unit=book.unit,
        judge=judge_of(book) if book.can_judge else None,
        games=picks.games,
        games_judged=len(book.cases) if book.can_judge else 0,
        playouts=playouts,
        habits_tried=0,
        habits=[],
        costly_moves=[],
        lost_deals=picks.lost_deals,
        faults=picks.faults,
    )
    if not book.can_judge:
        return analysis
    rng = Random(seed)
    swaps = swaps_in(book, laboratory, int(playouts * _FOR_SCOUTING), rng)
    search = MoveSearch(book, laboratory, rng)
    analysis["costly_moves"] = _losing_moves(search, swaps, playouts)
    suspects = suspects_among(book, swaps)
    analysis["habits_tried"] = len(suspects)
    found = HabitSearch(book, laboratory, rng).clear_habits(suspects, int(playouts * _FOR_HABITS))
    for habit, suspect in found:
        rng.shuffle(suspect.swaps)
        share = int(playouts * _FOR_EXAMPLES / len(found))
        habit["examples"] = search.costliest(suspect.swaps, _EXAMPLES, share, search.game_of)
        analysis["habits"].append(habit)
    return analysis


def costly_moves(
    book: Casebook, laboratory: Laboratory, playouts: int, seed: str = ""
) -> list[JudgedMove]:
    """Those that `analyse` would give, without the rest of its work."""
    rng = Random(seed)
    swaps = swaps_in(book, laboratory, int(playouts * _FOR_SCOUTING), rng)
    return _losing_moves(MoveSearch(book, laboratory, rng), swaps, playouts)


def _losing_moves(search: MoveSearch, swaps: list[Swap], playouts: int) -> list[JudgedMove]:
    """In the games that were lost, the moves on which the chance of winning fell most."""
    book = search.book

    def is_in_a_lost_game(swap: Swap) -> bool:
        decision = book.decisions[swap.decision]
        return book.cases[decision.game].is_lost_by(decision.seat)

    def unlikeliness(swap: Swap) -> tuple[bool, int]:
        """One move decides most near the end of a game."""
        decision = book.decisions[swap.decision]
        return not swap.is_advised, len(book.cases[decision.game].record.moves) - decision.at

    likely = sorted(filter(is_in_a_lost_game, swaps), key=unlikeliness)
    share = int(playouts * _FOR_COSTLY_MOVES)
    moves = search.costliest(likely, _COSTLY_MOVES, share, search.game_of)
    return [move for move in moves if move["is_clear"]]
