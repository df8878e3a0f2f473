"""The deck, and which card beats which."""

from functools import cache

RANKS = "23456789TJQKA"
SUITS = "CDHS"
CARDS = [rank + suit for suit in SUITS for rank in RANKS]
_SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}


@cache
def strengths(trump: str) -> dict[str, int]:
    """Each card's strength under that trump suit: 0 to 12 for plain cards, and more for trumps."""
    strength = {card: RANKS.index(card[0]) + (13 if card[1] == trump else 0) for card in CARDS}
    return strength | {"2" + _SAME_COLOUR[trump]: 26, "2" + trump: 27}
