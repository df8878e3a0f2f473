"""How good each move looks, without looking ahead."""

from functools import cache, lru_cache

from referee.games import View
from referee.games.battle.fights import fight, numbers_in

# A few piles that stand for all that the face-down cards could be, by how many those are.
_LIKELY: dict[int, list[tuple[int, ...]]] = {
    0: [()],
    1: [(3,), (6,), (9,), (12,)],
    2: [(13, 7), (11, 9), (9, 3), (6, 3)],
    3: [(13, 11, 6), (12, 8, 3), (10, 8, 5), (8, 4, 2)],
}
_BEARABLE_LOSS = -5
"""Ending the turn only invites the enemy to pick the fights, so a slightly bad one is better."""


@lru_cache(maxsize=100_000)
def _gain(ours: tuple[int, ...], theirs: tuple[int | None, ...], added: tuple[int, ...]) -> float:
    seen = tuple(filter(None, theirs))
    guesses = _LIKELY[len(theirs) - len(seen)]
    total = 0.0
    for guess in guesses:
        we_lose, they_lose = fight(
            ours, sorted(seen + guess, reverse=True) if seen else guess, added
        )
        total += sum(they_lose) - sum(we_lose)
    return total / len(guesses)


@cache
def _attack(move: str) -> tuple[int, tuple[int, int], tuple[int, ...]]:
    pile, seat, target, *added = numbers_in(move)
    return pile, (seat, target), tuple(added)


def move_values(seat: int, view: View, legal: list[str]) -> list[float]:
    """Lead with the largest piles, and take the fight that destroys most for the least."""
    army = view["seats"][seat]
    if legal[0][0] == "d":
        return [30 * len(pile["cards"]) + sum(pile["cards"]) for pile in army["base"]]
    fronts = {
        (owner, pile["pile"]): tuple(pile["cards"])
        for owner, each in enumerate(view["seats"])
        for pile in each["front"]
    }
    values = []
    for move in legal:
        if move[0] == "a":
            pile, target, added = _attack(move)
            values.append(_gain(fronts[seat, pile], fronts[target], added))
        elif move[0] == "r":  # free, and a lone card is easy prey
            pair = next(pile for pile in army["base"] if pile["pile"] == numbers_in(move)[1])
            values.append(100 + sum(pair["cards"]))
        else:
            values.append(_BEARABLE_LOSS)
    return values
