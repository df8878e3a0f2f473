"""Spreads deals over processes, and stops them cleanly."""

import multiprocessing
import pickle
import signal
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Self, cast

from referee.basics.errors import HostError
from referee.basics.system import system
from referee.match.bot_seat import Usage
from referee.match.faults import Fault
from referee.match.forfeits import FaultHistory
from referee.match.loop import BLOCK_DEALS
from referee.match.rules import Rules
from referee.runner.job import REPORT_SECONDS, Done, Job, Played, Task, WholeDeal
from referee_sandbox.backends import Sandbox


@dataclass
class _Running:
    task: Task
    deals: deque[bytes] = field(default_factory=deque)
    yielded: int = 0
    is_done: bool = False


class Jobs:
    """A pool of jobs. While it is open, Ctrl-C sets `interrupted` and makes `play` end early."""

    def __init__(self, sandbox: Sandbox, rules: Rules, count: int) -> None:
        self._sandbox = sandbox
        self._rules = rules
        self._count = min(count, system.MOST_JOBS)
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, _Running] = {}
        self.usage: dict[str, Usage] = defaultdict(Usage)
        self.forfeits: dict[str, Fault] = {}
        self._histories: dict[str, FaultHistory] = defaultdict(FaultHistory)
        self.games_played = 0
        self.interrupted = self._stopping = False

    def __enter__(self) -> Self:
        self._handlers = {
            each: signal.signal(each, self._interrupt) for each in system.STOP_SIGNALS
        }
        return self

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True

    def _idle_job(self) -> Connection:
        for pipe in self._processes.keys() - self._busy.keys():
            return pipe
        forks = sys.platform == "linux"
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        ours, theirs = context.Pipe()
        job = Job(theirs, self._sandbox, self._rules)
        process = context.Process(target=job.run, args=([ours, *self._processes] if forks else [],))
        with system.stop_signals_held():  # until it has its own handlers
            process.start()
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
                task.histories = {bot.name: self._histories[bot.name] for bot in task.bots}
                pipe.send(task)
                running.append(self._busy.setdefault(pipe, _Running(task)))
            if not running:
                return
            self._listen()
            on_progress()
            for each in running.copy():
                while each.deals:
                    number = each.task.deals[each.yielded]
                    each.yielded = each.yielded + 1
                    yield each.task, number, pickle.loads(each.deals.popleft())
                if each.is_done:
                    running.remove(each)
                elif in_order:
                    break

    def _listen(self) -> None:
        try:
            ready = cast(list[Connection], wait(list(self._busy), REPORT_SECONDS))
        except InterruptedError:  # by Ctrl-C, on Windows
            return
        for pipe in ready:
            try:
                report: Played | Done | HostError = pipe.recv()
            except (EOFError, ConnectionError):
                killed = HostError("A process that was playing games was killed.")
                report = Done({}, {}, {}) if self._stopping or self.interrupted else killed
            if isinstance(report, Played):
                self.games_played += report.games
                self._busy[pipe].deals += report.deals
                continue
            self._busy.pop(pipe).is_done = True
            if isinstance(report, HostError):
                raise report
            for name, usage in report.usage.items():
                self.usage[name].add(usage)
            self.forfeits |= report.forfeits
            self._histories |= report.histories

    def _stop(self) -> None:
        if not self._stopping:
            self._stopping = True
            for pipe in self._busy:
                with suppress(OSError):
                    pipe.send(None)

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
