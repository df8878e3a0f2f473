"""The Gymnasium environment."""

from collections.abc import Sequence
from operator import index
from random import Random
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from referee.env.episode import (
    MOST_DEALS,
    RENDER_MODES,
    Dealer,
    Observation,
    as_told,
    checked_render_mode,
)
from referee.env.opponents import Opponent, choosers_for
from referee.games import Game, RuleError
from referee.kit.turn import Clock, Seating, Turn

Info = dict[str, Any]


class OneSeatEnv(gymnasium.Env[Observation, SupportsIndex]):
    """A step is the learner's move, and then the other seats' moves until its next one."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 - as Gymnasium has it

    def __init__(
        self,
        dealer: Dealer,
        opponents: Opponent | Sequence[Opponent],
        seat: int | None,
        render_mode: str | None,
        move_ms: int,
    ) -> None:
        if seat is not None and seat not in range(dealer.players):
            raise RuleError(f"`seat` must be None or from 0 to {dealer.players - 1}, not {seat!r}.")
        self._dealer = dealer
        self._opponents = choosers_for(opponents, dealer.rules, dealer.players - 1)
        self._fixed_seat = seat
        self._move_ms = move_ms
        self._is_playing = False
        self.encoding = dealer.encoding
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = dealer.observation_space()
        self.action_space = gymnasium.spaces.Discrete(dealer.encoding.action_count)

    @property
    def game(self) -> Game:
        """The game in progress, hidden cards and all. Copy it before you play in it."""
        return self._episode.game

    def legal_moves(self) -> dict[int, str]:
        """The move that each legal action stands for."""
        return dict(self._episode.legal_moves(self.seat)) if self._is_playing else {}

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal. MaskablePPO looks for a method of this name."""
        mask = np.zeros(self.encoding.action_count, np.bool_)
        mask[list(self.legal_moves())] = True
        return mask

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        rng = Random(self.np_random.bytes(16))
        self._is_playing = False
        for _ in range(MOST_DEALS):  # Gymnasium has no way to say that a new game is over
            self._deal(rng)
            self._let_opponents_move()
            if not (self._episode.is_over or self._episode.is_too_long):
                self._is_playing = True
                return self._outlook(is_illegal=False)
        raise RuleError(f"{MOST_DEALS} games in a row ended before the learner had a move.")

    def _deal(self, rng: Random) -> None:
        dealer = self._dealer
        rules = dealer.rules
        self._episode = dealer.deal(rng)
        self.seat = rng.randrange(dealer.players) if self._fixed_seat is None else self._fixed_seat
        self._seatings = [
            Seating(rules.name, rules, dealer.options, dealer.teams, seat, rng.getrandbits(31))
            for seat in range(dealer.players)
        ]

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("No game is in progress, so call `reset` first.")
        episode = self._episode
        move = episode.legal_moves(self.seat).get(index(action))
        self._is_playing = False  # which stays so if an opponent raises an exception
        if move is None:  # as in a match, an illegal move loses the game
            observation, info = self._outlook(is_illegal=True)
            return observation, 0.0, True, False, info
        episode.play(move)
        self._let_opponents_move()
        self._is_playing = not (episode.is_over or episode.is_too_long)
        observation, info = self._outlook(is_illegal=False)
        return observation, episode.reward(self.seat), episode.is_over, episode.is_too_long, info

    def _let_opponents_move(self) -> None:
        episode = self._episode
        game = episode.game
        while not (episode.is_over or episode.is_too_long) and game.seat != self.seat:
            seating = self._seatings[game.seat]
            unheard = episode.events[len(seating.history) :]
            news, view, legal = as_told([unheard, game.view(game.seat), game.legal])
            opponent = self._opponents[(game.seat - self.seat) % self._dealer.players - 1]
            move = opponent(Turn(seating, news, view, legal, Clock(self._move_ms, 0)))
            if move not in game.legal:
                raise RuleError(f"The opponent in seat {game.seat} made an illegal move, {move!r}.")
            episode.play(move)

    def _outlook(self, *, is_illegal: bool) -> tuple[Observation, Info]:
        if self.render_mode == "human":
            self.render()
        mask = self.action_masks().astype(np.int8)
        info = {"action_mask": mask, "seat": self.seat, "illegal_action": is_illegal}
        return self._episode.observation(self.seat), info

    def render(self) -> Any:
        return self._episode.render(self.render_mode)
