"""A house variant of Durak."""

from referee.games.durak.cards import CARDS, RANKS, SUITS, strengths
from referee.games.durak.rules import Durak

__all__ = ["CARDS", "RANKS", "SUITS", "Durak", "strengths"]
