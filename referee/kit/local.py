"""Games between functions, in this process: no sandbox, no pipes, and no time-outs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import NamedTuple, NotRequired, TypedDict, Unpack

from referee.games import Card, Event, Game, Options
from referee.games.chance import Chance
from referee.games.dealing import new_game, opening_length, opening_move, score_range_of, teams_of
from referee.games.errors import NotProvided
from referee.games.points import scores_by_side, side_of
from referee.games.registry import class_of
from referee.kit.turn import Chooser, Clock, Seating, Turn, points_in


class GameSettings(TypedDict):
    seed: NotRequired[int]
    options: NotRequired[Mapping[str, object] | None]
    move_ms: NotRequired[float]


def at_random(turn: Turn) -> str:
    return turn.random.choice(turn.legal)


class RecordedGame(NamedTuple):
    finished: Game
    moves: list[str]
    movers: list[int]
    """The seat that made each move."""
    notes: list[dict[str, object]]
    bots: list[Chooser]
    teams: list[list[int]]
    options: Options
    move_ms: float
    seed: int
    seeds: list[int]
    deck: list[Card]
    chance: Chance

    @property
    def winners(self) -> list[int]:
        return self.finished.winners or []

    @property
    def scores(self) -> list[float]:
        """Each seat's, in a game of points."""
        has_scores = score_range_of(type(self.finished), len(self.bots), self.options)
        return list(self.finished.scores) if has_scores else []

    @property
    def chance_key(self) -> str:
        """Empty if the game drew nothing from its `chance`."""
        return self.chance.key if self.chance.draws else ""


def recorded_game(
    game: str | type[Game],
    seats: Sequence[Chooser],
    *,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    move_ms: float = 100,
) -> RecordedGame:
    """Play one game with a bot in each seat, and keep its moves."""
    rules = class_of(game)
    for bot in seats:
        if not callable(bot):
            raise TypeError(f"A bot is a function here, such as import_bot({str(bot)!r}) gives.")
    players = len(seats)
    chosen = rules.read_options(options or {})
    rng = Random(seed)
    rules.check_size(players)
    deck = list(rules.cards(players))
    rng.shuffle(deck)
    chance = Chance(f"kit {seed}")
    state = new_game(rules, players, deck, chosen, chance)
    teams = teams_of(rules, players)
    seatings = [
        Seating(rules.name, rules, chosen, teams, seat, rng.getrandbits(31))
        for seat in range(players)
    ]
    events: list[Event] = []
    moves: list[str] = []
    movers: list[int] = []
    notes: list[dict[str, object]] = []
    opening = opening_length(rules, chosen)
    while state.winners is None:
        if len(moves) < opening:
            move = opening_move(state, rng)
        else:
            seating = seatings[state.seat]
            # Through JSON, so that a bot may change what it is given, as it may in a real match.
            told = json.dumps([events[len(seating.history) :], state.view(state.seat), state.legal])
            news, view, legal = json.loads(told)
            turn = Turn(seating, news, view, legal, Clock(move_ms, 0))
            move = seats[state.seat](turn)
            if turn.note is not None:
                notes.append({"seat": state.seat, "at": len(moves), "text": str(turn.note)})
        moves.append(move)
        movers.append(state.seat)
        if event := state.play(move):
            events.append(event)
    return RecordedGame(
        finished=state,
        moves=moves,
        movers=movers,
        notes=notes,
        bots=list(seats),
        teams=teams,
        options=chosen,
        move_ms=move_ms,
        seed=seed,
        seeds=[seating.seed for seating in seatings],
        deck=deck,
        chance=chance,
    )


def finished_game(
    game: str | type[Game], seats: Sequence[Chooser], **settings: Unpack[GameSettings]
) -> Game:
    """Play one game with a bot in each seat, and return it as it ended."""
    return recorded_game(game, seats, **settings).finished


def play(
    game: str | type[Game], seats: Sequence[Chooser], **settings: Unpack[GameSettings]
) -> list[int]:
    """Play one game with a bot in each seat, and return the winning seats."""
    return recorded_game(game, seats, **settings).winners


def duplicate_games(
    rules: type[Game],
    bot: Chooser,
    opponent: Chooser,
    deals: int,
    players: int | None,
    settings: GameSettings,
) -> Iterator[tuple[RecordedGame, range]]:
    """Each deal twice, the seats swapped. With each game come the sides that `bot` had."""
    if deals < 1:
        raise ValueError(f"There must be one deal or more, not {deals}.")
    if opponent is bot:
        opponent = partial(bot)  # so that saved games tell the two apart
    size = players or rules.usual_size
    rules.check_size(size)
    teams = teams_of(rules, size)
    rng = Random(settings.get("seed", 0))
    for _ in range(deals):
        on_this_deal: GameSettings = {**settings, "seed": rng.getrandbits(64)}
        for first in (0, 1):
            ours = range(first, len(teams), 2)
            seats = [bot if side_of(teams, seat) in ours else opponent for seat in range(size)]
            yield recorded_game(rules, seats, **on_this_deal), ours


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
    rules = class_of(game)
    total = 0.0
    for played, ours in duplicate_games(rules, bot, opponent, deals, players, settings):
        points = points_in(played.finished, played.teams, played.options)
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
    rules = class_of(game)
    options = rules.read_options(settings.get("options") or {})
    if not score_range_of(rules, players or rules.usual_size, options):
        raise NotProvided(rules.name, "score_range", "it has winners but no scores")
    scored = []
    for played, ours in duplicate_games(rules, bot, opponent, deals, players, settings):
        scores = scores_by_side(played.teams, played.scores)
        scored += [scores[side] for side in ours]
    return sum(scored) / len(scored)
