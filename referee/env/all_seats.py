"""The PettingZoo environment."""

from operator import index
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from referee.env.episode import MOST_DEALS, RENDER_MODES, Dealer, Episode, checked_render_mode
from referee.games import Game, RuleError

MaskedObservation = dict[str, Any]


class AllSeatsEnv(AECEnv[str, MaskedObservation, int | None]):
    """The agent `player_0` has seat 0, and so on."""

    def __init__(self, dealer: Dealer, render_mode: str | None) -> None:
        self._dealer = dealer
        self._rng = Random()
        self.encoding = dealer.encoding
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = {
            "name": dealer.rules.name,
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(dealer.players)]
        count = dealer.encoding.action_count
        self.action_spaces: dict[str, spaces.Space[Any]] = {}
        self.observation_spaces = {}
        for agent in self.possible_agents:
            mask = spaces.Box(0, 1, (count,), np.int8)
            self.action_spaces[agent] = spaces.Discrete(count)
            self.observation_spaces[agent] = spaces.Dict(
                {"observation": dealer.observation_space(), "action_mask": mask}
            )

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """The game in progress, hidden cards and all. Copy it before you play in it."""
        return self._episode.game

    def legal_moves(self) -> dict[int, str]:
        """The move that each legal action stands for."""
        return dict(self._episode.legal_moves(self.game.seat))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(index(seed))
        self._episode = self._deal()
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self.game.seat]
        if self.render_mode == "human":
            self.render()

    def _deal(self) -> Episode:
        for _ in range(MOST_DEALS):
            episode = self._dealer.deal(self._rng)
            if not episode.is_over:
                return episode
        raise RuleError(
            f"{MOST_DEALS} games in a row ended before any agent had a move. If you have set"
            " `opening_moves`, make it smaller."
        )

    def observe(self, agent: str) -> MaskedObservation:
        seat = self.possible_agents.index(agent)
        episode = self._episode
        return {"observation": episode.observation(seat), "action_mask": episode.mask(seat)}

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        episode = self._episode
        moves = episode.legal_moves(self.game.seat)
        if action is None or index(action) not in moves:
            raise RuleError(
                f"{agent} can't take the action {action} now. Choose one that is 1 in its"
                " observation's `action_mask`."
            )
        episode.play(moves[index(action)])
        if episode.is_over or episode.is_too_long:
            self.rewards = {each: episode.reward(seat) for seat, each in enumerate(self.agents)}
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, episode.is_over)
            self.truncations = dict.fromkeys(self.agents, episode.is_too_long)
        else:
            self.agent_selection = self.possible_agents[self.game.seat]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        """It holds nothing, but PettingZoo asks for this wherever there is a `render`."""
