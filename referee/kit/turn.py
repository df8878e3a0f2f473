"""One decision, as a bot sees it."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any

from referee.games import Event, Game, Options, RuleError, View, find_game, load_game
from referee.games.dealing import imagined_game, score_range_of
from referee.games.errors import NotProvided
from referee.games.points import points_for_scores, points_for_winning, side_of
from referee.games.registry import OPENSPIEL

if TYPE_CHECKING:
    from referee.games.encoding import Encoded

# Windows counts CPU time in steps of 16 ms, which are too long to plan a move by.
_seconds = time.perf_counter if sys.platform == "win32" else time.process_time


@cache
def rules_named(name: str) -> type[Game] | None:
    """A game's class, or None where a bot doesn't have its code, as with OpenSpiel's games."""
    # The referee names the class, since looking it up would slow down every bot's start.
    address = os.environ.get("REFEREE_RULES")
    if address and (rules := load_game(address)).name == name:
        return rules
    try:
        return None if name.startswith(OPENSPIEL) else find_game(name)
    except RuleError:
        return None


class Clock:
    """This move's time. Like the referee, it doesn't count time spent waiting for a core."""

    def __init__(self, move_ms: float, reserve_ms: float) -> None:
        self.move_ms = move_ms
        """This move's allowance."""
        self.reserve_ms = reserve_ms
        """What is left of the game's reserve, which pays for time over the allowance."""
        self._started = _seconds()

    @property
    def used_ms(self) -> float:
        return (_seconds() - self._started) * 1000

    @property
    def left_ms(self) -> float:
        """What is left of the allowance, without the reserve."""
        return self.move_ms - self.used_ms


class Seating:
    """The facts that stay the same for a bot throughout one game."""

    def __init__(
        self,
        game: str,
        rules: type[Game] | None,
        options: Options,
        teams: list[list[int]],
        seat: int,
        seed: int,
    ) -> None:
        self.game = game
        self.rules = rules
        self.options = options
        self.teams = teams
        self.players = sum(map(len, teams))
        self.seat = seat
        self.seed = seed
        self.random = Random(seed)
        self.imagined_games = 0
        self.history: list[Event] = []
        self.memory: dict[str, Any] = {}


class Turn:
    def __init__(
        self, seating: Seating, events: list[Event], view: View, legal: list[str], clock: Clock
    ) -> None:
        seating.history += events
        self._seating = seating
        self.game = seating.game
        self.options = seating.options
        self.players = seating.players
        self.seat = seating.seat
        self.teams = seating.teams
        """The seats that win or lose together. Without partners, each seat is a team."""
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

    def values(self) -> Sequence[float]:
        """How good each legal move looks to the sample bot `greedy`."""
        return (self._seating.rules or Game).move_values(self.seat, self.view, self.legal)

    def encode(self, actions: int | None = None) -> "Encoded":
        """This turn in numbers, exactly as `referee.env` gives them to a bot that learns."""
        from referee.games.encoding import encoding_at_table  # most bots never need it

        encoding = encoding_at_table(self._seating.rules, self.players, self.options, actions)
        return encoding.encode(self.seat, self.view, self.history, self.legal)

    def imagine(self) -> Game:
        """A whole game that agrees with all this seat can see, the rest dealt at random."""
        seating = self._seating
        if not seating.rules:
            raise NotProvided(self.game, "imagine", "a bot can't play it forward")
        seating.imagined_games += 1
        return imagined_game(
            seating.rules,
            self.players,
            self.options,
            self.seat,
            self.view,
            self.history,
            self.random,
            chance_key=f"{seating.seed} {seating.imagined_games}",
        )

    def points(self, finished: Game) -> float:
        """This seat's share of the point in an imagined game that is over, as ratings count it."""
        return points_in(finished, self.teams, self.options)[side_of(self.teams, self.seat)]


def points_in(finished: Game, teams: list[list[int]], options: Options) -> list[float]:
    """Each side's share of the point."""
    if limits := score_range_of(type(finished), sum(map(len, teams)), options):
        return points_for_scores(teams, finished.scores, limits[1] - limits[0])
    return points_for_winning(teams, finished.winners or ())


Chooser = Callable[[Turn], str]
