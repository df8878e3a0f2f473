"""Plays a round robin within a budget, and goes on from where an earlier start stopped."""

import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import IO, NamedTuple

import orjson

from referee.match.bots import ReadyBot
from referee.match.deals import new_seed
from referee.match.rules import Rules
from referee.runner.job import Task, WholeDeal
from referee.runner.jobs import Jobs
from referee.runner.tally import Tally
from referee.runner.tournament_file import (
    DIGEST_LENGTH,
    CannotGoOn,
    DealMark,
    read_deals,
    write_deal,
)
from referee.tournament.budget import Budget, Forecast, forecast
from referee.tournament.ratings import USUAL_PRIZE_PLACES, Outcome, Standing
from referee.tournament.stages import Booking, Entry, Pairing, RoundRobin

_WORTH_PLANNING_AGAIN = 1.01
"""How much the games that the hours come to must have grown."""


class TournamentProgress(NamedTuple):
    games: int
    ahead: Forecast
    may_stop_early: bool


def least_games(bots: int, seats: int) -> int:
    """The number of games that gives each bot one deal."""
    table_size = min(bots, seats)
    return math.ceil(bots / table_size) * table_size


class Tournament:
    def __init__(
        self,
        rules: Rules,
        bots: Sequence[ReadyBot],
        budget: Budget,
        seed: str | None,
        top: int | None = None,
        packages: Sequence[str] = (),
    ) -> None:
        """With `top` it aims at so many places, and the budget is only a limit."""
        self._top = top
        self._rules = rules
        self._packages = list(packages)
        self._budget = budget
        self._bots = {bot.name: bot for bot in sorted(bots, key=lambda bot: bot.name)}
        self._is_seed_fixed = seed is not None
        self.seed = new_seed() if seed is None else seed
        self.tally = Tally()
        self._booked_deals: Counter[tuple[str, ...]] = Counter()
        self._outcomes: dict[tuple[str, ...], Counter[Outcome]] = defaultdict(Counter)
        self._dealt: dict[str, set[int]] = defaultdict(set)
        """The deals that each table's seed has been used for."""
        self._deals_in_play = 0
        self._earlier_seconds = 0.0
        self._earlier_games = 0
        self._started = time.monotonic()
        self._expected_games = 0
        self._games_each = 0

    def resume(self, file: IO[bytes]) -> None:
        for mark, deal in read_deals(file):
            self._adopt(mark, file.name)
            lineup = tuple(mark.bots)
            dealt = self._dealt[self._seed_of(lineup)]
            if mark.number not in dealt:
                dealt.add(mark.number)
                self._booked_deals[lineup] += 1
                self._count(lineup, deal)
        self._earlier_games = self.tally.games

    def _adopt(self, mark: DealMark, path: str) -> None:
        if mark.rules.settings != self._rules.settings:
            theirs = orjson.dumps(mark.rules.settings).decode()
            raise CannotGoOn(f"{path} was played under other rules: {theirs}.")
        if not mark.rules.agrees_with(self._rules):
            raise CannotGoOn(
                f"The rules of {mark.rules.game} have changed since {path} was begun, so its games"
                " can't be rated together with new ones. Save to another file."
            )
        if mark.packages != self._packages:
            listed = ", ".join(mark.packages) or "none"
            raise CannotGoOn(f"{path} was played with other Python packages: {listed}.")
        if self._is_seed_fixed and self.seed != mark.seed:
            raise CannotGoOn(f"{path} was played with the seed {mark.seed}.")
        for name, digest in mark.bots.items():
            if name in self._bots and not self._bots[name].digest.startswith(digest):
                raise CannotGoOn(
                    f"{name} has changed since {path} was begun. Rename it, or start anew."
                )
        self.seed = mark.seed
        self._is_seed_fixed = True
        self._earlier_seconds = max(self._earlier_seconds, mark.seconds)

    def _seed_of(self, lineup: Sequence[str]) -> str:
        return json.dumps([self.seed, *sorted(lineup)])

    def _count(self, lineup: tuple[str, ...], deal: WholeDeal) -> None:
        self._outcomes[lineup][self.tally.count(deal)] += 1

    def _stage(self, budget: float | None) -> RoundRobin:
        # Sorted, since even a fit's rounding must not depend on which job finished first.
        bookings = [
            Booking(lineup, deals, is_played=True, outcomes=sorted(self._outcomes[lineup].items()))
            for lineup, deals in sorted(self._booked_deals.items())
        ]
        entries = [Entry(name) for name in self._bots]
        return RoundRobin(
            entries=entries,
            bookings=bookings,
            seats=self._rules.sides,
            scale=self._rules.edition.scale,
            budget=budget,
            prize_places=self._top or USUAL_PRIZE_PLACES,
            aims_at_prizes=self._top is not None,
        )

    def so_far(self) -> RoundRobin:
        """For its ratings and prospects."""
        return self._stage(None)

    def play(
        self, jobs: Jobs, file: IO[bytes] | None, on_progress: Callable[[TournamentProgress], None]
    ) -> None:
        self._started = time.monotonic()
        refit_at = self._started
        standings: list[Standing] = []

        def report() -> None:
            nonlocal refit_at, standings
            if (began := time.monotonic()) > refit_at and self.tally.games:
                standings = self.so_far().ratings.standings()
                refit_at = began + max(2, 50 * (time.monotonic() - began))
            games = self._earlier_games + jobs.games_played
            left = max(0, self._expected_games - games)
            ahead = forecast(left, self._games_each, self._pace(jobs), standings)
            on_progress(TournamentProgress(games, ahead, may_stop_early=self._top is not None))

        pairings = self._aimed_pairings(jobs) if self._top else self._pairings(jobs)
        tasks = (self._task(pairing) if pairing else None for pairing in pairings)
        for task, number, deal in jobs.play(tasks, report, in_order=False):
            self._count(tuple(bot.name for bot in task.bots), deal)
            self._deals_in_play -= 1
            if file:
                digests = {bot.name: bot.digest[:DIGEST_LENGTH] for bot in task.bots}
                seconds = round(self._seconds, 1)
                mark = DealMark(self.seed, number, self._rules, digests, seconds, self._packages)
                write_deal(file, mark, deal)

    @property
    def _seconds(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._started

    def _pace(self, jobs: Jobs) -> float | None:
        games = self._earlier_games + jobs.games_played
        return games / self._seconds if games else None

    @property
    def _booked_games(self) -> int:
        return sum(len(lineup) * deals for lineup, deals in self._booked_deals.items())

    def _expect(self, stage: RoundRobin) -> None:
        self._expected_games = self._booked_games + stage.games_left
        self._games_each = stage.share.games

    def _pairings(self, jobs: Jobs) -> Iterator[Pairing | None]:
        """Yields the matches to play, or None while it waits to learn the pace."""
        if self._budget.hours is None:
            self._expect(stage := self._stage(self._budget.games))
            yield from stage.owed()
            return
        # The pace is only known as play goes on, so hours are spent in steps, each of them even.
        spent_total = -1.0
        while True:
            total = self._budget.in_games(self._pace(jobs)) or 0
            if total <= spent_total * _WORTH_PLANNING_AGAIN:
                yield None
                continue
            self._expect(whole := self._stage(total))
            booked = self._booked_games
            yield from self._stage(min(total, 2 * booked, (booked + total) / 2)).owed()
            if self._booked_games == booked:  # no smaller step is left
                yield from whole.owed()
                spent_total = total

    def _aimed_pairings(self, jobs: Jobs) -> Iterator[Pairing | None]:
        """Yields the matches to play, or None while it waits for a step's last results.

        Each step is planned from all the earlier ones, so the number of jobs makes no difference.
        """
        while True:
            booked = self._booked_games
            self._expect(stage := self._stage(self._budget.in_games(self._pace(jobs))))
            is_everyone_rated = all(name in stage.ratings for name in self._bots)
            for pairing in stage.owed():
                # The pace misleads if the contenders are the slowest bots, so the clock has a say.
                if is_everyone_rated and self._is_out_of_time:
                    return
                yield pairing
            if self._booked_games == booked:
                return
            while self._deals_in_play:
                yield None

    @property
    def _is_out_of_time(self) -> bool:
        return self._budget.hours is not None and self._seconds >= self._budget.hours * 3600

    def _task(self, pairing: Pairing) -> Task:
        seed = self._seed_of(pairing.lineup)
        dealt = self._dealt[seed]
        numbers = list(islice((number for number in count() if number not in dealt), pairing.deals))
        dealt.update(numbers)
        self._booked_deals[pairing.lineup] += pairing.deals
        self._deals_in_play += pairing.deals
        return Task([self._bots[name] for name in pairing.lineup], seed, numbers)
