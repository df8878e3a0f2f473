import math
from collections.abc import Iterator
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click

from referee.basics.text import counted
from referee.cli.errors import FAILED, INTERRUPTED, UNDECIDED, Failure
from referee.cli.files.logs import write_logs
from referee.cli.files.outputs import GAMES, check_outputs, saving
from referee.cli.loading import BotLoader, find_variant, open_for
from referee.cli.options import MOST_GAMES, BotName, Number, Setup, play_options
from referee.cli.output.faults import say_faults
from referee.cli.output.standings import lead, mean_in_words, say_repeats
from referee.cli.output.terminal import progress_bar, say, say_json
from referee.match.bots import ReadyBot, why_sample_cannot_play
from referee.match.deals import new_seed
from referee.match.rules import Rules
from referee.match.variants import by_name
from referee.runner.job import Task, WholeDeal
from referee.runner.jobs import Jobs
from referee.runner.tally import Tally
from referee.tournament.ratings import rate
from referee.tournament.sequential import BOUND, SequentialTest, SequentialTestOfScores, Verdict

_STATUS = {Verdict.BETTER: 0, Verdict.NOT_BETTER: FAILED, Verdict.UNDECIDED: UNDECIDED}
_STALE_DEALS = 100
"""It gives up after so many in a row that only repeat earlier games."""


@click.command()
@click.argument("new", type=BotName())
@click.argument("old", type=BotName())
@click.option(
    "--elo0",
    type=Number(-1000, 1000),
    default=0,
    metavar="ELO",
    help="A gain that counts as none. [default: 0]",
)
@click.option(
    "--elo1",
    type=Number(-1000, 1000),
    metavar="ELO",
    help="A gain that should be found. [default: 20, or as the scores spread]",
)
@click.option(
    "--games",
    "--max-games",
    "games",
    type=click.IntRange(1, MOST_GAMES),
    default=40_000,
    metavar="N",
    help="Give up, undecided, after so many. [default: 40000]",
)
@click.option(
    "--field",
    multiple=True,
    type=BotName(),
    help="Who fills the other seats, if there are more than two; repeatable."
    " [default: greedy, or random if the game has no greedy]",
)
@play_options
def command(
    new: str,
    old: str,
    elo0: float,
    elo1: float | None,
    games: int,
    field: tuple[str, ...],
    jobs: int,
    save: Path | None,
    logs: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play until it is clear whether NEW is better than OLD.

    The exit status is 0 for better, 1 for not better and 3 for undecided.

    \b
    Example:
      referee compare my_bot my_bot_yesterday --game durak
      referee compare my_bot:depth=3 my_bot
    """
    setup = Setup(**flags)
    rules = setup.rules()
    test = _new_test(rules, elo0, elo1)
    if test.bounds[0] >= test.bounds[1]:
        raise Failure("--elo1 must be above --elo0.")
    seed = new_seed() if setup.seed is None else setup.seed
    others = 0 if rules.sides == 2 else rules.sides - 1
    if len(field) > others:
        raise Failure(f"At {rules.players} seats the field has room for {counted(others, 'bot')}.")
    usual = "random" if why_sample_cannot_play("greedy", rules.game_class) else "greedy"
    given = (new, old, *islice(cycle(field or [usual]), others))
    variants = by_name(map(find_variant, given))
    paths = [each.path for each in variants.values()]
    check_outputs(paths, (save, GAMES), logs=logs, bots=variants)
    with open_for(setup.sandbox, paths) as sandbox:
        first, second, *rest = BotLoader(sandbox, rules, setup.supplier).load_all(variants)
        tables = [[first, *rest], [second, *rest]] if rest else [[first, second]]
        with (
            saving(save, GAMES) as file,
            Jobs(sandbox, rules, jobs) as pool,
            progress_bar() as show,
        ):
            tally = Tally(file)
            deals = math.ceil(games / sum(map(len, tables)))

            def progress() -> None:
                evidence = f"evidence {test.evidence:+.2f} of ±{BOUND:.2f}"
                show(abs(test.evidence), BOUND, f"{pool.games_played:,} games, {evidence}")

            played = pool.play(_tasks(tables, seed, deals, pool), progress)
            verdict = _weigh(
                _joined((deal for _, _, deal in played), len(tables)),
                tally,
                test,
                first.name,
                second.name,
            )
    write_logs(logs, pool.usage)

    ratings = rate(tally.outcomes.items(), scale=rules.edition.scale)
    difference = ratings.difference(first.name, second.name)
    standings = ratings.standings([first.name, second.name])
    means = {each.name: each.mean_score for each in standings if each.mean_score}
    if difference is None and tally.games:  # neither started, which says nothing of either
        test = _new_test(rules, elo0, elo1)
        verdict = test.verdict
    if as_json:
        say_json(
            {
                "verdict": verdict.value,
                "new": first.name,
                "old": second.name,
                "game": rules.game,
                "players": rules.players,
                "games": tally.games,
                "repeated_games": tally.repeated_games,
                "deals": test.deals,
                "llr": round(test.evidence, 3),
                "bounds": [round(each, 2) for each in test.bounds],
                "seed": seed,
                "difference": difference and asdict(difference),
                "mean_scores": means,
                "faults": tally.faults,
            }
        )
    else:
        say(_verdict_in_words(verdict, test, first.name, second.name), bold=True)
        if difference:
            say(f"Over {counted(tally.games, 'game')} of {rules.game}: {lead(difference)}.")
            if rest:
                say(f"Each took its turn against {', '.join(bot.name for bot in rest)}.")
            for name, mean in means.items():
                say(f"{name} scores {mean_in_words(mean)} {mean.unit} a game.")
            say("A test that stops when it is sure tends to overstate the gap.", dim=True)
        say_repeats(tally.repeated_games, tally.games)
        say_faults(tally)
        say(f"\nSeed: {seed}")
    raise click.exceptions.Exit(INTERRUPTED if pool.interrupted else _STATUS[verdict])


def _new_test(rules: Rules, low: float, high: float | None) -> SequentialTest:
    head_to_head = rules.sides == 2
    if scale := rules.edition.scale:
        return SequentialTestOfScores(low, high, head_to_head, scale=scale, sides=rules.sides)
    return SequentialTest(low, high, head_to_head)


def _weigh(
    deals: Iterator[WholeDeal], tally: Tally, test: SequentialTest, new: str, old: str
) -> Verdict:
    """Counts deals until the test decides, one of the two forfeits, or no new game comes."""
    stale_deals = 0
    for deal in deals:
        repeated_before = tally.repeated_games
        tally.add(deal)
        is_stale = tally.repeated_games - repeated_before == len(deal)
        stale_deals = stale_deals + 1 if is_stale else 0
        test.worth = 1 - tally.repeated_games / tally.games
        test.add(_score(deal, new), _score(deal, old))
        if bool(tally.forfeits[new]) != bool(tally.forfeits[old]):
            return Verdict.BETTER if tally.forfeits[old] else Verdict.NOT_BETTER
        if test.verdict != Verdict.UNDECIDED or stale_deals == _STALE_DEALS:
            break
    return test.verdict


def _verdict_in_words(verdict: Verdict, test: SequentialTest, new: str, old: str) -> str:
    if verdict == Verdict.BETTER:
        return f"{new} is better than {old}."
    if verdict == Verdict.NOT_BETTER:
        return f"{new} is not better than {old}: any gain is under {_gain_in_words(test)}."
    needed = "games" if test.worth > 1 / 2 else "games that differ"
    return f"The comparison is undecided: it needs more {needed}."


def _gain_in_words(test: SequentialTest) -> str:
    elo = test.bounds[1]
    if isinstance(test, SequentialTestOfScores):
        units = float(f"{test.in_units(elo):.2g}")  # two figures, and 120 in place of 1.2e+02
        return f"{elo:.3g} Elo, or {units:g} {test.scale.unit} a game"
    return f"{elo:g} Elo"


def _tasks(tables: list[list[ReadyBot]], seed: str, deals: int, pool: Jobs) -> Iterator[Task]:
    """The tasks to play. The first are short, since a clear difference ends the test early."""
    start = 0
    while start < deals:
        end = min(deals, start + min(max(24, start // 4), 240))
        for bots in tables:
            names = {bot.name for bot in bots}
            forfeits = {name: fault for name, fault in pool.forfeits.items() if name in names}
            yield Task(bots, seed, range(start, end), forfeits)
        start = end


def _joined(deals: Iterator[WholeDeal], tables: int) -> Iterator[WholeDeal]:
    """Each deal's games at all of the tables."""
    waiting: dict[str, WholeDeal] = {}
    for deal in deals:
        games = waiting.pop(deal[0].deal, []) + deal
        if len(games) == tables * len(deal):
            yield games
        else:
            waiting[deal[0].deal] = games


def _score(deal: WholeDeal, name: str) -> float:
    points = [game.points()[name] for game in deal if name in game.seats]
    return sum(points) / len(points)
