"""How a table of Durak is drawn."""

from referee.games import View
from referee.games.durak.cards import RANKS, strengths
from referee.games.layout import Face, Layout, Part, Preview, counter, hand, heap, marked, pile, row


def table_layout(seat: int | None, view: View) -> Layout:
    strength = strengths(view["trump_card"][1])
    is_over = not (view["table"] or all(view["hand_sizes"]))
    sizes = view["hand_sizes"]

    def shown(cards: list[str]) -> list[Face | Part]:
        return [
            marked(card, "trump") if strength.get(card, 0) >= len(RANKS) else card
            for card in cards
            if card
        ]

    def in_front_of(owner: int) -> list[Part]:
        if seat is None:
            face_up = view["hands"][owner]
        else:
            face_up = view["hand"] if owner == seat else view["known"][owner]
        roles = [role for role in ("attacker", "defender") if view[role] == owner and not is_over]
        cards = hand(shown(face_up), hidden=sizes[owner] - len(face_up))
        size = sizes[owner]
        standing = ["fewest cards"] if size == min(sizes) and sizes.count(size) == 1 else []
        badges = [f"{size} card{'' if size == 1 else 's'}", *roles, *standing]
        return [cards, *map(counter, badges)]

    pairs = [pile(shown(pair)) for pair in view["table"]]
    discarded = len(view["discard"])
    return Layout(
        seats=[in_front_of(owner) for owner in range(len(sizes))],
        middle=[
            _stock(view["stock"], view["trump_card"]),
            row(pairs or [counter("Turn", view["turn"])]),
            heap(discarded, f"Discarded: {discarded}", top=shown(view["discard"][-2:])),
        ],
    )


def _stock(size: int, trump_card: str) -> Part:
    if not size:
        return heap(0, "Trumps", under=[marked(trump_card, "gone")])
    return heap(size, f"Stock: {size}", under=[marked(trump_card, "trump")])


def preview(view: View, move: str) -> Preview:
    verb, _, card = move.partition(" ")
    unbeaten = next((attack for attack, cover in view["table"] if not cover), "")
    on_table = sum(bool(each) for pair in view["table"] for each in pair)
    taken = "the card" if on_table == 1 else f"all {on_table} cards"
    words = {
        "attack": f"Attack with {card}. The next seat must beat it, pass it on or pick it up.",
        "beat": f"Beat {unbeaten} with {card}. The others may then add cards of a rank that is on"
        " the table.",
        "pass": f"Pass the attack on with {card}. The next seat must then defend against it all.",
        "add": f"Add {card} to the attack. The defender must beat it too, or pick everything up.",
        "take": f"Pick up {taken} on the table, which ends the turn.",
        "hold": "Add nothing. If nobody else does, the cards on the table are discarded.",
    }
    return Preview(words.get(verb, move))
