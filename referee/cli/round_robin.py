"""A tournament on the command line: its budget, its progress, and going on from a saved file."""

import codecs
import json
import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, count, islice
from typing import IO, Any

import orjson

from referee.cli.errors import Failure
from referee.cli.job import Task
from referee.cli.jobs import Jobs
from referee.cli.tally import Tally
from referee.cli.terminal import ShowProgress, counted, remark
from referee.match.bots import Bot
from referee.match.deals import new_seed
from referee.match.records import LONGEST_LINE, DamagedGame, SavedGame
from referee.match.rules import Rules
from referee.tournament.budget import Budget, duration, forecast
from referee.tournament.ratings import Ratings, Standing
from referee.tournament.schedule import Schedule

_MARK = "tournament"
"""The key in each saved game that holds what is needed to go on."""
_REMARK_SECONDS = 60


def _whole_lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each with its number. A power cut leaves part of a line at the end, or NULs, or both."""
    lines = iter(lambda: file.readline(LONGEST_LINE), b"")
    for number, line in enumerate(lines, 1):
        if b"\0" in line or not line.endswith(b"\n"):
            rest = chain([line.partition(b"\0")[2]], lines)
            if any(part.strip(b"\0 \r\n") for part in rest):
                raise Failure(
                    f"{file.name} is damaged at line {number}, and has more games after that."
                    " To go on from there, remove that line and all the later ones."
                )
        elif line.strip():
            yield number, line.removeprefix(codecs.BOM_UTF8)


class RoundRobin:
    def __init__(self, rules: Rules, bots: list[Bot], budget: Budget, seed: str | None) -> None:
        self._rules, self._budget, self._asked_seed = rules, budget, seed
        self._bots = {bot.name: bot for bot in sorted(bots, key=lambda bot: bot.name)}
        self._schedule = Schedule(dict.fromkeys(self._bots), rules.players)
        self._table_size = min(len(bots), rules.players)
        self._round = math.ceil(len(bots) / self._table_size)
        """The tables that it takes for every bot to play."""
        if budget.games is not None and budget.games < (least := self._round * self._table_size):
            raise Failure(f"One deal for each of {len(bots)} bots takes --games {least} or more.")
        self._dealt: dict[str, set[int]] = defaultdict(set)
        self._earlier_seconds = 0.0
        self.seed = new_seed() if seed is None else seed
        self.tally = Tally()

    def resume(self, file: IO[bytes]) -> None:
        """Count the file's whole deals, and cut off a last one that was being written."""
        deal: list[SavedGame] = []
        tables: Counter[tuple[str, ...]] = Counter()
        whole = 0
        for number, line in _whole_lines(file):
            try:
                fields = orjson.loads(line)
                deal.append(game := SavedGame.from_json(fields))
                mark = fields[_MARK]
                self._adopt(mark, file.name)
                if game.deal != deal[0].deal:
                    raise DamagedGame("a game of the deal before it is missing")
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                why = error if isinstance(error, DamagedGame) else "this is not a tournament's game"
                raise Failure(
                    f"{file.name}, line {number}: {why}. Save to another file."
                ) from error
            if len(deal) == len(mark["bots"]):
                dealt = self._dealt[self._seed_of(list(mark["bots"]))]
                if mark["number"] not in dealt:
                    dealt.add(mark["number"])
                    tables[tuple(mark["bots"])] += len(deal)
                    self.tally.count(deal)
                deal = []
                whole = file.tell()
        file.truncate(whole)
        file.seek(whole)
        for bots, games in tables.items():
            self._schedule.record(bots, games)
        if whole:
            remark(f"Going on from the {counted(self.tally.games, 'game')} in {file.name}.")

    def _adopt(self, mark: dict[str, Any], path: str) -> None:
        if mark["rules"] != vars(self._rules):
            raise Failure(
                f"{path} was played under other rules: {orjson.dumps(mark['rules']).decode()}."
            )
        if self._asked_seed not in (None, mark["seed"]):
            raise Failure(f"{path} was played with the seed {mark['seed']}.")
        for name, digest in mark["bots"].items():
            if name in self._bots and not self._bots[name].digest.startswith(digest):
                raise Failure(
                    f"{name} has changed since {path} was begun. Rename it, or start anew."
                )
        self.seed = self._asked_seed = mark["seed"]
        self._earlier_seconds = max(self._earlier_seconds, mark["seconds"])

    def _seed_of(self, names: list[str]) -> str:
        return json.dumps([self.seed, *sorted(names)])

    def play(self, pool: Jobs, file: IO[bytes] | None, show: ShowProgress) -> None:
        self._pool, self._show, self._earlier_games = pool, show, self.tally.games
        self._started = self._refit_at = time.monotonic()
        self._remark_at = self._started + _REMARK_SECONDS
        self._standings: list[Standing] = []
        for task, number, deal in pool.play(self._tasks(), self._progress, in_order=False):
            self.tally.count(deal)
            if file:
                mark = {
                    "seed": self.seed,
                    "number": number,
                    "rules": vars(self._rules),
                    "bots": {bot.name: bot.digest[:12] for bot in task.bots},
                    "seconds": round(self._seconds, 1),
                }
                file.write(b"".join(game.as_line(**{_MARK: mark}) for game in deal))
                file.flush()

    @property
    def _seconds(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._started

    @property
    def _pace(self) -> float | None:
        games = self._earlier_games + self._pool.games_played
        return games / self._seconds if games else None

    def _tasks(self) -> Iterator[Task | None]:
        """Whole rounds, each begun only if the budget has room for all of it."""
        schedule, budget = self._schedule, self._budget
        while True:
            total = budget.in_games(self._pace)
            # Time is shared out a little at once, since the pace is only known as play goes on.
            most = None if budget.hours is None else self._most_deals(total or 0)
            schedule.set_budget(total)
            for place in range(self._round):
                pairing = schedule.pick(most)
                if pairing and total is not None and schedule.games:
                    room = (budget.games or math.inf) - schedule.games
                    if place == 0 and budget.hours is not None:
                        room = min(room, (total - schedule.games) / self._round)
                    deals = int(min(pairing.deals, room // len(pairing.bots)))
                    pairing = pairing._replace(deals=deals) if deals > 0 else None
                if not pairing:
                    if not place:
                        yield None  # for now: as the pace shows, hours may come to more games
                    break
                schedule.record(pairing.bots, pairing.games)
                seed = self._seed_of(pairing.bots)
                dealt = self._dealt[seed]
                numbers = list(islice((n for n in count() if n not in dealt), pairing.deals))
                dealt.update(numbers)
                yield Task([self._bots[name] for name in pairing.bots], seed, numbers)

    def _most_deals(self, total: float) -> int:
        left = (total - self._schedule.games) / (self._round * self._table_size)
        played = self._schedule.games / (self._round * self._table_size)
        return max(1, int(min(left / 2, played)))

    def _progress(self) -> None:
        now, done = time.monotonic(), self._earlier_games + self._pool.games_played
        if now > self._refit_at and self.tally.outcomes:
            self._standings = Ratings(self.tally.outcomes.items()).standings()
            self._refit_at = now + max(2, 50 * (time.monotonic() - now))
        left = self._schedule.games - done + self._schedule.games_left
        ahead = forecast(left, self._schedule.share, self._pace, self._standings)
        words = f"{done:,} of {done + left:,} games"
        if ahead.seconds_left:
            words += f", {duration(ahead.seconds_left)} left"
        if ahead.precision:
            words += f", to about ±{ahead.precision:.0f} Elo"
        self._show(done, done + left, words)
        if now > self._remark_at and not sys.stderr.isatty():
            self._remark_at = now + _REMARK_SECONDS
            remark(words)
