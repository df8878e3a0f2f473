"""What an encoding is. docs/games.md shows how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import index
from typing import NamedTuple

from referee.games.base import Event, View
from referee.games.errors import RuleError
from referee.games.options import Options


class Encoded(NamedTuple):
    """A turn in numbers."""

    observation: list[float]
    mask: list[int]
    """For each action, 1 if it is legal and 0 if not."""
    moves: dict[int, str]
    """The move that each legal action stands for."""


class Encoding(ABC):
    """Positions and moves as numbers. It is given only what a seat is told, so it can't leak."""

    action_count: int
    observation_size: int

    def __init__(self, players: int, options: Options) -> None:
        self.players = players
        self.options = options

    @abstractmethod
    def observation(self, seat: int, view: View, events: Sequence[Event]) -> Sequence[float]:
        """Numbers from -1 to 1, for any seat at any time. `events` is all that was announced."""

    @abstractmethod
    def actions(self, seat: int, view: View, legal: list[str]) -> Sequence[int]:
        """A different action for each legal move, counted from 0."""

    # The rest is provided.

    def encode(self, seat: int, view: View, events: Sequence[Event], legal: list[str]) -> Encoded:
        """`legal` is empty for a seat that is not to move."""
        observation = list(self.observation(seat, view, events))
        if len(observation) != self.observation_size:
            raise RuleError(
                f"{type(self).__name__} gave an observation of {len(observation)} numbers, and its"
                f" `observation_size` is {self.observation_size}."
            )
        moves = self.moves_by_action(seat, view, legal)
        mask = [0] * self.action_count
        for action in moves:
            mask[action] = 1
        return Encoded(observation, mask, moves)

    def moves_by_action(self, seat: int, view: View, legal: list[str]) -> dict[int, str]:
        """Raises RuleError rather than leave out a legal move."""
        name = type(self).__name__
        legal = list(dict.fromkeys(legal))  # a seat with two equal cards may have a move twice
        actions = self.actions(seat, view, legal) if legal else []
        if len(actions) != len(legal):
            raise RuleError(f"{name} gave {len(actions)} actions for {len(legal)} legal moves.")
        moves: dict[int, str] = {}
        for action, move in zip(map(index, actions), legal, strict=True):
            if not 0 <= action < self.action_count:
                raise RuleError(
                    f"{name} gave {move!r} the action {action}, and its actions are from 0 to"
                    f" {self.action_count - 1}."
                )
            if action in moves:
                raise RuleError(
                    f"{name} gave both {moves[action]!r} and {move!r} the action {action}."
                )
            moves[action] = move
        return moves
