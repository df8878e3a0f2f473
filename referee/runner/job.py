"""A child process that plays tasks, and what it reports."""

import pickle
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from referee.basics.errors import HostError
from referee.basics.system import system
from referee.match.bot_seat import Usage
from referee.match.bots import ReadyBot
from referee.match.faults import Fault
from referee.match.forfeits import FaultHistory, Forfeits
from referee.match.loop import MatchLoop
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee_sandbox.backends import Sandbox, reopen_sandbox
from referee_sandbox.cache import Cache

REPORT_SECONDS = 0.1
WholeDeal = list[SavedGame]


@dataclass
class Task:
    bots: Sequence[ReadyBot]
    seed: str
    deals: Sequence[int]
    forfeits: dict[str, Fault] = field(default_factory=dict)
    histories: dict[str, FaultHistory] = field(default_factory=dict)
    pass_seconds: float | None = None
    """If it is set, only as many deals are played as fit into one block with passes this long."""


class Played(NamedTuple):
    games: int
    deals: list[bytes]
    """Pickled, which is how they wait in least memory for their turn to be saved."""


class Done(NamedTuple):
    usage: dict[str, Usage]
    forfeits: dict[str, Fault]
    histories: dict[str, FaultHistory]


class _Stop(Exception):
    pass


class Job:
    """A child process that plays tasks. A signal only sets a flag, so no clean-up is cut short."""

    def __init__(self, pipe: Connection, sandbox: Sandbox, rules: Rules) -> None:
        self._pipe = pipe
        self._rules = rules
        self._sandbox: tuple[str, Cache, Sequence[Path]]
        self._sandbox = sandbox.name, sandbox.cache, sandbox.secrets
        self._stopping = False
        self._report_at = 0.0
        self._deals: list[bytes] = []
        self._games = 0

    def run(self, inherited: list[Connection]) -> None:
        for other in inherited:  # or a write to a dead parent would block instead of failing
            other.close()
        for number in system.STOP_SIGNALS:
            signal.signal(number, lambda *_: setattr(self, "_stopping", True))
        system.release_stop_signals()
        sys.stdout = sys.stderr  # a game's own `print`s must not get into the result
        self._started = time.monotonic()
        with suppress(_Stop, BrokenPipeError, EOFError):
            try:
                with reopen_sandbox(*self._sandbox) as sandbox:
                    while task := self._next_task():
                        self._play(sandbox, task)
            except (HostError, OSError) as error:
                self._pipe.send(HostError(str(error)))

    def _next_task(self) -> Task | None:
        while not self._stopping:
            if self._pipe.poll(REPORT_SECONDS):
                task: Task | None = self._pipe.recv()
                return task
        return None

    def _play(self, sandbox: Sandbox, task: Task) -> None:
        sandbox.release_idle()
        match = MatchLoop(sandbox, self._rules, task.bots, task.seed, self._tick)
        match.forfeits = Forfeits(task.histories, task.forfeits)
        match.on_game = self._count
        if task.pass_seconds:
            deals = match.play_block(task.deals, task.pass_seconds)
        else:
            deals = match.play(task.deals, self._started)
        try:
            for deal in deals:
                self._deals.append(pickle.dumps(deal))
        except _Stop:
            pass
        finally:
            self._report()
        self._pipe.send(Done(match.usage, match.forfeits.faults, dict(match.forfeits.histories)))

    def _count(self, _: SavedGame) -> None:
        self._games += 1

    def _tick(self) -> None:
        if self._stopping:
            raise _Stop
        if time.monotonic() > self._report_at:
            if self._pipe.poll():  # during a task, that is the word to stop, or the parent's end
                raise _Stop
            self._report()

    def _report(self) -> None:
        self._report_at = time.monotonic() + REPORT_SECONDS
        if self._games or self._deals:
            self._pipe.send(Played(self._games, self._deals))
            self._games = 0
            self._deals = []
