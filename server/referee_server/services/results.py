"""A finished match as it is stored, with its private parts apart from its games."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy.orm import Session

from referee.match.bot_seat import Usage
from referee.match.records import SavedGame
from referee.tournament.outcomes import outcome_of
from referee_sandbox.text import Log
from referee_server.db import Match, MatchGames, Private, now

LOG_BYTES = 64 * 1024
NOTE_BYTES = 256 * 1024


def pack(value: object) -> bytes:
    return zlib.compress(orjson.dumps(value), 4)


def unpack(packed: bytes) -> Any:
    return orjson.loads(zlib.decompress(packed))


class Result:
    """Worked out before the transaction that stores it, to keep that short."""

    def __init__(
        self, lineup: Sequence[int], games: Sequence[SavedGame], usage: Mapping[str, Usage]
    ) -> None:
        self.games = len(games)
        deals: dict[str, list[tuple[list[str], list[int]]]] = {}
        versions = {str(place): str(version) for place, version in enumerate(lineup)}
        for game in games:
            seats = [versions.get(name, name) for name in game.seats]
            deals.setdefault(game.deal, []).append((seats, game.winners))
        self.deals = len(deals)
        self._outcomes = list(Counter(map(outcome_of, deals.values())).items())
        self._packed = pack([_public(game) for game in games])
        self._scores = [_score(str(place), games) for place in range(len(lineup))]
        used = {name: usage.get(name) or Usage() for name in versions}
        self._private = [_private(name, games, each.log) for name, each in used.items()]
        self._seconds_each = [round(each.used_ns / 1e9, 3) for each in used.values()]

    def store(self, db: Session, match: Match, seconds: float) -> None:
        match.state, match.lease, match.error = "done", None, None
        match.finished_at, match.seconds = now(db), seconds
        match.seconds_each = self._seconds_each
        match.games, match.outcomes = self.games, self._outcomes
        db.add(MatchGames(match_id=match.id, packed=self._packed))
        for each, score, private in zip(
            match.participants, self._scores, self._private, strict=True
        ):
            each.points, each.faults, each.first_fault, each.first_loss = score
            if private:
                db.add(Private(match_id=match.id, place=each.place, **private))


def _public(game: SavedGame) -> dict[str, Any]:
    fields = game.as_json()
    fields.pop("notes", None)
    fields.pop("logs", None)
    fields["faults"] = [
        {key: fault[key] for key in ("seat", "kind", "at")} for fault in game.faults
    ]
    return fields


def _score(name: str, games: Sequence[SavedGame]) -> tuple[float, int, Any, Any]:
    points, faults, first_fault, first_loss = 0.0, 0, None, None
    for number, game in enumerate(games, 1):
        won = game.points()[name]
        points += won
        if fault := next((each for each in game.faults if game.seats[each["seat"]] == name), None):
            faults += 1
            place = {"game": number, "seat": fault["seat"], "move": fault["at"] + 1}
            first_fault = first_fault or place | {"kind": fault["kind"]}
        elif not (won or first_loss):
            first_loss = {"game": number, "seat": game.seats.index(name), "move": len(game.moves)}
    return points, faults, first_fault, first_loss


def _private(name: str, games: Sequence[SavedGame], log: Log) -> dict[str, Any] | None:
    details: dict[str, str] = {}
    remarks: dict[str, dict[str, list[dict[str, Any]]]] = {}
    room = NOTE_BYTES
    for number, game in enumerate(games, 1):
        for fault in game.faults:
            # A forfeit's detail is the same for every later game, and is stored once.
            is_new = fault["detail"] != next(reversed(details.values()), None)
            if is_new and game.seats[fault["seat"]] == name:
                details[str(number)] = fault["detail"]
        for kind, entries in (("notes", game.notes), ("logs", game.logs)):
            for entry in entries:
                if game.seats[entry["seat"]] == name and (kind == "logs" or room > 0):
                    room -= len(entry["text"]) + 24 if kind == "notes" else 0
                    remarks.setdefault(str(number), {}).setdefault(kind, []).append(entry)
    text = log.text()
    if not (details or remarks or text):
        return None
    logs = pack({"log": text, "games": remarks}) if text or remarks else None
    return {"details": details, "logs": logs, "log_bytes": len(logs or b"")}
