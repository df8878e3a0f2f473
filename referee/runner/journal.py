"""A laboratory that can be stopped at any moment, and taken up again from what it wrote down."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import referee
from referee.coach.casebook import Casebook
from referee.coach.playouts import Experiment, Results
from referee.games import find_game
from referee.games.registry import is_plug_in
from referee.match.game_package import package_of
from referee.runner.laboratory import batches_of

JournalEntry = tuple[str, Any]
"""The digest of a question, and its answer, which JSON can hold."""
_Answer = TypeVar("_Answer")


class Journal:
    """Answers questions from an earlier run's entries, for as long as they are the same questions.

    At the first that differs, the rest of the entries are thrown away.
    """

    def __init__(
        self, entries: Sequence[JournalEntry], on_entry: Callable[[int, JournalEntry], None]
    ) -> None:
        """`on_entry` gets each new entry with its place. It replaces all from that place on."""
        self._earlier = entries
        self._on_entry = on_entry
        self._place = 0
        self.playouts = 0
        """Those that have been asked for, whether they were made now or earlier."""

    def answer(self, question: object, work_out: Callable[[], _Answer]) -> _Answer:
        digest = hashlib.sha256(repr(question).encode()).hexdigest()[:16]
        place = self._place
        self._place += 1
        if place < len(self._earlier) and self._earlier[place][0] == digest:
            known: _Answer = self._earlier[place][1]
            return known
        self._earlier = ()
        answer = work_out()
        self._on_entry(place, (digest, answer))
        return answer

    def run(self, book: Casebook, experiments: Sequence[Experiment]) -> list[Results]:
        """With its casebook given, this is a Laboratory."""
        return [rows for batch in batches_of(experiments) for rows in self._run_batch(book, batch)]

    def _run_batch(self, book: Casebook, batch: Sequence[Experiment]) -> list[Results]:
        self.playouts += sum(each.playouts for each in batch)
        return self.answer(batch, lambda: [each.run(book) for each in batch])


@cache
def code_digest(game: str) -> str:
    """Of the code that decides what an experiment on that game gives."""
    root = Path(referee.__file__).parent
    paths = [path for part in ("coach", "games", "match") for path in (root / part).rglob("*.py")]
    code = [path.read_bytes() for path in sorted(paths)]
    if is_plug_in(rules := find_game(game)):
        code += [content for _, content in sorted(package_of(rules).items())]
    return hashlib.sha256(b"".join(code)).hexdigest()
