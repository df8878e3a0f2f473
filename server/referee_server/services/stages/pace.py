"""How quickly a stage's matches are played, and so how many to queue.

Only a few seconds of play are queued, so that what is queued was chosen from fresh facts.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from referee.tournament.budget import Forecast, forecast
from referee.tournament.stages import Ladder, Pairing, RatedStage
from referee_server.services.matches.queue import MATCH_SECONDS
from referee_server.services.stages.bookings import BookedMatch

MOST_AT_ONCE = 400
"""Of the matches that are queued whatever the pace: first ones, and grading."""
_MOST_QUEUED = 4000
_AHEAD_SECONDS = 3
_AHEAD_FITS = 5
"""Where a fit is slow, the queue must last for so many of them as well."""
_RECENT_MATCHES = 200


class Pace(NamedTuple):
    workers: int
    games_a_second: float | None
    match_seconds: float


def pace_of(matches: Sequence[BookedMatch], workers: int) -> Pace:
    played = [each for each in matches if each.booking.is_played and not each.is_for_spare_time]
    if not (seconds := sum(each.seconds for each in played)):
        return Pace(workers, None, match_seconds=1)
    recent = played[-_RECENT_MATCHES:]
    games = sum(each.booking.games for each in played)
    match_seconds = sum(each.seconds for each in recent) / len(recent)
    return Pace(workers, workers * games / seconds, max(match_seconds, 0.01))


def next_pairings(
    stage: RatedStage, queued: Sequence[BookedMatch], pace: Pace, fit_seconds: float
) -> list[Pairing]:
    """The pairings to queue: enough to keep the workers busy, and each new version's first."""
    ahead_seconds = _AHEAD_SECONDS + _AHEAD_FITS * fit_seconds
    wanted = pace.workers * max(2, math.ceil(ahead_seconds / pace.match_seconds))
    # A ladder piles up no long matches, since a quick newcomer would wait behind them all.
    room_seconds = pace.workers * max(ahead_seconds, MATCH_SECONDS)

    def length(lineup: Sequence[str]) -> float:
        if isinstance(stage, Ladder):
            return min(sum(stage.expected_seconds(lineup)), MATCH_SECONDS)
        return 0

    awaited = [each for each in queued if not each.is_for_spare_time]
    room_seconds -= sum(length(each.booking.lineup) for each in awaited)
    pairings: list[Pairing] = []
    for pairing in stage.owed():
        count = len(queued if pairing.is_for_spare_time else awaited) + len(pairings)
        if pairing.is_for_spare_time and count >= pace.workers:
            break
        is_enough = count >= wanted or room_seconds <= 0
        if count >= _MOST_QUEUED or (
            is_enough and not (pairing.is_urgent and count < MOST_AT_ONCE)
        ):
            break
        pairings.append(pairing)
        room_seconds -= length(pairing.lineup)
    return pairings


def forecast_of(stage: RatedStage, queued: Sequence[BookedMatch], pace: Pace) -> Forecast:
    left = sum(each.booking.games for each in queued)
    if next(stage.owed(), None):
        left += stage.games_left
    return forecast(left, stage.share.games, pace.games_a_second, stage.standings())
