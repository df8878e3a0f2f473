"""The lines that the referee sends. docs/protocol.md describes them."""

from collections.abc import Mapping

from orjson import OPT_APPEND_NEWLINE, dumps

from referee.games import Event, Game, Options, Value
from referee.games.points import Teams

VERSION = 1


def hello(game: str, options: Options, parameters: Mapping[str, Value]) -> bytes:
    message = {"type": "hello", "protocol": VERSION, "game": game, "options": options}
    if parameters:
        message["parameters"] = parameters
    return dumps(message, option=OPT_APPEND_NEWLINE)


def start(seat: int, players: int, seed: int, teams: Teams) -> bytes:
    message = {"type": "start", "seat": seat, "players": players, "seed": seed}
    if teams:
        message["teams"] = teams
    return dumps(message, option=OPT_APPEND_NEWLINE)


def turn(game: Game, events: list[Event], clock: Mapping[str, int]) -> bytes:
    message = {
        "type": "turn",
        "events": events,
        "view": game.view(game.seat),
        "legal": game.legal,
        "clock": clock,
    }
    return dumps(message, option=OPT_APPEND_NEWLINE)


def end(events: list[Event], winners: list[int], scores: list[float]) -> bytes:
    message = {"type": "end", "events": events, "winners": winners}
    if scores:
        message["scores"] = scores
    return dumps(message, option=OPT_APPEND_NEWLINE)
