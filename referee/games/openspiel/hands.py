"""Takes a seat's hand out of OpenSpiel's text, so that bots get a list and people get cards."""

import re
from typing import ClassVar

from referee.games import layout
from referee.games.base import Event, View
from referee.games.openspiel.adapter import Adapter

_RANK = "(?:10|[2-9TJQKA])"
_SUIT = "[SHDCshdc♠♥♦♣]"
_CARD = re.compile(f"{_RANK}{_SUIT}|{_SUIT}{_RANK}")
_SUIT_LINE = re.compile(rf"^ *({_SUIT}):? ([0-9TJQKA ]*|none)$", re.MULTILINE)
_SUIT_LETTERS = str.maketrans("♠♥♦♣", "SHDC")


class WithHand(Adapter):
    """Its view also has the `hand`, with each card written as it is in a move."""

    hand_pattern: ClassVar[str]
    """Its one group finds the cards in a seat's text."""

    def hand_in(self, text: str) -> list[str]:
        return _CARD.findall("".join(re.findall(self.hand_pattern, text)))

    def view(self, seat: int | None) -> View:
        hands = [self.hand_in(self.text_for(each, self.texts[0])) for each in range(self.players)]
        if seat is None:
            return super().view(seat) | {"hands": hands}
        return super().view(seat) | {"hand": hands[seat], "hand_sizes": list(map(len, hands))}

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> layout.Layout:
        if seat is None:
            fans = [layout.hand(map(_face, cards)) for cards in view["hands"]]
        else:
            fans = [layout.hand([], hidden=size) for size in view["hand_sizes"]]
            fans[seat] = layout.hand(map(_face, view["hand"]))
        texts = {key: value for key, value in view.items() if isinstance(value, str)}
        return super().table_layout(seat, texts, event)._replace(seats=[[fan] for fan in fans])

    @classmethod
    def gesture(cls, seat: int, move: str) -> layout.Gesture:
        faces = [_face(word) for word in move.split() if _CARD.fullmatch(word)]
        return layout.Gesture(faces or [move], move)


class WithHandBySuit(WithHand):
    """The first four lines of its text that start with a suit are the hand."""

    card_form: ClassVar[str] = "{suit}{rank}"

    def hand_in(self, text: str) -> list[str]:
        if self.winners is not None:
            return []  # the last text lists the hands as they were dealt
        return [
            self.card_form.format(suit=suit, rank=rank)
            for suit, ranks in _SUIT_LINE.findall(text)[:4]
            for rank in re.findall(_RANK, ranks)
        ]

    @classmethod
    def table_layout(cls, seat: int | None, view: View, event: Event | None) -> layout.Layout:
        if seat is None:  # the hands are drawn as cards, so the text need not repeat them
            view = view | {"state": re.sub(rf"(?m)^ *{_SUIT} .*\n+", "", view["state"])}
        return super().table_layout(seat, view, event)


def _face(card: str) -> str:
    """From any of OpenSpiel's spellings to the viewer's, such as TH."""
    code = card.upper().replace("10", "T").translate(_SUIT_LETTERS)
    return code[::-1] if code[0] in "SHDC" else code
