"""One decision, as a bot sees it."""

import time
from collections.abc import Callable
from random import Random
from typing import Any

from referee.games import Event, Game, Options, View


class Clock:
    """This move's time. Like the referee, it doesn't count time spent waiting for a core."""

    def __init__(self, move_ms: float, reserve_ms: float) -> None:
        self.move_ms = move_ms
        """This move's allowance."""
        self.reserve_ms = reserve_ms
        """What is left of the game's reserve, which pays for time over the allowance."""
        self._started = time.process_time()

    @property
    def used_ms(self) -> float:
        return (time.process_time() - self._started) * 1000

    @property
    def left_ms(self) -> float:
        """What is left of the allowance, without the reserve."""
        return self.move_ms - self.used_ms


class Seating:
    """The facts that stay the same for a bot throughout one game."""

    def __init__(
        self, rules: type[Game], options: Options, players: int, seat: int, seed: int
    ) -> None:
        self.rules = rules
        self.options = options
        self.players = players
        self.seat = seat
        self.random = Random(seed)
        self.history: list[Event] = []
        self.memory: dict[str, Any] = {}


class Turn:
    def __init__(
        self, seating: Seating, events: list[Event], view: View, legal: list[str], clock: Clock
    ) -> None:
        seating.history += events
        self._rules = seating.rules
        self.game = seating.rules.name
        self.options = seating.options
        self.players = seating.players
        self.seat = seating.seat
        self.view = view
        """The position as this seat sees it. Each game's page lists the keys."""
        self.legal = legal
        """The moves to choose from."""
        self.events = events
        """What was announced since this seat's last turn."""
        self.history = seating.history
        """Everything announced in this game."""
        self.clock = clock
        self.random = seating.random
        """Seeded for each game, so the same match gives the same choices."""
        self.memory = seating.memory
        """The bot's own, and emptied between games."""
        self.note: str | None = None
        """Set it to see a short text beside this move in the replay."""

    def moves(self, verb: str) -> list[str]:
        """The legal moves that start with that word."""
        return [move for move in self.legal if move.partition(" ")[0] == verb]

    def imagine(self) -> Game:
        """A whole game that agrees with all this seat can see, the rest dealt at random."""
        return self._rules.imagine(
            self.players, self.options, self.seat, self.view, self.history, self.random
        )


Chooser = Callable[[Turn], str]
