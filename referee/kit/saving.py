"""Writes games from this process in the format of `referee match --save`."""

import json
import math
import os
from collections.abc import Iterable
from functools import cache, partial
from numbers import Integral, Real
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from referee.games import Game, Value
from referee.games.dealing import score_range_of
from referee.games.options import spell
from referee.games.points import scores_by_side
from referee.kit.local import RecordedGame, at_random, recorded_game
from referee.kit.turn import Chooser

_RANDOM_MOVES = 5000
_MOST_RANDOM_GAMES = 250


class RandomPlay(NamedTuple):
    """What a saved game calls its `scale`."""

    low: float
    high: float
    unit: str
    mean: float
    spread: float


def random_play(game: RecordedGame) -> RandomPlay | None:
    """What the scores are like under that game's rules, if it is a game of points."""
    return _random_play(type(game.finished), len(game.bots), tuple(game.options.items()))


@cache
def _random_play(
    rules: type[Game], players: int, options: tuple[tuple[str, Value], ...]
) -> RandomPlay | None:
    if not (limits := score_range_of(rules, players, dict(options))):
        return None
    low, high = map(float, limits)
    tables: list[list[float]] = []
    moves = 0
    while moves < _RANDOM_MOVES and len(tables) < _MOST_RANDOM_GAMES:
        game = recorded_game(rules, [at_random] * players, seed=len(tables), options=dict(options))
        tables.append(scores_by_side(game.teams, game.scores))
        moves += len(game.moves)
    spread = math.sqrt(fmean((score - fmean(table)) ** 2 for table in tables for score in table))
    mean = fmean(map(fmean, tables))
    return RandomPlay(low, high, str(rules.unit), mean, spread or (high - low) / 2)


def save_games(path: str | os.PathLike[str], games: RecordedGame | Iterable[RecordedGame]) -> None:
    """For `referee replay`, `rate`, `debug` and `analyse`. It replaces only other such games."""
    if (file := Path(path)).is_file():
        with file.open(encoding="utf-8-sig", errors="replace") as before:
            first = before.readline()
        if first and (not first.startswith('{"format":') or '"tournament":' in first):
            raise FileExistsError(f"{path} holds something else, so it is not overwritten.")
    names: dict[int, str] = {}
    # A list, so that no bot is freed while its id is in use, and an error loses no earlier file.
    listed = [games] if isinstance(games, RecordedGame) else list(games)
    lines = [json.dumps(_fields(game, names)) + "\n" for game in listed]
    file.write_text("".join(lines), encoding="utf-8", newline="\n")


def _fields(game: RecordedGame, names: dict[int, str]) -> dict[str, object]:
    rules = type(game.finished)
    for bot in game.bots:
        if id(bot) not in names:
            names[id(bot)] = _free_name(bot, names.values())
    scale = random_play(game)
    optional = {
        "scores": [float(score) for score in game.scores],
        "scale": scale and scale._asdict(),
        "teams": game.teams if len(game.teams) < len(game.bots) else None,
        "chance": game.chance_key,
        "tosses": game.chance.tosses,
        "notes": game.notes,
        "parameters": {names[id(bot)]: given for bot in game.bots if (given := _parameters(bot))},
    }
    # As the referee counts them: a whole team wins, and a game with no winner is shared.
    won = [team for team in game.teams if not set(team).isdisjoint(game.winners)]
    if not won and scale:
        best = max(game.scores)
        won = [team for team in game.teams if any(game.scores[seat] == best for seat in team)]
    return {
        "format": 1,
        "game": rules.name,
        "options": game.options,
        "deal": f"kit-{len(game.bots)}-{game.seed}",
        "seats": [names[id(bot)] for bot in game.bots],
        "seeds": game.seeds,
        "deck": game.deck,
        "moves": game.moves,
        "winners": sorted(seat for team in won or game.teams for seat in team),
        "faults": [],
        "clock": {"move_ms": math.ceil(game.move_ms), "reserve_ms": 0},
    } | {name: value for name, value in optional.items() if value}


def _parameters(bot: Chooser) -> dict[str, Value]:
    given = bot.keywords if isinstance(bot, partial) else {}
    values: dict[str, Value] = {}
    for name, value in sorted(given.items()):
        if isinstance(value, int | str):
            values[name] = value
        elif isinstance(value, Integral):  # such as numpy's
            values[name] = int(value)
        elif isinstance(value, Real) and math.isfinite(value):
            values[name] = float(value)
    return values


def _free_name(bot: Chooser, taken: Iterable[str]) -> str:
    """As the command line would name it, with a function's name in place of a folder's."""
    function = bot.func if isinstance(bot, partial) else bot
    stem = getattr(function, "__name__", type(function).__name__).strip("<>")
    values = ",".join(f"{name}={spell(value)}" for name, value in _parameters(bot).items())
    ending = f":{values}" if values else ""
    name = stem + ending
    copy = 1
    while name in taken:
        copy += 1
        name = f"{stem}#{copy}{ending}"
    return name
