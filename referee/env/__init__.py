"""Every game as a PettingZoo or a Gymnasium environment. docs/environments.md describes them."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec

if not (find_spec("pettingzoo") and find_spec("gymnasium")):
    raise ModuleNotFoundError(
        "referee.env needs PettingZoo and Gymnasium, and they are not both installed here. Install"
        " them with `pip install pettingzoo gymnasium`, or install Referee with its extra `train`."
        " A bot needs neither: it calls `turn.encode()`.",
        name="gymnasium" if find_spec("pettingzoo") else "pettingzoo",
    )

from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from referee.env.all_seats import AllSeatsEnv, MaskedObservation
from referee.env.episode import Dealer
from referee.env.one_seat import OneSeatEnv
from referee.env.opponents import Opponent
from referee.games import Game

__all__ = ["env", "one_seat_env"]


def env(
    game: str | type[Game],
    players: int | None = None,
    options: Mapping[str, object] | None = None,
    render_mode: str | None = None,
    *,
    actions: int | None = None,
) -> AECEnv[str, MaskedObservation, int | None]:
    """A PettingZoo AEC environment, in which you make the moves of every seat."""
    return OrderEnforcingWrapper(AllSeatsEnv(Dealer(game, players, options, actions), render_mode))


def one_seat_env(
    game: str | type[Game],
    opponents: Opponent | Sequence[Opponent] = "random",
    *,
    seat: int | None = None,
    players: int | None = None,
    options: Mapping[str, object] | None = None,
    render_mode: str | None = None,
    actions: int | None = None,
    move_ms: int = 100,
) -> OneSeatEnv:
    """A Gymnasium environment, in which you play `seat`, or a random seat in each game.

    `opponents` is one bot for all the other seats, or a list that starts with the seat to your
    right. Each is a kit function, a sample bot's name, or a Python bot's folder or file.
    """
    if isinstance(opponents, list | tuple) and players is None:
        players = len(opponents) + 1
    dealer = Dealer(game, players, options, actions)
    return OneSeatEnv(dealer, opponents, seat, render_mode, move_ms)
