"""Checks that what the others are told is the same whichever sealed move a seat makes."""

from collections import deque
from typing import NamedTuple

from referee.games import Event, Game
from referee.games.suite.differences import difference, frozen
from referee.games.suite.trial import Trial, check

_VARIANTS_OF_A_MOVE = 3
_MOST_VARIANTS = 36


class _Variant(NamedTuple):
    """The game as it goes if one sealed move is another."""

    game: Game
    number: int
    seat: int
    real_move: str
    other_move: str


@check()
def sealed_moves_stay_secret(trial: Trial) -> str | None:
    trial.play_out()
    game = trial.deal()
    variants: deque[_Variant] = deque(maxlen=_MOST_VARIANTS)
    have_moved: set[int] = set()
    has_varied = False
    for number, (seat, move, _) in enumerate(trial.moves, 1):
        if not game.move_is_sealed:
            game.apply(move)
            variants.clear()
            have_moved.clear()
            continue
        others = [other for other in game.legal if other != move]
        for other in trial.random.sample(others, min(len(others), _VARIANTS_OF_A_MOVE)):
            variants.append(_Variant(game.copy(), number, seat, move, other))
            has_varied = True
        event = game.apply(move)
        have_moved.add(seat)
        leak = _follow(trial, variants, game, number, event)
        # A game may also mark the last mover, whose move then lifts the seal.
        is_everyones_in = len(have_moved) > 1 and game.seat in have_moved
        if leak and not is_everyones_in:
            raise trial.flaw(leak, number)
        if leak:
            variants.clear()
            have_moved.clear()
    return None if has_varied else "no move was sealed"


def _follow(
    trial: Trial, variants: deque[_Variant], game: Game, number: int, event: Event | None
) -> str | None:
    """Makes the latest move in each variant too, and describes the first that others can tell."""
    move = trial.moves[number - 1][1]
    for variant in list(variants):
        twin = variant.game
        # A seat that moves again may by now have used up this move, and be left the real one.
        wanted = [variant.other_move] if variant.number == number else [move, variant.real_move]
        possible = [each for each in wanted if each in twin.legal]
        twins_event = twin.apply(possible[0]) if possible else None
        is_over = game.winners is not None or twin.winners is not None
        takes_more_moves = (game.seat == variant.seat) != (twin.seat == variant.seat)
        if not possible or is_over or takes_more_moves:
            variants.remove(variant)
            continue
        real = _told_to_others(trial, game, event, variant.seat)
        varied = _told_to_others(trial, twin, twins_event, variant.seat)
        if real != varied:
            return (
                f"A sealed move leaks. Two games differ only in move {variant.number}, where seat"
                f" {variant.seat} sealed {variant.real_move!r} or {variant.other_move!r}. Before"
                f" the others have moved, {difference(real, varied)}. For a sealed move, `apply`"
                " should return None, and the views must not show it."
            )
    return None


def _told_to_others(trial: Trial, game: Game, event: Event | None, owner: int) -> str:
    told: dict[str, object] = {"apply(move)": event, "seat": game.seat}
    if game.seat != owner:
        told[f"seat {game.seat}'s legal"] = game.legal
    for seat in range(trial.players):
        if seat != owner:
            told[f"seat {seat}'s view"] = game.view(seat)
    return frozen(told)
