import math
from collections import Counter, defaultdict
from pathlib import Path
from sys import intern

import click

from referee.cli.errors import Failure
from referee.cli.options import FILE_TO_READ, json_option
from referee.cli.standings import say_crosstable, say_standings
from referee.cli.terminal import say, say_json
from referee.match.records import DamagedGame, read_lines, seats_and_winners
from referee.tournament.outcomes import Outcome, outcome_of
from referee.tournament.ratings import MOST_BOTS, Ratings

_Game = tuple[tuple[str, ...], tuple[int, ...]]


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_TO_READ)
@click.option("--pin", metavar="NAME=ELO", help="Fix one bot's rating, in place of a mean of 1500.")
@click.option("--crosstable", is_flag=True, help="Also show every pair.")
@json_option
def command(files: tuple[Path, ...], pin: str | None, crosstable: bool, as_json: bool) -> None:
    """Rate the bots in saved games, with 95% intervals.

    \b
    Example:
      referee rate monday.jsonl tuesday.jsonl --pin random=1000
    """
    pinned = _read_pin(pin) if pin else None
    outcomes = _outcomes(files)
    names = {name for outcome in outcomes for table, _, _ in outcome for name in table}
    if not names:
        raise DamagedGame("There is no game with a winner to rate.")
    if len(names) > MOST_BOTS:
        raise Failure(f"There are {len(names):,} bots; the limit is {MOST_BOTS:,}.")
    if pinned and pinned[0] not in names:
        raise Failure(f"--pin names {pinned[0]!r}, which is in none of these games.")
    ratings = Ratings(outcomes.items())
    if pinned:
        ratings.pin(*pinned)
    standings = ratings.standings()
    if as_json:
        say_json({"bots": standings})
        return
    say_standings(standings)
    if crosstable:
        say()
        say_crosstable(ratings, [each.name for each in standings])


def _read_pin(pin: str) -> tuple[str, float]:
    name, _, number = pin.rpartition("=")
    try:
        elo = float(number)
    except ValueError:
        elo = math.nan
    if not (name and abs(elo) < 1e6):
        raise Failure(f"--pin takes NAME=ELO, as in random=1000, not {pin!r}.")
    return name.strip(), elo


def _outcomes(files: tuple[Path, ...]) -> Counter[Outcome]:
    """A deal's games may lie anywhere in the files. A game with no `deal` is one by itself."""
    deals: dict[str, list[_Game]] = defaultdict(list)
    alone: Counter[_Game] = Counter()
    known: dict[_Game, _Game] = {}
    kinds = set()
    for path in files:
        for number, fields in read_lines(path):
            try:
                seats, winners = seats_and_winners(fields)
            except DamagedGame as error:
                raise DamagedGame(f"{path}, line {number}: {error}.") from error
            game = (tuple(map(intern, seats)), tuple(winners))
            kinds.add(str(fields.get("game") or "").strip().lower())
            if fields.get("deal") is None:
                alone[game] += 1
            else:
                deals[str(fields["deal"])].append(known.setdefault(game, game))
    if len(kinds := kinds - {""}) > 1:
        raise Failure(
            f"These are games of {' and '.join(sorted(kinds))}. Rate each game by itself."
        )
    counts = Counter(tuple(games) for games in deals.values())
    counts.update({(game,): count for game, count in alone.items()})
    outcomes: Counter[Outcome] = Counter()
    for games, count in counts.items():
        outcomes[outcome_of(games)] += count
    return outcomes
