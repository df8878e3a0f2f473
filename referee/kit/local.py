"""Games between functions, in this process: no sandbox, no pipes, and no time-outs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple, NotRequired, TypedDict, Unpack

from referee.games import Event, Game, find_game
from referee.games.chance import Chance
from referee.games.dealing import new_game, opening_length, opening_move, score_range_of, teams_of
from referee.games.errors import NotProvided
from referee.games.points import scores_by_side, side_of
from referee.kit.turn import Chooser, Clock, Seating, Turn, points_in


class GameSettings(TypedDict):
    seed: NotRequired[int]
    options: NotRequired[Mapping[str, object] | None]
    move_ms: NotRequired[float]


def finished_game(
    game: str | type[Game],
    seats: Sequence[Chooser],
    *,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    move_ms: float = 100,
) -> Game:
    """Play one game with a bot in each seat, and return it as it ended."""
    rules = find_game(game) if isinstance(game, str) else game
    players = len(seats)
    chosen = rules.read_options(options or {})
    rng = Random(seed)
    rules.check_size(players)
    deck = rules.cards(players)
    rng.shuffle(deck)
    state = new_game(rules, players, deck, chosen, Chance(f"kit {seed}"))
    teams = teams_of(rules, players)
    seatings = [
        Seating(rules.name, rules, chosen, teams, seat, rng.getrandbits(31))
        for seat in range(players)
    ]
    events: list[Event] = []
    opening_left = opening_length(rules, chosen)
    while state.winners is None:
        if opening_left:
            opening_left -= 1
            move = opening_move(state, rng)
        else:
            seating = seatings[state.seat]
            # Through JSON, so that a bot may change what it is given, as it may in a real match.
            told = json.dumps([events[len(seating.history) :], state.view(state.seat), state.legal])
            news, view, legal = json.loads(told)
            move = seats[state.seat](Turn(seating, news, view, legal, Clock(move_ms, 0)))
        if event := state.play(move):
            events.append(event)
    return state


def play(
    game: str | type[Game], seats: Sequence[Chooser], **settings: Unpack[GameSettings]
) -> list[int]:
    """Play one game with a bot in each seat, and return the winning seats."""
    return finished_game(game, seats, **settings).winners or []


class _Duel(NamedTuple):
    finished: Game
    teams: list[list[int]]
    our_sides: range


def _duels(
    rules: type[Game],
    bot: Chooser,
    opponent: Chooser,
    deals: int,
    players: int | None,
    settings: GameSettings,
) -> Iterator[_Duel]:
    size = players or rules.usual_size
    rules.check_size(size)
    teams = teams_of(rules, size)
    rng = Random(settings.get("seed", 0))
    for _ in range(deals):
        on_this_deal: GameSettings = {**settings, "seed": rng.getrandbits(64)}
        for first in (0, 1):
            ours = range(first, len(teams), 2)
            seats = [bot if side_of(teams, seat) in ours else opponent for seat in range(size)]
            yield _Duel(finished_game(rules, seats, **on_this_deal), teams, ours)


def score(
    game: str | type[Game],
    bot: Chooser,
    opponent: Chooser,
    *,
    deals: int = 100,
    players: int | None = None,
    **settings: Unpack[GameSettings],
) -> float:
    """The share of the points that `bot` takes. Each deal is played twice, the seats swapped."""
    rules = find_game(game) if isinstance(game, str) else game
    options = rules.read_options(settings.get("options") or {})
    total = 0.0
    for finished, teams, ours in _duels(rules, bot, opponent, deals, players, settings):
        points = points_in(finished, teams, options)
        total += sum(points[side] for side in ours)
    return total / (2 * deals)


def mean_score(
    game: str | type[Game],
    bot: Chooser,
    opponent: Chooser,
    *,
    deals: int = 100,
    players: int | None = None,
    **settings: Unpack[GameSettings],
) -> float:
    """In a game of points, what `bot` scores in a game, on the deals that `score` plays."""
    rules = find_game(game) if isinstance(game, str) else game
    options = rules.read_options(settings.get("options") or {})
    if not score_range_of(rules, players or rules.usual_size, options):
        raise NotProvided(rules.name, "score_range", "it has winners but no scores")
    scored = []
    for finished, teams, ours in _duels(rules, bot, opponent, deals, players, settings):
        scores = scores_by_side(teams, finished.scores)
        scored += [scores[side] for side in ours]
    return sum(scored) / len(scored)
