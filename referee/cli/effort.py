"""How much work the coach does, and a laboratory with a progress bar to do it in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from referee.cli.output.terminal import progress_bar
from referee.coach.analysis import FEWEST_PLAYOUTS
from referee.coach.casebook import Casebook
from referee.coach.playouts import Laboratory
from referee.runner.laboratory import laboratory_for, playouts_within

SECONDS = 200


@dataclass
class Effort:
    jobs: int
    playouts: int | None = None
    seconds: float = SECONDS
    fewest: int = FEWEST_PLAYOUTS
    """It makes this many playouts even if they take too long."""

    @contextmanager
    def spent_on(self, book: Casebook, usual: int) -> Iterator[tuple[Laboratory, int]]:
        """A laboratory, and the playouts to make in it."""
        done = 0
        playouts = self.playouts

        def advance(more: int) -> None:
            nonlocal done
            done += more
            if playouts:
                show(min(done, playouts), playouts, "Playing imagined games")

        with progress_bar() as show, laboratory_for(book, self.jobs, advance) as laboratory:
            if not playouts:
                affordable = playouts_within(self.seconds, usual, book, laboratory)
                playouts = max(affordable, min(self.fewest, usual))
                done = 0
            yield laboratory, playouts
