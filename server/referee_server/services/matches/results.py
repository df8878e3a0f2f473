"""A finished match as it is stored, with its private parts apart from its games."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import bindparam, insert, update
from sqlalchemy.orm import Session

from referee.basics.text import Log
from referee.match.bot_seat import Usage
from referee.match.records import Remark, SavedGame
from referee.match.scoring import Result
from referee.tournament.ratings import outcome_of
from referee.tournament.ratings.outcomes import mean_worth
from referee.tournament.ratings.scores import mean_score_of
from referee_server.db import (
    Match,
    MatchGames,
    MatchKind,
    MatchState,
    Participant,
    Private,
    now,
    rated_name,
)
from referee_server.db.documents import Mishap, StoredMeanScore, stored_mean

LOG_BYTES = 64 * 1024
NOTE_BYTES = 256 * 1024
_ADD_GAMES = insert(MatchGames)
_SET_TALLY = update(Participant).filter_by(
    match_id=bindparam("its_match"), place=bindparam("its_place")
)


def pack(value: object) -> bytes:
    return zlib.compress(orjson.dumps(value), 4)


def unpack(packed: bytes) -> Any:
    return orjson.loads(zlib.decompress(packed))


class _Tally(NamedTuple):
    points: float
    faults: int
    first_fault: Mishap | None
    first_loss: Mishap | None


class PackedResult(NamedTuple):
    """A result that is ready to store. It is packed first, to keep the transaction short.

    A match's games name each bot by its place in the lineup, and the lists here go by place too.
    """

    games: int
    packed_games: bytes
    outcomes: list[Any]
    totals_by_deal: list[list[float]]
    """Each bot's wins, or its scores in a game of points."""
    seconds_each: list[float]
    tallies: list[_Tally]
    mean_scores: list[StoredMeanScore | None]
    private_parts: list[dict[str, Any] | None]


def name_of_place(place: int) -> str:
    return str(place)


def pack_result(
    lineup: Sequence[int], games: Sequence[SavedGame], usage: Mapping[str, Usage]
) -> PackedResult:
    rated = {name_of_place(place): rated_name(version) for place, version in enumerate(lineup)}
    deals: dict[str, list[SavedGame]] = {}
    for game in games:
        deals.setdefault(game.deal, []).append(game)
    outcomes = Counter(
        outcome_of(_as_rated(game, rated) for game in deal) for deal in deals.values()
    )
    worth = mean_worth(list(outcomes.items()))
    used = {name: usage.get(name) or Usage() for name in rated}
    return PackedResult(
        games=len(games),
        packed_games=pack([_public(game) for game in games]),
        outcomes=list(outcomes.items()),
        totals_by_deal=[[_taken(name, deal) for name in rated] for deal in deals.values()],
        seconds_each=[round(each.used_ns / 1e9, 3) for each in used.values()],
        tallies=[_tally(name, games) for name in rated],
        mean_scores=[_mean_score(name, list(deals.values()), worth) for name in rated],
        private_parts=[_private(name, games, each.log) for name, each in used.items()],
    )


def store_result(db: Session, match: Match, result: PackedResult, seconds: float) -> None:
    match.finished_at = now(db)  # first, since a query writes what has been changed so far
    match.state = MatchState.DONE
    match.lease = None
    match.error = None
    match.seconds = seconds
    match.seconds_each = result.seconds_each
    match.games = result.games
    match.outcomes = result.outcomes
    if match.kind == MatchKind.GRADING:
        match.points_by_deal = [totals[0] for totals in result.totals_by_deal]
    if match.kind == MatchKind.CUP:
        match.totals_by_deal = result.totals_by_deal
    # Past the session's bookkeeping, which would double the time for which all writers wait.
    connection = db.connection()
    connection.execute(_ADD_GAMES, {"match_id": match.id, "packed": result.packed_games})
    tallies = [
        tally._asdict() | {"mean_score": score, "its_match": match.id, "its_place": place}
        for place, (tally, score) in enumerate(zip(result.tallies, result.mean_scores, strict=True))
    ]
    connection.execute(_SET_TALLY, tallies)
    for place, private in enumerate(result.private_parts):
        if private:
            db.add(Private(match_id=match.id, place=place, **private))


def _public(game: SavedGame) -> dict[str, Any]:
    fields = game.as_json()
    fields.pop("notes", None)
    fields.pop("logs", None)
    fields["faults"] = [
        {key: value for key, value in fault.items() if key != "detail"} for fault in game.faults
    ]
    return fields


def _as_rated(game: SavedGame, rated: Mapping[str, str]) -> Result:
    result = game.result()
    return result._replace(sides=[rated.get(name, name) for name in result.sides])


def _taken(name: str, deal: Sequence[SavedGame]) -> float:
    if deal[0].edition.scale:
        return sum(game.score_of(name) for game in deal)
    return sum(game.points()[name] for game in deal)


def _mean_score(
    name: str, deals: Sequence[Sequence[SavedGame]], worth: float
) -> StoredMeanScore | None:
    whole = [deal for deal in deals if len(deal) == len(deals[0])]  # a check stops at a fault
    if not (whole and (scale := whole[0][0].edition.scale)):
        return None
    totals = [_taken(name, deal) for deal in whole]
    return stored_mean(mean_score_of(totals, len(whole[0]), worth, scale))


def _tally(name: str, games: Sequence[SavedGame]) -> _Tally:
    points = 0.0
    faults: list[Mishap] = []
    first_loss = None
    for number, game in enumerate(games, 1):
        points += game.points()[name]
        won = any(game.seats[seat] == name for seat in game.winners)
        if fault := next((each for each in game.faults if game.seats[each["seat"]] == name), None):
            move = fault["at"] + 1
            faults.append(Mishap(game=number, seat=fault["seat"], move=move, kind=fault["kind"]))
        elif not (won or first_loss):
            first_loss = Mishap(game=number, seat=game.seats.index(name), move=len(game.moves))
    return _Tally(points, len(faults), next(iter(faults), None), first_loss)


def _private(name: str, games: Sequence[SavedGame], log: Log) -> dict[str, Any] | None:
    details: dict[str, str] = {}
    remarks: dict[str, dict[str, list[Remark]]] = {}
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
