"""Picks a round robin's next matches."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from referee.tournament.budget import Budget, Forecast, forecast
from referee.tournament.ratings import Standing
from referee.tournament.schedule import Pairing, Schedule
from referee_server.db import RoundRobin, Version
from referee_server.services import queue

_MOST_QUEUED = 400
_RECENT_MATCHES = 200
_UNKNOWN_SECONDS = 2 * queue.MATCH_SECONDS
"""A version is taken to be slow until its first match shows otherwise."""


def _seconds_each(match: Any) -> list[float]:
    """Format 0001 kept only the whole match's time."""
    return list(match.seconds_each or [match.seconds / len(match.lineup)] * len(match.lineup))


def _usual_seconds(done: Sequence[Any]) -> dict[str, float]:
    """What each version took in its latest match."""
    return {
        str(version): seconds
        for match in done
        for version, seconds in zip(match.lineup, _seconds_each(match), strict=True)
    }


class Plan:
    """`field` has the versions that play now, and `matches` the rows of all that count."""

    def __init__(
        self,
        robin: RoundRobin,
        versions: Mapping[str, Version],
        field: Mapping[str, Version],
        standings: Sequence[Standing],
        matches: Sequence[Any],
        workers: int,
    ) -> None:
        self._robin, self._standings, self._workers = robin, standings, workers
        self._is_ladder, contest = robin.kind == "ladder", robin.contest
        owners = {name: each.bot.entrant_id for name, each in versions.items()}
        self._regulars = [name for name, each in field.items() if not each.bot.is_guest]
        self._schedule = Schedule(
            {name: owners[name] for name in self._regulars},
            robin.rules["players"],
            {each.name: each.elo for each in standings},
            is_ladder=self._is_ladder,
            retired={name: owner for name, owner in owners.items() if name not in field},
            guests=[name for name, each in field.items() if each.bot.is_guest],
        )
        done = [row for row in matches if row.state == "done"]
        self._usual_seconds = _usual_seconds(done)
        self._queued: list[int] = []
        """The games of each match that is still to be played."""
        self._queued_seconds = 0.0
        for row in matches:
            names = [str(each) for each in row.lineup]
            if row.state == "done":
                self._schedule.record(names, row.games, _seconds_each(row))
            else:
                self._promise(names, row.deals * len(names), row.state in queue.UNFINISHED)

        recent, seconds = done[-_RECENT_MATCHES:], sum(row.seconds for row in done)
        self._match_seconds = sum(row.seconds for row in recent) / len(recent) if recent else 1
        self._pace = workers * sum(row.games for row in done) / seconds if seconds else None
        budget = Budget(contest.final_games, contest.final_hours)
        if self._is_ladder:
            budget = Budget(contest.ladder_games, contest.ladder_hours)
        total = budget.in_games(self._pace)
        self._schedule.set_budget(total)
        # A ladder's budget sets each version's share, and new versions add to it. A final's is all.
        self._room = math.inf if self._is_ladder or total is None else total

    def _promise(self, names: list[str], games: int, is_queued: bool = True) -> None:
        seconds = [self._usual_seconds.get(name, _UNKNOWN_SECONDS) for name in names]
        self._schedule.record(names, games, seconds)
        if is_queued:
            self._queued.append(games)
            self._queued_seconds += min(sum(seconds), queue.MATCH_SECONDS)

    def fill_queue(self, seconds: float) -> list[Pairing]:
        """Enough for so much play, and a first match for each newcomer."""
        robin, schedule, queued = self._robin, self._schedule, self._queued
        wanted = self._workers * max(2, math.ceil(seconds / max(self._match_seconds, 0.01)))
        most_seconds = math.inf
        if self._is_ladder:
            most_seconds = self._workers * max(seconds, queue.MATCH_SECONDS)
        newcomers, pairings = self._regulars if self._is_ladder else [], []
        while not (robin.is_over or robin.contest.is_paused) and len(queued) < _MOST_QUEUED:
            newcomers = [name for name in newcomers if not schedule.has_played(name)]
            # Long matches are not piled up, since a quick newcomer would wait behind them all.
            is_full = len(queued) >= wanted or self._queued_seconds >= most_seconds
            if (is_full and not newcomers) or not (pairing := schedule.pick()):
                break
            is_over_budget = schedule.games + pairing.games > self._room
            if is_over_budget and all(map(schedule.has_played, self._regulars)):
                break
            self._promise(pairing.bots, pairing.games)
            pairings.append(pairing)
        return pairings

    def forecast(self) -> Forecast:
        left = 0
        if not self._robin.is_over and (self._queued or self._robin.contest.is_paused):
            left = sum(self._queued) + self._schedule.games_left
        return forecast(left, self._schedule.share, self._pace, self._standings)
