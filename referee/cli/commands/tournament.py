from pathlib import Path
from typing import IO, Any

import click

from referee.basics.errors import BadBot, NotInstalled
from referee.basics.text import counted
from referee.cli.errors import INTERRUPTED, Failure
from referee.cli.files.entries import entries_in
from referee.cli.files.logs import write_logs
from referee.cli.files.outputs import STANDINGS, TOURNAMENT, check_outputs, lies_in, saving, write
from referee.cli.files.standings_sheet import standings_sheet
from referee.cli.loading import BotLoader, find_variants, open_for
from referee.cli.options import FILE_TO_WRITE, MOST_GAMES, BotName, Number, Setup, play_options
from referee.cli.output.faults import say_faults
from referee.cli.output.progress import tournament_progress
from referee.cli.output.standings import (
    crosstable_as_json,
    prospects_as_json,
    say_crosstable,
    say_if_sampled,
    say_repeats,
    say_standings,
    standing_as_json,
)
from referee.cli.output.terminal import indented, remark, say, say_json
from referee.match.bots import ReadyBot
from referee.match.variants import Variant, by_name
from referee.runner.jobs import Jobs
from referee.runner.tournament import Tournament, least_games
from referee.runner.tournament_file import CannotGoOn
from referee.tournament.budget import USUAL_GAMES_EACH, Budget
from referee.tournament.ratings import MOST_BOTS, ending_of
from referee.tournament.sheets import as_csv
from referee.tournament.stages.aiming import USUAL_BUDGETS
from referee_sandbox.cache import Cache

_MOST_GROUPS = 4
"""Of bots that no games connect. With more, the standings would say next to nothing."""


@click.command()
@click.argument("given", metavar="BOT...", nargs=-1, required=True, type=BotName())
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    metavar="N",
    help=f"The budget, in all. [default: about {USUAL_GAMES_EACH} for each bot]",
)
@click.option(
    "--hours", type=Number(0, 10_000, min_open=True), metavar="H", help="The budget, as time."
)
@click.option(
    "--top",
    type=click.IntRange(1, MOST_BOTS),
    metavar="K",
    help="Give most games to the bots that may take the first K places, and stop once those are"
    f" settled. The budget is then a limit, by default {USUAL_BUDGETS} times the usual.",
)
@click.option("--csv", "sheet", type=FILE_TO_WRITE, help="Write the standings and the crosstable.")
@play_options
def command(
    given: tuple[str, ...],
    games: int | None,
    hours: float | None,
    top: int | None,
    sheet: Path | None,
    jobs: int,
    save: Path | None,
    logs: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play a round robin, and print the standings and a crosstable.

    With more than 40 bots, each plays a sample of the others unless the budget is large.

    A single folder or zip stands for all the bots in it, and a download from Canvas, Moodle,
    Brightspace or Blackboard for one bot a student. Started again with the same --save file, a
    tournament goes on where it was. Several values of a bot's parameters give a variant for
    each combination.

    \b
    Example:
      referee tournament submissions/ --hours 2 --save games.jsonl --csv grades.csv
      referee tournament submissions/ --top 3
      referee tournament my_bot:depth=1,2,3,risk=0.2,0.5 greedy
    """
    setup = Setup(**flags)
    typed = find_variants(given)
    named = [each.path for each in typed]
    rules = setup.rules()
    with Cache().scratch() as scratch, open_for(setup.sandbox, named) as sandbox:
        plain, left_out, _ = entries_in(
            [each.path for each in typed if not each.parameters],
            scratch,
            {each.resolve() for each in (save, sheet, logs) if each},
            has_company=any(each.parameters for each in typed),
        )
        variants = by_name(
            [*(Variant(path, {}) for path in plain), *(each for each in typed if each.parameters)]
        )
        paths = [each.path for each in variants.values()]
        if len(paths) > MOST_BOTS:
            raise Failure(f"That is {len(paths):,} bots; the limit is {MOST_BOTS:,}.")
        if save:
            _require_outside(paths, save, sheet, logs)
        inputs = paths + [path for path in named if path.is_file() and path not in paths]
        check_outputs(inputs, (save, TOURNAMENT), (sheet, STANDINGS), logs=logs, bots=variants)
        bots = _load(BotLoader(sandbox, rules, setup.supplier), variants, left_out)
        if len(bots) < 2:
            raise Failure("A tournament needs two bots that can be run.")
        if games is not None and games < (least := least_games(len(bots), rules.sides)):
            raise Failure(f"One deal for each of {len(bots)} bots takes --games {least} or more.")
        budget = Budget(games, hours)
        tournament = Tournament(rules, bots, budget, setup.seed, top, setup.supplier.listed)
        with saving(save, TOURNAMENT) as file:
            if file and file.readable():
                _resume(tournament, file)
            with Jobs(sandbox, rules, jobs) as pool, tournament_progress() as tell:
                tournament.play(pool, file, tell)
    write_logs(logs, pool.usage)

    tally = tournament.tally
    stage = tournament.so_far()
    ratings = stage.ratings
    prospects = stage.prospects
    ending = ending_of(prospects, is_aimed=stage.is_aimed, is_over=not pool.interrupted)
    standings = ratings.standings()
    unrated = {bot.name: "It has no rated games." for bot in bots if bot.name not in ratings}
    names = [each.name for each in standings]
    if sheet:
        rows = standings_sheet(ratings, prospects, tally, left_out | unrated)
        write(sheet, STANDINGS, [as_csv(rows)])
    if as_json:
        say_json(
            {
                "game": rules.game,
                "players": rules.players,
                "games": tally.games,
                "repeated_games": tally.repeated_games,
                "seed": tournament.seed,
                **prospects_as_json(prospects),
                "ending": ending,
                "bots": [
                    standing_as_json(each, prospects) | {"faults": tally.faults[each.name]}
                    for each in standings
                ],
                "crosstable": crosstable_as_json(ratings, names),
                "left_out": [
                    {"name": name, "reason": reason}
                    for name, reason in (left_out | unrated).items()
                ],
            }
        )
    else:
        if (groups := len({each.group for each in standings})) > _MOST_GROUPS:
            say(
                f"There are too few games for standings. The bots are still in {groups:,} groups,"
                " and it takes more games to connect those."
            )
        elif standings:
            say_standings(standings, prospects, ending)
            say_if_sampled(ratings, names)
            say()
            say_crosstable(ratings, names, "--csv or --json")
            say_repeats(tally.repeated_games, tally.games)
        say_faults(tally)
        if pool.interrupted and unrated:
            say(f"\n{counted(len(unrated), 'bot')} had no rated games yet.")
        else:
            left_out |= unrated
        for name, reason in left_out.items():
            say(f"\n{name} was left out:\n{indented(reason)}")
        say(f"\n{counted(tally.games, 'game')} of {rules.game}.\nSeed: {tournament.seed}")
    if pool.interrupted:
        remark("Stopped early." + (" Run the same command again to go on." if save else ""))
        raise click.exceptions.Exit(INTERRUPTED)


def _require_outside(bots: list[Path], *outputs: Path | None) -> None:
    for output in outputs:
        if output and lies_in(output, filter(Path.is_dir, bots)):
            raise Failure(
                f"{output} lies inside one of the bots. Writing it would change that bot, and"
                " the tournament could not go on later. Put it somewhere else."
            )


def _resume(tournament: Tournament, file: IO[bytes]) -> None:
    try:
        tournament.resume(file)
    except CannotGoOn as error:
        raise Failure(error) from error
    if tournament.tally.games:
        remark(f"Going on from the {counted(tournament.tally.games, 'game')} in {file.name}.")


def _load(
    loader: BotLoader, variants: dict[str, Variant], left_out: dict[str, str]
) -> list[ReadyBot]:
    """Adds the bots that can't be run to `left_out`. With parameters, that is a mistake to mend."""
    bots = loader.load_all({name: each for name, each in variants.items() if each.parameters})
    for name, variant in variants.items():
        try:
            if not variant.parameters:
                bots.append(loader.load(name, variant))
        except (BadBot, NotInstalled, PermissionError) as error:
            left_out[name] = str(error)
            remark(f"{name} is left out: {str(error).splitlines()[0]}")
    return bots
