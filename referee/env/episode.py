"""The games that both environments deal and play."""

from collections.abc import Mapping
from operator import index
from random import Random
from typing import Any

import numpy as np
import orjson
from gymnasium import spaces
from numpy.typing import NDArray

from referee.basics.text import printable
from referee.games import Event, Game, RuleError, View
from referee.games.base import announced
from referee.games.chance import Chance
from referee.games.dealing import MOST_MOVES, new_game, opening_length, opening_move, teams_of
from referee.games.encoding import encoding_at_table, own_encoding
from referee.games.encoding.general import USUAL_ACTIONS
from referee.games.points import side_of
from referee.games.registry import class_of
from referee.kit.turn import points_in

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]
RENDER_MODES = ["ansi", "human"]
MOST_DEALS = 1000
"""How many games in a row may end before anybody who learns has had a move."""
_SAMPLED_MOVES = 5000


def as_told(value: object) -> Any:
    """Through JSON, so that it is what a bot would get, and shares nothing with the game."""
    return orjson.loads(orjson.dumps(value))


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"`render_mode` must be None, 'ansi' or 'human', not {mode!r}.")
    return mode


class Dealer:
    """What stays the same from one game to the next."""

    def __init__(
        self,
        game: str | type[Game],
        players: int | None,
        options: Mapping[str, object] | None,
        actions: int | None,
    ) -> None:
        self.rules = class_of(game)
        self.players = self.rules.usual_size if players is None else index(players)
        self.rules.check_size(self.players)
        self.options = self.rules.read_options(options or {})
        self.teams = teams_of(self.rules, self.players)
        if actions is None and not own_encoding(self.rules):
            actions = self._enough_actions()
        self.encoding = encoding_at_table(self.rules, self.players, self.options, actions)

    def _enough_actions(self) -> int:
        """Room for twice as many legal moves as a few seeded random games show at once."""
        rng = Random(0)
        counts = [0]
        total = 0
        for _ in range(20):
            game = self.new_game(rng)
            while game.winners is None and game.legal and total < _SAMPLED_MOVES:
                counts.append(len(game.legal))
                total += len(game.legal)
                game.apply(rng.choice(game.legal))
            if total >= _SAMPLED_MOVES:
                break
        actions = USUAL_ACTIONS
        while actions < 2 * max(counts):
            actions *= 2
        return actions

    def new_game(self, rng: Random) -> Game:
        deck = list(self.rules.cards(self.players))
        rng.shuffle(deck)
        chance = Chance(str(rng.getrandbits(128)))
        return new_game(self.rules, self.players, deck, self.options, chance)

    def deal(self, rng: Random) -> "Episode":
        """A game after its random opening moves, if it has any."""
        episode = Episode(self, self.new_game(rng))
        for _ in range(opening_length(self.rules, self.options)):
            if not episode.is_over:
                episode.play(opening_move(episode.game, rng))
        return episode

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-1, 1, (self.encoding.observation_size,), np.float32)


class Episode:
    """One game, and what each seat may know of it."""

    def __init__(self, dealer: Dealer, game: Game) -> None:
        self._dealer = dealer
        self.game = game
        self.events: list[Event] = []
        self.moves_made = 0
        self._moves: dict[int, str] | None = None

    @property
    def is_over(self) -> bool:
        return self.game.winners is not None

    @property
    def is_too_long(self) -> bool:
        return not self.is_over and self.moves_made >= MOST_MOVES

    def play(self, move: str) -> None:
        """Makes a move that is known to be legal."""
        if event := announced(self.game, move):
            self.events.append(as_told(event))
        self.moves_made += 1
        self._moves = None
        if not (self.is_over or self.game.legal):
            raise RuleError(f"After {move!r}, {self.game.name} has no legal move and no winners.")

    def view(self, seat: int) -> View:
        view: View = as_told(self.game.view(seat))
        return view

    def legal_moves(self, seat: int) -> dict[int, str]:
        """By action. A seat that is not to move has none, since they would show another's cards."""
        if self.is_over or seat != self.game.seat:
            return {}
        if self._moves is None:
            encoding = self._dealer.encoding
            self._moves = encoding.moves_by_action(seat, self.view(seat), self.game.legal)
        return self._moves

    def observation(self, seat: int) -> Observation:
        encoded = self._dealer.encoding.encode(seat, self.view(seat), self.events, legal=[])
        return np.array(encoded.observation, np.float32)

    def mask(self, seat: int) -> Mask:
        mask = np.zeros(self._dealer.encoding.action_count, np.int8)
        mask[list(self.legal_moves(seat))] = 1
        return mask

    def reward(self, seat: int) -> float:
        """Its side's share of the point, once the game is over."""
        if not self.is_over:
            return 0.0
        teams = self._dealer.teams
        return float(points_in(self.game, teams, self._dealer.options)[side_of(teams, seat)])

    def render(self, mode: str | None) -> str | None:
        """The latest announced move, and the position with every card face up."""
        if mode is None:
            return None
        names = [f"player_{seat}" for seat in range(self._dealer.players)]
        lines = [self.game.describe(event, names) for event in self.events[-1:]]
        lines += [f"{key}: {value}" for key, value in self.game.view(None).items()]
        text = printable("\n".join(lines))
        if mode == "ansi":
            return text
        print(text, end="\n\n")
        return None
