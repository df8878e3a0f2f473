"""Spreads the coach's playouts over this machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import count
from random import Random

from referee.basics.errors import HostError
from referee.basics.system import system
from referee.coach.casebook import Casebook
from referee.coach.playouts import Experiment, Laboratory, Outlook, Results, Tryout

_PLAYOUTS_AT_ONCE = 100
_PROBE_SECONDS = 0.5
_book: Casebook
"""In a child process, what its experiments are about."""


@contextmanager
def laboratory_for(
    book: Casebook, jobs: int, on_progress: Callable[[int], None] = lambda _: None
) -> Iterator[Laboratory]:
    """`on_progress` is told of each few playouts that are done."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(min(jobs, system.MOST_JOBS), context, _begin, (book,))

    def run(experiments: Sequence[Experiment]) -> list[Results]:
        results = []
        batches = list(batches_of(experiments))
        try:
            for batch, done in zip(batches, pool.map(_run, batches), strict=True):
                results += done
                on_progress(sum(each.playouts for each in batch))
        except BrokenProcessPool as error:
            raise HostError("A process that was playing games out was killed.") from error
        return results

    try:
        yield run
    finally:
        pool.shutdown(cancel_futures=True)


def playouts_within(seconds: float, wanted: int, book: Casebook, laboratory: Laboratory) -> int:
    """As many as are wanted, or fewer if a short trial shows that they would take too long."""
    rng = Random(0)

    def probe() -> Experiment:
        if book.can_judge and book.decisions:
            index = rng.randrange(len(book.decisions))
            return Tryout(index, [book.decisions[index].played] * 2, 2, 0)
        game = rng.choice(list(book.cases))
        return Outlook(game, rng.randint(0, len(book.cases[game].record.moves)), 20, 0)

    laboratory([probe()])  # which starts the processes
    for doubling in count(3):
        probes = [probe() for _ in range(2**doubling)]
        began = time.monotonic()
        laboratory(probes)
        taken = max(time.monotonic() - began, 1e-6)
        affordable = int(sum(each.playouts for each in probes) * seconds / taken)
        if affordable >= 2 * wanted or taken >= _PROBE_SECONDS:
            break
    return min(wanted, affordable)


def batches_of(experiments: Sequence[Experiment]) -> Iterator[list[Experiment]]:
    batch = []
    playouts = 0
    for experiment in experiments:
        batch.append(experiment)
        playouts += experiment.playouts
        if playouts >= _PLAYOUTS_AT_ONCE:
            yield batch
            batch = []
            playouts = 0
    if batch:
        yield batch


def _begin(book: Casebook) -> None:
    global _book
    _book = book
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and stops the pool
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _run(batch: Sequence[Experiment]) -> list[Results]:
    return [experiment.run(_book) for experiment in batch]
