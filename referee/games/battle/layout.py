"""How a table of Battle is drawn, and what a person clicks on it."""

from collections.abc import Sequence
from functools import lru_cache

from referee.games import Event, View, layout
from referee.games.battle.fights import numbers_in, units_that_meet
from referee.games.battle.rules import COURT
from referee.games.layout import Face, Gesture, Layout, Part


def table_layout(seat: int | None, view: View, event: Event | None) -> Layout:
    armies = view["seats"]
    sizes = [sum(len(each["cards"]) for each in army["front"] + army["base"]) for army in armies]
    lost = len(view["removed"])
    dealt = (sum(sizes) + lost) // len(armies)
    seats = []
    for owner, army in enumerate(armies):
        # The front faces the middle, and the watcher sits below that.
        lines = ("front", "base") if owner == (seat or 0) else ("base", "front")
        parts = [layout.meter("card" if sizes[owner] == 1 else "cards", sizes[owner], dealt)]
        for line in lines:
            piles = [_pile(owner, each["pile"], *each["cards"]) for each in army[line]]
            parts.append(layout.row(piles, line, small=line == "base"))
        if not sizes[owner]:
            parts.append(layout.counter("out"))
        elif owner == view["active"] and sum(map(bool, sizes)) > 1:
            left = view["attacks_left"]
            parts.append(layout.counter(f"{left} attack{'' if left == 1 else 's'} left"))
        seats.append(parts)
    if event and "lost" in event:
        middle = drawn_fight(event["seat"], event["move"], *event["cards"])
    else:
        middle = layout.row([])
    return Layout(seats, [middle, layout.heap(lost, f"Lost: {lost}")])


@lru_cache(maxsize=1024)  # a replay draws each pile for every watcher at every move
def _pile(owner: int, number: int, *cards: int | None) -> Part:
    return layout.pile(map(drawn_card, cards), f"pile {number}", key=f"{owner}:{number}")


def drawn_card(value: int | None, mark: str = "") -> Face | Part:
    if value in COURT:
        return layout.noted(COURT[value], str(value), mark)
    return layout.marked(value, mark) if mark else value


def drawn_fight(seat: int, move: str, ours: Sequence[int], theirs: Sequence[int]) -> Part:
    pile, enemy, target, *added = numbers_in(move)
    duels = [_duel(*pair) for pair in units_that_meet(ours, theirs, added)]
    return layout.fight([seat, enemy], [f"{seat}:{pile}", f"{enemy}:{target}"], duels)


def _duel(unit: list[int], defender: int) -> Part:
    total = sum(unit)
    cards = [
        [drawn_card(value, "lost" if total <= defender else "") for value in unit],
        [drawn_card(defender, "lost" if total >= defender else "")],
    ]
    working = f"{'+'.join(map(str, unit))} = {total}" if len(unit) > 1 else str(total)
    sign = ">" if total > defender else "<" if total < defender else "="
    return layout.duel(cards, [working, str(defender)], sign)


def gesture(seat: int, move: str) -> Gesture | None:
    """None for a move that names no pile."""
    match move.split():
        case ["deploy", number]:
            return Gesture([f"{seat}:{number}"], f"Deploy pile {number}")
        case ["reinforce", number, pair]:
            return Gesture([f"{seat}:{number}", f"{seat}:{pair}"], f"Reinforce with pile {pair}")
        case ["attack", number, enemy, target, *added]:
            label = f"Attack, adding {added[0]}" if added else "Attack card for card"
            return Gesture([f"{seat}:{number}", f"{enemy}:{target}"], label)
    return None
