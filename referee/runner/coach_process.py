"""The coach in a process of its own, so that it can be stopped whatever a game's code is doing."""

import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import orjson

from referee.basics.errors import HostError
from referee.coach import review as reviews
from referee.coach.analysis import analyse, usual_playouts
from referee.coach.casebook import Casebook, casebook_of
from referee.coach.picks import Picks
from referee.coach.playouts import Experiment, Results
from referee.games import RuleError
from referee.match.broken_rules import BrokenRules
from referee.match.records import DamagedGame, SavedGame
from referee.runner.journal import Journal, JournalEntry, code_digest
from referee.runner.laboratory import playouts_within

_READING_SECONDS = 2
"""Each run begins by reading its games, so it takes no more of them than it can read in this."""
_FEWEST_PLAYOUTS = 200


class CoachJob(NamedTuple):
    games: list[tuple[int, dict[str, Any]]]
    """Saved games with their numbers, the oldest first."""
    bot: str | None
    """Whose analysis is wanted. With None, it is the review of the one game."""
    seconds: float
    """About how long all its playouts may take."""


class CoachRun:
    """What the process has said so far."""

    def __init__(self, journal: list[JournalEntry]) -> None:
        self.journal = journal
        self.progress = 0.0
        self.findings: dict[str, Any] | None = None
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen(self, seconds: float) -> None:
        """Returns early with the findings. Raises DamagedGame, BrokenRules or HostError."""
        until = time.monotonic() + seconds
        with suppress(queue.Empty):
            while self.findings is None and (left := until - time.monotonic()) > 0:
                self._hear(self.lines.get(timeout=left))

    def _hear(self, line: bytes) -> None:
        if not line.endswith(b"\n"):
            raise HostError("The coach's process ended without a result.")
        match orjson.loads(line):
            case ["entry", place, entry, progress]:
                self.journal[place:] = [entry]
                self.progress = progress
            case ["findings", findings]:
                self.findings = findings
            case ["damaged", why]:
                raise DamagedGame(why)
            case ["broken", why]:
                raise BrokenRules(why)


@contextmanager
def coach_at_work(job: CoachJob, journal: list[JournalEntry]) -> Iterator[CoachRun]:
    """It goes on from the journal, which grows. Leaving the block kills it."""
    run = CoachRun(journal)
    request = orjson.dumps([list(job), journal, sys.path]) + b"\n"
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for its parent to hear
    )

    def converse() -> None:
        with suppress(BrokenPipeError), process:
            assert process.stdin and process.stdout
            process.stdin.write(request)
            process.stdin.flush()
            for line in process.stdout:
                run.lines.put(line)
        run.lines.put(b"")

    threading.Thread(target=converse, daemon=True).start()
    try:
        yield run
    finally:
        process.kill()
        process.wait()


def findings_of(job: CoachJob, entries: Sequence[JournalEntry], say: Callable[..., None]) -> object:
    playouts = 0

    def on_entry(place: int, entry: JournalEntry) -> None:
        say("entry", place, entry, min(journal.playouts / max(playouts, 1), 1))

    journal = Journal(entries, on_entry)
    records = {number: SavedGame.from_json(fields) for number, fields in job.games}
    game = next(iter(records.values())).game
    # What depends on the clock is written down too, so that every run does the same work.
    numbers = journal.answer((code_digest(game), job), lambda: _readable(records, job.bot))
    book = casebook_of({number: records[number] for number in numbers}, job.bot)
    playouts = journal.answer("playouts", lambda: _affordable(book, job))
    laboratory = partial(journal.run, book)
    if job.bot is None:
        return reviews.review(book, laboratory, playouts)
    picks = Picks(job.bot)
    for number, record in records.items():
        picks.add(number, record)
    return analyse(book, picks, laboratory, playouts)


def _readable(records: dict[int, SavedGame], bot: str | None) -> list[int]:
    """The numbers of the latest games that still replay."""
    until = time.process_time() + _READING_SECONDS
    numbers: list[int] = []
    damage = DamagedGame()
    for number, record in reversed(records.items()):
        try:
            casebook_of({number: record}, bot)
            numbers.append(number)
        except DamagedGame as error:
            damage = error
        if numbers and time.process_time() > until:
            break
    if not numbers:
        raise damage
    return numbers[::-1]


def _affordable(book: Casebook, job: CoachJob) -> int:
    def laboratory(experiments: Sequence[Experiment]) -> list[Results]:
        return [each.run(book) for each in experiments]

    if job.bot and not book.can_judge:
        return 0
    wanted = usual_playouts(book) if job.bot else reviews.PLAYOUTS
    return max(playouts_within(job.seconds, wanted, book, laboratory), _FEWEST_PLAYOUTS)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    job, entries, sys.path[:] = orjson.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with os.fdopen(os.dup(1), "wb") as parent:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a game's own `print`s

        def say(*message: object) -> None:
            parent.write(orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")
            parent.flush()

        try:
            say("findings", findings_of(CoachJob(*job), entries, say))
        except DamagedGame as error:
            say("damaged", str(error))
        except (BrokenRules, RuleError) as error:
            say("broken", str(error))


if __name__ == "__main__":
    _main()
