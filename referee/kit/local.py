"""Games between functions, in this process: no sandbox, no pipes, and no time-outs."""

import json
from collections.abc import Mapping, Sequence
from random import Random

from referee.games import Event, Game, find_game
from referee.kit.turn import Chooser, Clock, Seating, Turn


def play(
    game: str | type[Game],
    seats: Sequence[Chooser],
    *,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    move_ms: float = 100,
) -> list[int]:
    """Play one game with a bot in each seat, and return the winning seats."""
    rules = find_game(game) if isinstance(game, str) else game
    players = len(seats)
    chosen = rules.read_options(options or {})
    rng = Random(seed)
    rules.check_size(players)
    deck = rules.cards(players)
    rng.shuffle(deck)
    state = rules(players, deck, chosen)
    seatings = [Seating(rules, chosen, players, s, rng.getrandbits(31)) for s in range(players)]
    events: list[Event] = []
    while state.winners is None:
        seating = seatings[state.seat]
        # Through JSON, so that a bot may change what it is given, as it may in a real match.
        told = json.dumps([events[len(seating.history) :], state.view(state.seat), state.legal])
        news, view, legal = json.loads(told)
        event = state.play(seats[state.seat](Turn(seating, news, view, legal, Clock(move_ms, 0))))
        if event:
            events.append(event)
    return state.winners


def score(
    game: str | type[Game],
    bot: Chooser,
    opponent: Chooser,
    *,
    deals: int = 100,
    players: int | None = None,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    move_ms: float = 100,
) -> float:
    """The share of the points that `bot` takes. Each deal is played twice, the seats swapped."""
    rules = find_game(game) if isinstance(game, str) else game
    size = players or rules.usual_size
    rng = Random(seed)
    points = 0.0
    for _ in range(deals):
        deal = rng.getrandbits(64)
        for ours in (0, 1):
            seats = [bot if seat % 2 == ours else opponent for seat in range(size)]
            winners = play(rules, seats, seed=deal, options=options, move_ms=move_ms)
            points += sum(seat % 2 == ours for seat in winners) / len(winners)
    return points / (2 * deals)
