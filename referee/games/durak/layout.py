"""How a table of Durak is drawn."""

from referee.games import View
from referee.games.durak.cards import RANKS, strengths
from referee.games.layout import Face, Layout, Part, counter, hand, marked, pile, row


def table_layout(seat: int | None, view: View) -> Layout:
    strength = strengths(view["trump_card"][1])
    is_over = not (view["table"] or all(view["hand_sizes"]))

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
        cards = hand(shown(face_up), hidden=view["hand_sizes"][owner] - len(face_up))
        return [cards, *map(counter, roles)]

    pairs = [pile(shown(pair)) for pair in view["table"]]
    discarded = len(view["discard"])
    return Layout(
        seats=[in_front_of(owner) for owner in range(len(view["hand_sizes"]))],
        middle=[
            _stock(view["stock"], view["trump_card"]),
            row(pairs or [counter("Turn", view["turn"])]),
            pile([None] if discarded else [], f"Discarded: {discarded}"),
        ],
    )


def _stock(size: int, trump_card: str) -> Part:
    if not size:
        return pile([marked(trump_card, "gone")], "Trumps")
    face_down = [None] if size > 1 else []
    return pile([*face_down, marked(trump_card, "trump")], f"Stock: {size}")
