"""Everything that comes from a match's seed. What a seed gives must never change."""

import hashlib
import json
import math
import secrets
import struct
from functools import cache, cached_property

from referee.games import Card, Game


def new_seed() -> str:
    return secrets.token_hex(16)


class Deal:
    """A deck and the seats' seeds. Each has its own one-way hash, so none gives another away."""

    def __init__(self, game: type[Game], players: int, seed: str, number: int) -> None:
        self.number = number
        self._key = json.dumps([seed, game.name, players, number]).encode()
        self.id = self._stream(b"id", 1, 8)[0].hex()
        cards = game.cards(players)
        places = self._stream(b"deck", len(cards), 16)
        self.deck: list[Card] = [
            cards[i] for i in sorted(range(len(cards)), key=places.__getitem__)
        ]
        self.seeds = [int.from_bytes(part) >> 1 for part in self._stream(b"seeds", players, 4)]

    def _stream(self, purpose: bytes, count: int, size: int) -> tuple[bytes, ...]:
        stream = hashlib.shake_256(purpose + self._key).digest(count * size)
        return struct.unpack(f"{size}s" * count, stream)

    @property
    def stand_in_seed(self) -> bytes:
        """For the moves that the referee makes in a faulted bot's place."""
        return self._stream(b"stand-in", 1, 16)[0]

    @cached_property
    def chance_key(self) -> str:
        return self._stream(b"chance", 1, 16)[0].hex()

    @property
    def opening_key(self) -> str:
        return self._stream(b"opening", 1, 16)[0].hex()


@cache
def _stride(orders: int) -> int:
    """A step that visits every order once, with neighbours far apart."""
    stride = max(1, orders * 618 // 1000)
    while math.gcd(stride, orders) != 1:
        stride += 1
    return stride


def seating(bots: int, sides: int, deal: int, rotation: int) -> list[int]:
    """The bot on each side. Successive deals go through every order round the table."""
    orders = math.factorial(bots - 1)
    index = deal * _stride(orders) % orders
    rest = list(range(1, bots))
    order = [0]
    while rest:
        index, choice = divmod(index, len(rest))
        order.append(rest.pop(choice))
    return [order[(side + rotation) % bots] for side in range(sides)]
