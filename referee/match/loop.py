"""The one match loop, for the command line and for the server's workers."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from referee.games.points import side_of
from referee.match.bot_seat import Usage
from referee.match.bots import ReadyBot
from referee.match.deals import Deal, seating
from referee.match.forfeits import Forfeits
from referee.match.lineup import Lineup
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee.match.table import Table, add_fault, new_record
from referee_sandbox.backends import Sandbox

BLOCK_DEALS = 1000
"""The most that are held in memory while they wait for their last rotation."""
_LONGEST_PASS_SECONDS = 10
_WORTH_LAUNCHES = 10
_LATER_PASS_LEEWAY = 2
"""A later pass may take so many times as long. Or a bot could be quick in the first pass only."""


class MatchLoop:
    """No process may see a deal twice, yet starting one costs more than a game. So a block of
    deals is played in passes, one rotation of each deal a pass, with fresh processes for each.
    Those of a block's last pass have not seen the next block, so they stay for its first.

    `tick` is called often, and may raise to abandon the match.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        rules: Rules,
        bots: Sequence[ReadyBot],
        seed: str,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self._sandbox = sandbox
        self._rules = rules
        self._bots = bots
        self._parameters = {bot.name: bot.parameters for bot in bots if bot.parameters}
        self._seed = seed
        self._game = rules.game_class
        self._side_of_seat = [side_of(rules.teams, seat) for seat in range(rules.players)]
        self._tick = tick
        self.usage = {bot.name: Usage() for bot in bots}
        self.forfeits = Forfeits()
        self.on_game: Callable[[SavedGame], None] = lambda _: None

    def play(self, deals: Sequence[int], since: float | None = None) -> Iterator[list[SavedGame]]:
        """Each whole deal, in order.

        So that an early stop has results, blocks start short, and grow with the time `since` the
        whole run began.
        """
        since = since or time.monotonic()
        done = 0
        with self._lineup() as lineup:
            while done < len(deals):
                seconds = min(1 + time.monotonic() - since, _LONGEST_PASS_SECONDS)
                for games in self._block(lineup, deals[done:], seconds, is_strict=False):
                    done += 1
                    yield games

    def play_block(self, deals: Sequence[int], pass_seconds: float) -> Iterator[list[SavedGame]]:
        """As many of the deals as every pass gets through in its time, and at least one."""
        with self._lineup() as lineup:
            yield from self._block(lineup, deals, pass_seconds, is_strict=True)

    @contextmanager
    def _lineup(self) -> Iterator[Lineup]:
        lineup = Lineup(self._sandbox, self._rules, self._bots, self.usage, self._tick)
        with self._sandbox.taking_turns(), lineup:
            yield lineup

    def _block(
        self, lineup: Lineup, deals: Sequence[int], pass_seconds: float, *, is_strict: bool
    ) -> Iterator[list[SavedGame]]:
        count = len(self._bots)
        block = []
        lineup.will_be_renewed = count > 1
        for number in deals[:BLOCK_DEALS]:
            deal = Deal(self._game, self._rules.players, self._seed, number)
            block.append((deal, [self._play(lineup, deal, 0)]))
            if len(block) == 1:
                started = lineup.seated_at  # start-up takes none of a pass's time
            if (seconds := time.monotonic() - started) > pass_seconds:
                # Another block means more launches, which a short one or a few deals don't repay.
                worth = min(_WORTH_LAUNCHES * lineup.launch_seconds, _LONGEST_PASS_SECONDS)
                if is_strict or (seconds > worth and len(block) <= 0.8 * len(deals)):
                    break
        most_seconds = _LATER_PASS_LEEWAY * pass_seconds if is_strict else math.inf
        for each_pass in range(1, count):
            lineup.dismiss()
            lineup.will_be_renewed = each_pass < count - 1
            for played, (deal, games) in enumerate(block, 1):
                games.append(self._play(lineup, deal, each_pass))
                if played == 1:
                    started = lineup.seated_at
                if each_pass == count - 1:
                    first = -deal.number % count
                    yield games[first:] + games[:first]
                if time.monotonic() - started > most_seconds:
                    block = block[:played]
                    break

    def _play(self, lineup: Lineup, deal: Deal, each_pass: int) -> SavedGame:
        self._tick()
        # Each deal starts at another rotation, so a bot that fails in one seat only has no streak.
        order = seating(len(self._bots), self._rules.sides, deal.number, deal.number + each_pass)
        names = [self._bots[order[side]].name for side in self._side_of_seat]
        record = new_record(self._rules, deal, names)
        record.parameters = self._parameters
        for name, fault in self.forfeits.faults.items():
            add_fault(record, record.seats.index(name), fault)
            record.faults[-1]["forfeit"] = True
        started = time.monotonic()
        Table(self._game, deal, record, lineup.seat(record)).play()
        if len(record.faults) > len(self.forfeits.faults):
            for bot in self._bots:
                self._sandbox.require_sound_files(bot.program)
        self.forfeits.count(record, time.monotonic() - started)
        self.on_game(record)
        return record
