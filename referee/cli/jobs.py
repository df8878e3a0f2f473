"""Spreads deals over processes, and stops them cleanly."""

import multiprocessing
import os
import signal
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Self

from referee.match.bot_seat import Usage
from referee.match.bots import Bot
from referee.match.faults import Fault
from referee.match.loop import BLOCK_DEALS, Match
from referee.match.records import SavedGame
from referee.match.rules import Rules
from referee_sandbox.backends import Sandbox, open_sandbox
from referee_sandbox.cache import Cache
from referee_sandbox.errors import HostError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_REPORT_SECONDS = 0.1
WholeDeal = list[SavedGame]


@dataclass
class Task:
    bots: Sequence[Bot]
    seed: str
    deals: Sequence[int]
    forfeits: dict[str, Fault] = field(default_factory=dict)


class _Stop(Exception):
    pass


class _Job:
    """A child process that plays tasks. A signal only sets a flag, so no clean-up is cut short."""

    def __init__(self, pipe: Connection, rules: Rules, parent: int) -> None:
        self._pipe, self._rules, self._parent = pipe, rules, parent
        self._stopping, self._report_at = False, 0.0
        self._deals: list[WholeDeal] = []
        self._games = 0

    def run(
        self, sandbox_name: str, cache: Cache, secrets: Sequence[Any], core: int | None
    ) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: setattr(self, "_stopping", True))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        if core is not None:
            os.sched_setaffinity(0, {core})
        with suppress(_Stop, BrokenPipeError, EOFError):
            try:
                with open_sandbox(sandbox_name, cache, secrets) as sandbox:
                    while True:
                        while not self._pipe.poll(_REPORT_SECONDS):
                            self._tick()
                        if not (task := self._pipe.recv()):
                            return
                        self._play(sandbox, task)
            except (HostError, OSError) as error:
                self._pipe.send(("failed", str(error)))

    def _play(self, sandbox: Sandbox, task: Task) -> None:
        sandbox.release_idle()
        match = Match(sandbox, self._rules, task.bots, task.seed, self._tick)
        match.forfeits, match.on_game = task.forfeits, self._count
        try:
            for deal in match.play(task.deals):
                self._deals.append(deal)
        except _Stop:
            pass
        finally:
            self._report()
        self._pipe.send(("done", match.usage, match.forfeits))
        self._tick()

    def _count(self, _: SavedGame) -> None:
        self._games += 1

    def _tick(self) -> None:
        if self._stopping:
            raise _Stop
        if time.monotonic() > self._report_at:
            self._stopping = os.getppid() != self._parent
            self._report()

    def _report(self) -> None:
        self._report_at = time.monotonic() + _REPORT_SECONDS
        if self._games or self._deals:
            self._pipe.send(("played", self._games, self._deals))
            self._games, self._deals = 0, []


def _run_job(
    pipe: Connection, inherited: list[Connection], rules: Rules, parent: int, *rest: Any
) -> None:
    for other in inherited:  # or a write to a dead parent would block instead of failing
        other.close()
    _Job(pipe, rules, parent).run(*rest)


@dataclass
class _Running:
    task: Task
    deals: deque[WholeDeal] = field(default_factory=deque)
    yielded: int = 0
    is_done: bool = False


class Jobs:
    """Inside the block, Ctrl-C sets `interrupted` and makes `play` end with what it has."""

    def __init__(self, sandbox: Sandbox, rules: Rules, count: int) -> None:
        self._sandbox, self._rules, self._count = sandbox, rules, count
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, _Running] = {}
        self.usage: dict[str, Usage] = defaultdict(Usage)
        self.forfeits: dict[str, Fault] = {}
        self.games_played = 0
        self.interrupted = self._stopping = False

    def __enter__(self) -> Self:
        self._handlers = {each: signal.signal(each, self._interrupt) for each in _STOP_SIGNALS}
        return self

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True

    def _idle_job(self) -> Connection:
        for pipe in self._processes.keys() - self._busy.keys():
            return pipe
        forks = sys.platform == "linux"
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        ours, theirs = context.Pipe()
        # A table takes turns, so it runs fastest on one core. Spare cores are left to the kernel.
        cores = sorted(os.sched_getaffinity(0)) if forks else []
        core = cores[len(self._processes)] if len(cores) == self._count else None
        sandbox, inherited = self._sandbox, [ours, *self._processes] if forks else []
        process = context.Process(
            target=_run_job,
            args=(
                theirs,
                inherited,
                self._rules,
                os.getpid(),
                sandbox.name,
                sandbox.cache,
                sandbox.secrets,
                core,
            ),
        )
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)  # until it has its own handlers
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        theirs.close()
        self._processes[ours] = process
        return ours  # type: ignore[no-any-return]

    def play(
        self,
        tasks: Iterator[Task | None],
        on_progress: Callable[[], None],
        *,
        in_order: bool = True,
    ) -> Iterator[tuple[Task, int, WholeDeal]]:
        """Each deal with its number. The next task is asked for only when a job is free.

        It ends when there is none, and none is running.
        """
        running: list[_Running] = []
        while True:
            if self.interrupted:
                self._stop()
            while (
                not self._stopping
                and len(self._busy) < self._count
                and sum(len(each.deals) for each in running[1:]) < self._count * BLOCK_DEALS
                and (task := next(tasks, None))
            ):
                pipe = self._idle_job()
                pipe.send(task)
                running.append(self._busy.setdefault(pipe, _Running(task)))
            if not running:
                return
            self._listen()
            on_progress()
            for each in running.copy():
                while each.deals:
                    each.yielded += 1
                    yield each.task, each.task.deals[each.yielded - 1], each.deals.popleft()
                if each.is_done:
                    running.remove(each)
                elif in_order:
                    break

    def _listen(self) -> None:
        for pipe in wait(list(self._busy), _REPORT_SECONDS):
            assert isinstance(pipe, Connection)
            try:
                kind, *content = pipe.recv()
            except (EOFError, ConnectionResetError):
                kind, content = "failed", ["A process that was playing games was killed."]
                if self._stopping or self.interrupted:
                    kind, content = "done", [{}, {}]
            if kind == "played":
                self.games_played += content[0]
                self._busy[pipe].deals += content[1]
                continue
            self._busy.pop(pipe).is_done = True
            if kind == "failed":
                raise HostError(content[0])
            for name, usage in content[0].items():
                self.usage[name].add(usage)
            self.forfeits |= content[1]

    def _stop(self) -> None:
        if not self._stopping:
            self._stopping = True
            for pipe in self._busy:
                self._processes[pipe].terminate()

    def __exit__(self, *_: object) -> None:
        self._stop()
        while self._busy:
            with suppress(HostError):
                self._listen()
        for pipe in self._processes:
            with suppress(OSError):
                pipe.send(None)
            pipe.close()
        for process in self._processes.values():
            process.join()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
