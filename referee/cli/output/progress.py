"""How far a long run has got."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from referee.cli.output.terminal import progress_bar, remark
from referee.runner.tournament import TournamentProgress
from referee.tournament.budget import duration

_REMARK_SECONDS = 60


@contextmanager
def tournament_progress() -> Iterator[Callable[[TournamentProgress], None]]:
    """Shows progress as a bar on a terminal, and otherwise as a line each minute."""
    remark_at = time.monotonic() + _REMARK_SECONDS

    def tell(progress: TournamentProgress) -> None:
        nonlocal remark_at
        games, ahead, may_stop_early = progress
        at_most = "at most " if may_stop_early else ""
        total = games + ahead.games_left
        words = f"{games:,} of {at_most}{total:,} games"
        if ahead.seconds_left:
            words += f", {at_most}{duration(ahead.seconds_left)} left"
        if ahead.precision and not may_stop_early:
            words += f", to about ±{ahead.precision:.0f} Elo"
        show(games, total, words)
        if time.monotonic() > remark_at and not sys.stderr.isatty():
            remark_at = time.monotonic() + _REMARK_SECONDS
            remark(words)

    with progress_bar() as show:
        yield tell
