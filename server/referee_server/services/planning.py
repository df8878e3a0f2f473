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
        self._queued: list[int] = []
        """The games of each match that is still to be played."""
        for _, state, lineup, deals, games, *_ in matches:
            games = games if state == "done" else deals * len(lineup)
            self._schedule.record([str(each) for each in lineup], games)
            if state in queue.UNFINISHED:
                self._queued.append(games)

        done = [row for row in matches if row.state == "done"]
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

    def fill_queue(self, seconds: float) -> list[Pairing]:
        """Enough for so much play, and a first match for each newcomer."""
        robin, schedule, queued = self._robin, self._schedule, self._queued
        wanted = self._workers * max(2, math.ceil(seconds / max(self._match_seconds, 0.01)))
        newcomers, pairings = self._regulars if self._is_ladder else [], []
        while not (robin.is_over or robin.contest.is_paused) and len(queued) < _MOST_QUEUED:
            newcomers = [name for name in newcomers if not schedule.has_played(name)]
            if (len(queued) >= wanted and not newcomers) or not (pairing := schedule.pick()):
                break
            is_over_budget = schedule.games + pairing.games > self._room
            if is_over_budget and all(map(schedule.has_played, self._regulars)):
                break
            schedule.record(pairing.bots, pairing.games)
            pairings.append(pairing)
            queued.append(pairing.games)
        return pairings

    def forecast(self) -> Forecast:
        left = 0
        if not self._robin.is_over and (self._queued or self._robin.contest.is_paused):
            left = sum(self._queued) + self._schedule.games_left
        return forecast(left, self._schedule.share, self._pace, self._standings)
