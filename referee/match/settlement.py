"""How a game came out, once faults are taken into account."""

from collections.abc import Mapping
from typing import NamedTuple

from referee.games import Game
from referee.match.broken_rules import broken
from referee.match.records import SavedGame


class Settlement(NamedTuple):
    winners: list[int]
    scores: list[float]
    """Empty unless it is a game of points that some bot started."""


def settle(record: SavedGame, game: Game) -> Settlement | None:
    """None while play must go on. A fault counts against the whole team."""
    scale = record.edition.scale
    seats = range(len(record.seats))
    is_plain = not (record.faults or scale or record.edition.teams)
    if is_plain and game.winners and (named := set(game.winners)).issubset(seats):
        return Settlement([seat for seat in seats if seat in named], [])  # as nearly always
    faulted = {record.seats[fault["seat"]] for fault in record.faults}
    teams = record.edition.teams_at(len(seats))
    sound_teams = [
        team for team in teams if faulted.isdisjoint(record.seats[seat] for seat in team)
    ]
    sound = sorted(seat for team in sound_teams for seat in team)
    if faulted and len({record.seats[team[0]] for team in sound_teams}) <= 1:
        if not (scale and sound):
            return Settlement(sound, [])
        return Settlement(
            sound, [_plain(scale.clear_win if s in sound else scale.low) for s in seats]
        )
    if game.winners is None:
        return None
    if not set(game.winners) <= set(seats):
        raise broken(record.game, f"gave the winners {game.winners}", record.moves)
    won = [team for team in sound_teams if not set(team).isdisjoint(game.winners)]
    winners = sorted(seat for team in won for seat in team)
    if not scale:
        return Settlement(winners or sound, [])
    given = getattr(game, "scores", None)
    if given is None or isinstance(given, Mapping):
        raise broken(record.game, "ended without setting `scores` to a list", record.moves)
    scores = [_plain(score) for score in given]
    if len(scores) != len(seats) or not all(scale.low <= each <= scale.high for each in scores):
        allowed = f"a score from {scale.low:g} to {scale.high:g} for each seat"
        raise broken(record.game, f"gave the scores {scores}, and not {allowed},", record.moves)
    scores = [scores[seat] if seat in sound else _plain(scale.low) for seat in seats]
    best = max(scores[seat] for seat in sound)
    leaders = [team for team in sound_teams if any(scores[seat] == best for seat in team)]
    return Settlement(winners or sorted(seat for team in leaders for seat in team), scores)


def _plain(score: float) -> float:
    """A whole number is written without a point, which bots in every language can read."""
    return int(score) if float(score).is_integer() and abs(score) < 2**53 else float(score)
