"""A few moves of a real game, to open its rules page with."""

from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any

from referee.games import Game
from referee.games.dealing import defines, teams_of
from referee.match.deals import Deal
from referee.match.records import SavedGame
from referee.match.replay import Replay, Step
from referee.viewer.presenter import Presenter, Scene, scene

_DEALS = 8
_MOVES_LOOKED_AT = 80
_MOVES_SHOWN = 4


@lru_cache(maxsize=64)
def example_turn(rules: type[Game]) -> dict[str, Any] | None:
    """The most varied of a few deals' first turns. None if the game's code fails."""
    names = [f"Seat {seat}" for seat in range(rules.usual_size)]
    try:
        turns = [_first_turn(rules, names, number) for number in range(_DEALS)]
        _, scenes = max(turns, key=lambda turn: turn[0])
        teams = teams_of(rules, len(names))
    except (Exception, SystemExit):  # the rules can still be read
        return None
    if len(scenes) < 2:
        return None
    return {"names": names, "teams": teams if len(teams) < len(names) else [], "scenes": scenes}


def _first_turn(rules: type[Game], names: list[str], number: int) -> tuple[int, list[Scene]]:
    """How many kinds of move it has, and the table before it and after each move."""
    deal = Deal(rules, len(names), "example", number)
    record = SavedGame(rules.name, {}, deal.id, names, deal.seeds, deal.deck)
    record.chance = deal.chance_key
    record.moves = _first_moves(Replay(record, rules).game)
    start = _after_setting_up(record.moves, len(names))
    replay = Replay(record, rules)
    presenter = Presenter(replay, names)
    steps = enumerate(replay.steps())
    latest = None
    for _, step in islice(steps, start):
        latest = step.event or latest
    areas = presenter.areas(replay.game, None, latest)
    scenes = [scene(areas, "The table before the turn, with nothing hidden.", None)]
    shown: list[Step] = []
    for at, step in islice(steps, min(_MOVES_SHOWN, len(record.moves) - start)):
        latest = step.event or latest
        areas = presenter.areas(replay.game, None, latest)
        scenes.append(scene(areas, presenter.sentence(at, step), step.seat))
        shown.append(step)
    return len({(_verb(step.move), len(step.move.split())) for step in shown}), scenes


def _first_moves(game: Game) -> list[str]:
    """As `greedy` would play them, or else at random."""
    rng = Random(0)
    moves: list[str] = []
    while game.winners is None and len(moves) < _MOVES_LOOKED_AT:
        move = rng.choice(game.legal)
        if defines(type(game), "move_values"):
            values = list(game.move_values(game.seat, game.view(game.seat), list(game.legal)))
            move = game.legal[values.index(max(values))]
        game.play(move)
        moves.append(move)
    return moves


def _verb(move: str) -> str:
    return move.partition(" ")[0]


def _after_setting_up(moves: list[str], players: int) -> int:
    """A game may open with a round or more of one kind of move, such as bids. That is skipped."""
    changes = (at for at, move in enumerate(moves) if _verb(move) != _verb(moves[0]))
    first_change = next(changes, 0)
    return first_change if first_change >= players else 0
