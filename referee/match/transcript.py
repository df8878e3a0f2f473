"""What one seat of a saved game was sent."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.games import Event
from referee.games.dealing import opening_length
from referee.match import protocol
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.match.rules import MOVE_MS, RESERVE_MS


class Message(NamedTuple):
    line: bytes
    reply_key: str | None = None
    number: int = 0
    """Of the move that a turn asks for, from 1."""
    legal: Sequence[str] = ()
    played: str | None = None


def transcript(record: SavedGame, seat: int, until: int | None = None) -> Iterator[Message]:
    """What one seat was sent, up to move `until`, the bot's fault, or the game's end."""
    replay = Replay(record)
    game = replay.game
    steps = replay.steps()
    reserves = {pair[0]: pair[1] for pair in record.reserves}
    yield Message(protocol.hello(record.game, replay.options, record.parameters_at(seat)), "ready")
    yield Message(protocol.start(seat, len(record.seats), record.seeds[seat], record.edition.teams))

    faulted = [
        each["at"] for each in record.faults if record.seats[each["seat"]] == record.seats[seat]
    ]
    clock = {"move_ms": MOVE_MS, "reserve_ms": RESERVE_MS} | record.clock
    news: list[Event] = []
    opening = opening_length(replay.rules, replay.options)
    for at, move in enumerate([*record.moves, None]):
        if until and at >= until:
            return
        if game.seat == seat and at >= opening and (move or (game.legal and at in faulted)):
            played = None if at in faulted else move
            yield Message(protocol.turn(game, news, clock), "move", at + 1, game.legal, played)
            news = []
            clock["reserve_ms"] = reserves.get(at, clock["reserve_ms"])
        if at in faulted:
            return
        if move and (event := next(steps).event):
            news.append(event)
    yield Message(protocol.end(news, record.winners, record.scores))
