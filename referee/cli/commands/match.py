import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from referee.cli.errors import INTERRUPTED, Failure
from referee.cli.jobs import Jobs, Task
from referee.cli.options import (
    MOST_GAMES,
    BotName,
    Setup,
    find_bots,
    load_bots,
    open_for,
    play_options,
)
from referee.cli.standings import interval, lead
from referee.cli.tally import Tally, check_outputs, saving, write_logs
from referee.cli.terminal import counted, progress_bar, say, say_json, say_table
from referee.match.deals import new_seed
from referee.match.loop import BLOCK_DEALS
from referee.tournament.ratings import Ratings


@click.command()
@click.argument("given", metavar="BOT BOT [BOT...]", nargs=-1, type=BotName())
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=200,
    metavar="N",
    help="Rounded up to whole deals. [default: 200]",
)
@play_options
def command(
    given: tuple[str, ...],
    games: int,
    jobs: int,
    save: Path | None,
    logs: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play bots against each other, and say which is better.

    A BOT is a source file, an executable, a folder, an archive, or a sample bot's name.

    \b
    Example:
      referee match my_bot.py greedy --game durak --games 400 --save games.jsonl
    """
    if len(given) < 2:
        raise Failure("A match needs two bots or more, as in: referee match greedy random")
    setup, paths = Setup(**flags), find_bots(given)
    rules, seed = setup.rules(len(paths)), new_seed() if setup.seed is None else setup.seed
    check_outputs(paths, save, logs=logs)
    deals = math.ceil(games / len(paths))
    with open_for(setup.sandbox, paths) as sandbox:
        bots = load_bots(sandbox, rules, paths)
        started, total = time.monotonic(), deals * len(bots)
        with saving(save) as file, Jobs(sandbox, rules, jobs) as pool, progress_bar() as show:
            tally = Tally(file)
            tasks = (Task(bots, seed, part, pool.forfeits) for part in _parts(deals, jobs))

            def progress() -> None:
                show(pool.games_played, total, f"{pool.games_played:,} of {total:,} games")

            for _, _, deal in pool.play(tasks, progress):
                tally.add(deal)
    write_logs(logs, pool.usage)

    ratings = Ratings(tally.outcomes.items())
    summary = {
        "game": rules.game,
        "players": rules.players,
        "games": tally.games,
        "seed": seed,
        "sandbox": sandbox.name,
        "decisions": tally.decisions,
        "bots": _results([bot.name for bot in bots], tally, ratings),
    }
    if as_json:
        say_json(summary)
    else:
        _say_summary(summary, tally, ratings, time.monotonic() - started, pool.interrupted)
    if pool.interrupted:
        raise click.exceptions.Exit(INTERRUPTED)


def _parts(deals: int, jobs: int) -> Iterator[range]:
    """Equal shares, the same number for each job."""
    count = min(deals, jobs * math.ceil(deals / jobs / BLOCK_DEALS))
    return (range(deals * part // count, deals * (part + 1) // count) for part in range(count))


def _results(names: list[str], tally: Tally, ratings: Ratings) -> list[dict[str, Any]]:
    rated = {each.name: each for each in ratings.standings()}
    return [
        {
            "name": name,
            "points": tally.points(name),
            "score": round(tally.points(name) / max(tally.games, 1), 6),
            "elo": rated[name].elo if rated else None,
            "interval": rated[name].interval if rated else None,
            "faults": dict(tally.faults[name]),
        }
        for name in names
    ]


def _say_summary(
    summary: dict[str, Any], tally: Tally, ratings: Ratings, seconds: float, interrupted: bool
) -> None:
    if interrupted:
        say("Stopped early. These are the whole deals played so far.\n")
    order = [each.name for each in ratings.standings()]
    if order and (difference := ratings.difference(*order[:2])):
        first, second = order[:2]
        if difference.interval[0] > 0:
            say(f"{first} is better than {second}: {lead(difference)}.", bold=True)
        else:
            say(f"Too close to call between {first} and {second}: {lead(difference)}.", bold=True)
        rows = [
            (
                bot["name"],
                f"{round(bot['points'], 1):,.10g}",
                f"{bot['score']:.1%}",
                f"{bot['elo']:.0f}",
                interval(bot["interval"]),
            )
            for bot in sorted(summary["bots"], key=lambda bot: -bot["elo"])
        ]
        say()
        say_table(("bot", "points", "score", "Elo", "95% interval"), rows)
    else:
        say("No bot started, so nobody won." if tally.games else "No deal was finished.", bold=True)
    tally.say_faults()
    say(
        f"\n{counted(tally.games, 'game')} of {summary['game']} at {summary['players']} seats in"
        f" {seconds:.1f} s. Sandbox: {summary['sandbox']}.\nSeed: {summary['seed']}"
    )
