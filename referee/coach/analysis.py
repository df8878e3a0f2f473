"""A bot's games, analysed as a whole."""

from collections import defaultdict
from random import Random

from referee.coach.casebook import Casebook
from referee.coach.costly_moves import MoveSearch
from referee.coach.findings import Analysis, JudgedMove
from referee.coach.habits import HabitSearch, suspects_among
from referee.coach.picks import Picks
from referee.coach.playouts import Laboratory
from referee.coach.swaps import Swap, first_word, swaps_in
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
    suspects = suspects_among(book, swaps)
    analysis["habits_tried"] = len(suspects)
    found = HabitSearch(book, laboratory, rng).clear_habits(suspects, int(playouts * _FOR_HABITS))
    for habit, suspect in found:
        rng.shuffle(suspect.swaps)
        share = int(playouts * _FOR_EXAMPLES / len(found))
        habit["examples"] = search.costliest(suspect.swaps, _EXAMPLES, share, search.game_of)
        analysis["habits"].append(habit)
    examples = [move for habit in analysis["habits"] for move in habit["examples"]]
    share = int(playouts * _FOR_COSTLY_MOVES)
    analysis["costly_moves"] = _losing_moves(search, swaps, examples, share)
    return analysis


def _losing_moves(
    search: MoveSearch, swaps: list[Swap], examples: list[JudgedMove], playouts: int
) -> list[JudgedMove]:
    """In the games that were lost, the moves on which the chance of winning fell most."""
    book = search.book
    known = {(move["game"], move["move"] - 1) for move in examples}
    by_kind = defaultdict(list)
    for swap in swaps:
        decision = book.decisions[swap.decision]
        is_known = (decision.game, decision.at) in known
        if book.cases[decision.game].is_lost_by(decision.seat) and not is_known:
            by_kind[swap.is_advised, first_word(swap.played)].append(swap)

    def distance(swap: Swap) -> float:
        """One move tends to decide most near the end of a game, but an early one may too."""
        decision = book.decisions[swap.decision]
        return (len(book.cases[decision.game].record.moves) - decision.at) * search.rng.random()

    # The kinds take turns, since a rare one, such as a bid, may be what matters.
    turn = {
        swap: place
        for group in by_kind.values()
        for place, swap in enumerate(sorted(group, key=distance))
    }
    likely = sorted(turn, key=lambda swap: (not swap.is_advised, turn[swap]))
    found = search.costliest(likely, _COSTLY_MOVES, playouts, search.game_of)
    found += [move for move in examples if book.cases[move["game"]].is_lost_by(move["seat"])]
    worst_of_game: dict[int, JudgedMove] = {}
    for move in search.notable(found):
        worst_of_game.setdefault(move["game"], move)
    return list(worst_of_game.values())[:_COSTLY_MOVES]
