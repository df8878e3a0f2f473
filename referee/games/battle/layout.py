"""How a table of Battle is drawn, and what a person clicks on it."""

from functools import lru_cache

from referee.games import Event, View
from referee.games.battle.fights import numbers_in
from referee.games.layout import (
    Face,
    Gesture,
    Layout,
    Part,
    counter,
    marked,
    noted,
    pile,
    row,
    trick,
)

_COURT = {11: "J", 12: "Q", 13: "K"}


def table_layout(seat: int | None, view: View, event: Event | None) -> Layout:
    seats = []
    for owner, army in enumerate(view["seats"]):
        # The front faces the middle, and the watcher sits below that.
        lines = ("front", "base") if owner == (seat or 0) else ("base", "front")
        rows = []
        for line in lines:
            if piles := [_pile(owner, each["pile"], *each["cards"]) for each in army[line]]:
                rows.append(row(piles, line, small=line == "base"))
        seats.append(rows)
    if sum(map(bool, seats)) > 1 and seats[view["active"]]:
        left = view["attacks_left"]
        seats[view["active"]].append(counter(f"{left} attack{'' if left == 1 else 's'} left"))
    if event and "lost" in event:
        enemy = numbers_in(event["move"])[1]
        middle = [_side(event, 0, event["seat"]), counter("attacks"), _side(event, 1, enemy)]
    else:
        middle = [counter(f"{len(view['removed'])} cards lost so far")]
    return Layout([parts or [counter("out")] for parts in seats], [row(middle)])


@lru_cache(maxsize=1024)  # a replay draws each pile for every watcher at every move
def _pile(owner: int, number: int, *cards: int | None) -> Part:
    faces = [None if card is None else _card(card) for card in cards]
    return pile(faces, f"pile {number}", key=f"{owner}:{number}")


def _card(value: int, mark: str = "") -> Face | Part:
    if value in _COURT:
        return noted(_COURT[value], str(value), mark)
    return marked(value, mark) if mark else value


def _side(fight: Event, side: int, owner: int) -> Part:
    lost = list(fight["lost"][side])
    played = []
    for value in fight["cards"][side]:
        played.append((owner, _card(value, "lost" if value in lost else "")))
        if value in lost:
            lost.remove(value)
    return trick(played)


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
