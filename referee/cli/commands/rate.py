import math
from pathlib import Path

import click

from referee.cli.errors import Failure
from referee.cli.files.saved_results import results_in
from referee.cli.files.saved_teamwork import teamwork_in
from referee.cli.options import FILE_TO_READ, json_option
from referee.cli.output.standings import (
    crosstable_as_json,
    prospects_as_json,
    say_crosstable,
    say_repeats,
    say_standings,
    standing_as_json,
)
from referee.cli.output.teamwork import say_teamwork, teamwork_as_json
from referee.cli.output.terminal import say, say_json
from referee.match.records import DamagedGame
from referee.tournament.ratings import MOST_BOTS, USUAL_PRIZE_PLACES, Pin, prospects_of, rate

_MOST_TO_RATE = 30_000
"""A ladder's games name each version that it has ever had."""


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_TO_READ)
@click.option(
    "--pin",
    "pins",
    multiple=True,  # so that a second one is refused, and not dropped
    metavar="NAME=ELO",
    help="Fix one bot's rating, in place of a mean of 1500.",
)
@click.option("--crosstable", is_flag=True, help="Also show every pair.")
@click.option("--collusion", is_flag=True, help="Also look for bots that play for a friend.")
@json_option
def command(
    files: tuple[Path, ...], pins: tuple[str, ...], crosstable: bool, collusion: bool, as_json: bool
) -> None:
    """Rate the bots in saved games, with 95% intervals.

    \b
    Example:
      referee rate monday.jsonl tuesday.jsonl --pin random=1000
    """
    pinned = _only_pin(pins)
    outcomes, scale = results_in(files)
    names = {name for outcome in outcomes for table, *_ in outcome for name in table}
    if not names:
        raise DamagedGame("There is no game with a winner to rate.")
    most = MOST_BOTS if crosstable or collusion else _MOST_TO_RATE
    if len(names) > most:
        with_flags = " with --crosstable or --collusion" if most == MOST_BOTS else ""
        raise Failure(f"There are {len(names):,} bots; the limit{with_flags} is {most:,}.")
    if pinned and pinned.name not in names:
        raise Failure(f"--pin names {pinned.name!r}, which is in none of these games.")
    ratings = rate(outcomes.items(), [pinned] if pinned else [], scale)
    standings = ratings.standings()
    best_first = [each.name for each in standings]
    prospects = (
        prospects_of(ratings, names, USUAL_PRIZE_PLACES) if len(names) <= MOST_BOTS else None
    )
    teamwork = teamwork_in(files, outcomes, ratings) if collusion else None
    if as_json:
        result = {
            "bots": [standing_as_json(each, prospects) for each in standings],
            "repeated_games": ratings.repeated_games,
            **prospects_as_json(prospects),
        }
        if crosstable:
            result["crosstable"] = crosstable_as_json(ratings, best_first)
        say_json(result | (teamwork_as_json(*teamwork) if teamwork else {}))
        return
    say_standings(standings, prospects)
    say_repeats(ratings.repeated_games, ratings.arrays.games_played)
    if crosstable:
        say()
        say_crosstable(ratings, best_first, "--crosstable --json")
    if teamwork:
        say()
        say_teamwork(*teamwork)


def _only_pin(pins: tuple[str, ...]) -> Pin | None:
    distinct = {_read_pin(pin) for pin in pins if pin}
    if len(distinct) > 1:
        raise Failure(
            "Give --pin only once. The games decide the gaps between the bots, so one pin fixes"
            " every rating."
        )
    return next(iter(distinct), None)


def _read_pin(pin: str) -> Pin:
    name, _, number = pin.rpartition("=")
    try:
        elo = float(number)
    except ValueError:
        elo = math.nan
    if not (name and abs(elo) < 1e6):
        raise Failure(f"--pin takes NAME=ELO, as in random=1000, not {pin!r}.")
    return Pin(name.strip(), elo)
