"""Looks for teamwork in files of saved games, and finds the games in them that show it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from referee.cli.output.teamwork import GameInFile
from referee.match.records import DamagedGame, SavedGame, read_lines
from referee.tournament.ratings import Outcome, Ratings
from referee.tournament.teamwork import (
    Cast,
    Suspicion,
    TeamworkReport,
    Watchlist,
    look_for_teamwork,
)


def teamwork_in(
    files: Iterable[Path], outcomes: Counter[Outcome], ratings: Ratings
) -> tuple[TeamworkReport, list[list[GameInFile]]]:
    """The report, and the games to watch for each of its suspicions."""
    report = look_for_teamwork(outcomes.items(), ratings, _cast_of(ratings))
    return report, _games_to_watch(files, report.suspicions) if report.suspicions else []


def _cast_of(ratings: Ratings) -> Cast:
    """In a ladder's games, `ant@12` is an earlier version of `ant`."""
    bots = {name: re.sub(r"@\d+$", "", name) for name in ratings.arrays.names}
    return Cast({name: bot for name, bot in bots.items() if bot in ratings})


def _games_to_watch(
    files: Iterable[Path], suspicions: Sequence[Suspicion]
) -> list[list[GameInFile]]:
    watchlists = [Watchlist[GameInFile](each) for each in suspicions]
    for path in filter(Path.is_file, files):  # a pipe can't be read twice
        for number, (_, fields) in enumerate(read_lines(path), 1):
            if not any(each.is_at(fields["seats"]) for each in suspicions):
                continue
            with suppress(DamagedGame):  # a bare result can be rated, but not watched
                game = SavedGame.from_json(fields)
                for each in watchlists:
                    each.consider(
                        game.result(), game.deal or f"{path} {number}", GameInFile(path, number)
                    )
    return [each.places() for each in watchlists]
