import math
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from referee.cli.errors import INTERRUPTED, Failure
from referee.cli.files.logs import write_logs
from referee.cli.files.outputs import GAMES, check_outputs, saving
from referee.cli.loading import BotLoader, find_variants, open_for
from referee.cli.options import MOST_GAMES, BotName, Setup, play_options
from referee.cli.output.match_summary import say_summary, summary_of
from referee.cli.output.terminal import progress_bar, say, say_json
from referee.match.deals import new_seed
from referee.match.loop import BLOCK_DEALS
from referee.match.variants import by_name
from referee.runner.job import Task
from referee.runner.jobs import Jobs
from referee.runner.tally import Tally
from referee.tournament.ratings import rate

_LONE_PASS_SECONDS_A_SEAT = 1
"""More jobs would launch every seat again, so a larger table must take longer to be worth it."""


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
    Parameters go after it, as in my_bot:depth=3,risk=0.5.

    \b
    Example:
      referee match my_bot.py greedy --game durak --games 400 --save games.jsonl
    """
    variants = by_name(find_variants(given))
    if len(variants) < 2:
        raise Failure("A match needs two bots or more, as in: referee match greedy random")
    setup = Setup(**flags)
    paths = [each.path for each in variants.values()]
    rules = setup.rules(len(paths))
    seed = new_seed() if setup.seed is None else setup.seed
    check_outputs(paths, (save, GAMES), logs=logs, bots=variants)
    deals = math.ceil(games / len(paths))
    with open_for(setup.sandbox, paths) as sandbox:
        bots = BotLoader(sandbox, rules, setup.supplier).load_all(variants)
        started = time.monotonic()
        total = deals * len(bots)
        with (
            saving(save, GAMES) as file,
            Jobs(sandbox, rules, jobs) as pool,
            progress_bar() as show,
        ):
            tally = Tally(file)

            def progress() -> None:
                show(pool.games_played, total, f"{pool.games_played:,} of {total:,} games")

            def play(tasks: Iterable[Task]) -> None:
                for _, _, deal in pool.play(iter(tasks), progress):
                    tally.add(deal)

            if sandbox.is_slow_to_launch and _may_need_only_one_job(deals, jobs):
                seconds = _LONE_PASS_SECONDS_A_SEAT * rules.players
                play([Task(bots, seed, range(deals), pass_seconds=seconds)])
            rest = range(tally.games // len(bots), deals)
            play(Task(bots, seed, part, pool.forfeits) for part in _parts(rest, jobs))
    write_logs(logs, pool.usage)

    about = {"game": rules.game, "players": rules.players, "seed": seed, "sandbox": sandbox.name}
    ratings = rate(tally.outcomes.items(), scale=rules.edition.scale)
    summary = about | summary_of([bot.name for bot in bots], tally, ratings)
    if as_json:
        say_json(summary)
    else:
        if pool.interrupted:
            say("Stopped early. These are the whole deals played so far.\n")
        say_summary(summary, tally, ratings, time.monotonic() - started)
    if pool.interrupted:
        raise click.exceptions.Exit(INTERRUPTED)


def _may_need_only_one_job(deals: int, jobs: int) -> bool:
    """Each job launches its own bots, which can take longer than all of a quick match's games.

    So one job goes first, alone, unless a single slow deal would be much of each job's share.
    """
    return jobs > 1 and 4 * jobs <= deals <= BLOCK_DEALS


def _parts(deals: range, jobs: int) -> Iterator[range]:
    """Splits the deals into equal parts. They are small, since each waits for those before."""
    size = len(deals)
    count = min(size, jobs * math.ceil(size / jobs / BLOCK_DEALS) if jobs > 1 else 1)
    return (deals[size * part // count : size * (part + 1) // count] for part in range(count))
