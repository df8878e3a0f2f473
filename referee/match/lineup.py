"""The processes of the bots at a table, kept from game to game."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Self

from referee.match.bot_seat import BotSeat, Usage
from referee.match.bots import ReadyBot
from referee.match.faults import Fault
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee.match.seat import Seat
from referee.match.table import add_fault
from referee_sandbox.backends import Sandbox
from referee_sandbox.limits import Limits


class Lineup:
    def __init__(
        self,
        sandbox: Sandbox,
        rules: Rules,
        bots: Sequence[ReadyBot],
        usage: Mapping[str, Usage],
        tick: Callable[[], None],
    ) -> None:
        self._sandbox = sandbox
        self._rules = rules
        self._limits = Limits(rules.memory_mb)
        self._usage = usage
        self._tick = tick
        self._programs = {bot.name: bot.program for bot in bots}
        self._running: dict[str, list[BotSeat]] = {bot.name: [] for bot in bots}
        self.will_be_renewed = False
        """Whether fresh processes are sure to follow these, so that the sandbox can get ready."""
        self._has_warned_of_renewal = False
        self.launch_seconds = 0.0
        """The longest that it has taken to get a table ready."""
        self.seated_at = 0.0
        """When the latest game's processes were all ready."""

    def seat(self, record: SavedGame) -> dict[int, Seat]:
        """A ready process for each seat whose bot has no fault. New faults go in `record`."""
        faulted = {record.seats[fault["seat"]] for fault in record.faults}
        seats: dict[int, BotSeat] = {}
        started = time.monotonic()
        places: dict[str, list[int]] = {}
        missing: list[str] = []
        for name, running in self._running.items():
            if name in faulted or any(process.is_stopped for process in running):
                self._stop(running)
            if name not in faulted:
                places[name] = [seat for seat, each in enumerate(record.seats) if each == name]
                missing += [name] * (len(places[name]) - len(running))
        if missing or self.will_be_renewed != self._has_warned_of_renewal:
            self._launch(missing, [name for name in record.seats if name in places])
        for name, own in places.items():
            seats.update(zip(own, self._running[name], strict=False))
        for place, process in sorted(seats.items()):
            if not (process.is_ready or process.is_stopped):
                try:
                    process.greet(record.parameters_at(place))
                except Fault as fault:
                    add_fault(record, place, fault)
                    self._stop(self._running[record.seats[place]])
        self.seated_at = time.monotonic()
        self.launch_seconds = max(self.launch_seconds, self.seated_at - started)
        return {place: process for place, process in seats.items() if not process.is_stopped}

    def _launch(self, names: list[str], table: list[str]) -> None:
        """All are launched before any is waited for, so that they load side by side."""
        self._has_warned_of_renewal = self.will_be_renewed
        later = [self._programs[name] for name in table if self.will_be_renewed]
        self._sandbox.expect([self._programs[name] for name in names], self._limits, later)
        for name in names:
            process = self._sandbox.launch(self._programs[name], self._limits)
            self._running[name].append(BotSeat(process, self._rules, self._usage[name], self._tick))

    @staticmethod
    def _stop(processes: list[BotSeat]) -> None:
        with ExitStack() as every_one:
            while processes:
                every_one.callback(processes.pop().stop)

    def _take_all(self) -> list[BotSeat]:
        processes = [each for bot in self._running.values() for each in bot if not each.is_stopped]
        self._running = {name: [] for name in self._running}
        return processes

    def dismiss(self) -> None:
        """Let every process go. The next game gets fresh ones."""
        processes = self._take_all()
        try:
            for process in processes:
                process.dismiss()
            for process in processes:
                process.await_exit()
        finally:
            self._stop(processes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._sandbox.expect([], self._limits)
        if failure:
            self._stop(self._take_all())
        else:
            self.dismiss()
