"""A game's dice and reshuffles. What a key gives must never change, or saved games would."""

from bisect import bisect
from collections.abc import Iterable, MutableSequence, Sequence
from itertools import accumulate
from random import Random, SystemRandom
from typing import Any, TypeVar

Item = TypeVar("Item")
_FEW_WAYS = 4


class Chance(Random):
    """Each draw is a one-way hash of the key and its number, so no draw gives another away.

    Python keeps the right to change how `shuffle` and its like use their draws, so they are
    written out here.
    """

    def __init__(self, key: str | None = None) -> None:
        self.seed(key)

    def seed(self, a: object = None, version: int = 2) -> None:
        self.setstate((str(SystemRandom().getrandbits(128) if a is None else a), 0, None, (), 1))

    def getstate(self) -> tuple[Any, ...]:
        return self.key, self.draws, self.gauss_next, self._picks, self._ways

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.key: str = state[0]
        self.draws: int = state[1]
        self.gauss_next: float | None = state[2]
        self._picks: tuple[int, ...] = state[3]
        self._ways: int = state[4]

    @property
    def tosses(self) -> list[int]:
        """All that it drew, if that is too little to make a game new, such as who starts."""
        return list(self._picks) if len(self._picks) == self.draws else []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.key,), self.getstate()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.setstate(state)

    def getrandbits(self, k: int, /) -> int:
        from hashlib import shake_256  # slow to import, and most bots draw nothing

        self.draws += 1
        drawn = shake_256(f"{self.key} {self.draws}".encode()).digest(k // 8 + 1)
        return int.from_bytes(drawn) % (1 << k)

    def random(self) -> float:
        return self.getrandbits(53) / (1 << 53)

    def _below(self, count: int) -> int:
        if count <= 0:
            raise ValueError("There is nothing to choose from.")
        pick = self.getrandbits(count.bit_length() + 64) % count  # the spare bits make it even
        if self._ways * count <= _FEW_WAYS and len(self._picks) < _FEW_WAYS:
            self._ways *= count
            self._picks += (pick,)
        return pick

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        first, end = (0, start) if stop is None else (start, stop)
        return first + step * self._below(-((first - end) // step))

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def choice(self, seq: Any) -> Any:
        return seq[self._below(len(seq))]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        for place in range(len(x) - 1, 0, -1):
            other = self._below(place + 1)
            x[place], x[other] = x[other], x[place]

    def sample(
        self, population: Sequence[Item], k: int, *, counts: Iterable[int] | None = None
    ) -> list[Item]:
        if counts is not None:
            repeated = zip(population, counts, strict=True)
            population = [item for item, count in repeated for _ in range(count)]
        if not 0 <= k <= len(population):
            raise ValueError(f"A sample of {k} can't be taken from {len(population)}.")
        places: dict[int, None] = {}
        while len(places) < k:
            places[self._below(len(population))] = None
        return [population[place] for place in places]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if weights is None and cum_weights is None:
            return [self.choice(population) for _ in range(k)]
        totals = list(accumulate(weights) if cum_weights is None else cum_weights)
        if len(totals) != len(population) or not totals[-1] > 0:
            raise ValueError("There must be a weight for each item, and they can't all be 0.")
        last = len(totals) - 1
        return [population[bisect(totals, self.random() * totals[-1], hi=last)] for _ in range(k)]
