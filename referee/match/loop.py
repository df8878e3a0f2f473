"""The one match loop, for the command line and for the server's workers."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from referee.match.bot_seat import Usage
from referee.match.bots import Bot
from referee.match.deals import Deal, seating
from referee.match.faults import FAULTS_TO_FORFEIT, Fault
from referee.match.lineup import Lineup
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee.match.table import Table, add_fault, new_record
from referee_sandbox.backends import Sandbox

BLOCK_DEALS = 1000
"""The most that are held in memory while they wait for their last rotation."""
_LONGEST_PASS_SECONDS = 10


class Match:
    """No process may see a deal twice, yet starting one costs more than a game. So a block of
    deals is played in passes, one rotation of each deal a pass, with fresh processes for each.

    `tick` is called often, and may raise to abandon the match.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        rules: Rules,
        bots: Sequence[Bot],
        seed: str,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self._sandbox, self._rules, self._bots, self._seed = sandbox, rules, bots, seed
        self._game, self._tick = rules.game_class, tick
        self.usage = {bot.name: Usage() for bot in bots}
        self.forfeits: dict[str, Fault] = {}
        self.on_game: Callable[[SavedGame], None] = lambda _: None
        self._streaks: Counter[str] = Counter()

    def play(self, deals: Sequence[int]) -> Iterator[list[SavedGame]]:
        """Each whole deal, in order. Blocks start short, so that an early stop has results."""
        started, done = time.monotonic(), 0
        while done < len(deals):
            seconds = min(1 + (time.monotonic() - started) / 2, _LONGEST_PASS_SECONDS)
            for games in self.play_block(deals[done:], seconds, worth_launches=10):
                done += 1
                yield games

    def play_block(
        self, deals: Sequence[int], pass_seconds: float, worth_launches: int = 0
    ) -> Iterator[list[SavedGame]]:
        """As many of the deals as the first pass gets through in its time, and at least one.

        That time is stretched to `worth_launches` times what the bots took to start.
        """
        count, block = len(self._bots), []
        with self._lineup() as lineup:
            started = time.monotonic()
            for number in deals[:BLOCK_DEALS]:
                deal = Deal(self._game, self._rules.players, self._seed, number)
                block.append((deal, [self._play(lineup, deal, 0)]))
                if len(block) == 1:
                    pass_seconds = max(pass_seconds, worth_launches * (self._seated_at - started))
                if time.monotonic() - started > pass_seconds:
                    break
        for each_pass in range(1, count):
            with self._lineup() as lineup:
                for deal, games in block:
                    games.append(self._play(lineup, deal, each_pass))
                    if each_pass == count - 1:
                        first = -deal.number % count
                        yield games[first:] + games[:first]

    def _lineup(self) -> Lineup:
        return Lineup(self._sandbox, self._rules, self._bots, self.usage, self._tick)

    def _play(self, lineup: Lineup, deal: Deal, each_pass: int) -> SavedGame:
        self._tick()
        # Each deal starts at another rotation, so a bot that fails in one seat only has no streak.
        order = seating(len(self._bots), self._rules.players, deal.number, deal.number + each_pass)
        record = new_record(self._rules, deal, [self._bots[bot].name for bot in order])
        for name, fault in self.forfeits.items():
            add_fault(record, record.seats.index(name), fault)
        seats = lineup.seat(record)
        self._seated_at = time.monotonic()
        Table(self._game, deal, record, seats).play()
        if record.faults or self._streaks:
            self._count_faults(record)
        self.on_game(record)
        return record

    def _count_faults(self, record: SavedGame) -> None:
        faults = {record.seats[fault["seat"]]: fault for fault in record.faults}
        self._streaks = Counter({name: self._streaks[name] + 1 for name in faults})
        for name, fault in faults.items():
            if self._streaks[name] >= FAULTS_TO_FORFEIT and name not in self.forfeits:
                why = f"It forfeited, after faults in {FAULTS_TO_FORFEIT} games in a row. The last:"
                self.forfeits[name] = Fault(fault["kind"], f"{why} {fault['detail']}")
