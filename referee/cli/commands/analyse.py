from pathlib import Path

import click

from referee.basics.system import system
from referee.cli.bots_games import BotsGames, bot_named, choices_of, folder_of, games_of
from referee.cli.effort import SECONDS, Effort
from referee.cli.errors import Failure
from referee.cli.files.outputs import VIEWER, check_outputs, write
from referee.cli.game_sources import GameSource, SavedFile
from referee.cli.options import FILE_TO_WRITE, Number, json_option, usable_cores
from referee.cli.output.coaching import analysis_as_html, say_analysis, say_review
from referee.cli.output.terminal import remark, say_json
from referee.coach import review as reviews
from referee.coach.analysis import FEWEST_PLAYOUTS, analyse, usual_playouts
from referee.coach.casebook import casebook_of
from referee.coach.findings import Analysis
from referee.coach.words import Position, review_for_viewer, sections
from referee.match.records import SavedGame
from referee.viewer.outcome import side_names
from referee.viewer.page import Shown, as_page

_PLAYOUTS_A_CHART = 3000
_SECONDS_FOR_CHARTS = 20


@click.command()
@click.argument("given", metavar="FILE_OR_URL")
@click.option("--bot", metavar="NAME", help="Whose moves to judge.")
@click.option("--game", metavar="NAME", help="Which game, if the bot played several kinds.")
@click.option(
    "--number",
    "-n",
    type=click.IntRange(1),
    metavar="N",
    help="Go through only the Nth game, with the chance of winning after each move.",
)
@click.option(
    "--html", type=FILE_TO_WRITE, metavar="OUT", help="Write a viewer with the games that it names."
)
@click.option(
    "--seconds",
    type=Number(1, 10**6),
    default=SECONDS,
    metavar="S",
    help=f"Make fewer playouts if they would take longer than about this. [default: {SECONDS}]",
)
@click.option(
    "--playouts",
    type=click.IntRange(FEWEST_PLAYOUTS, 10**8),
    metavar="N",
    help="Make about this many, however long they take. [default: 800 a game, up to 160,000]",
)
@click.option("--seed", default="", help="Any text, for a second opinion with other luck.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    default=usable_cores,
    metavar="N",
    help="Processes side by side. [default: the usable cores]",
)
@json_option
def command(
    given: str,
    bot: str | None,
    game: str | None,
    number: int | None,
    html: Path | None,
    seconds: float,
    playouts: int | None,
    seed: str,
    jobs: int,
    as_json: bool,
) -> None:
    """Find the habits and the moves that lose a bot its games.

    Each move is judged on what that seat could know, by playing imagined games to the end.
    A URL is the page of a version, a bot, a match or one game, or with --bot of a contest.

    \b
    Example:
      referee match my_bot greedy --games 200 --save games.jsonl
      referee analyse games.jsonl --bot my_bot --html lessons.html
      referee analyse https://bots.example.org/bots/12
    """
    source = _source_at(given, bot)
    check_outputs([Path(given)], (html, VIEWER))
    effort = Effort(jobs, playouts, seconds)
    names = source.names()
    name = bot_named(bot, names) if bot else source.own_bot
    if number := number or source.own_game:
        record = _numbered(source, number)
        if game and game.strip().casefold() != record.game.casefold():
            raise Failure(f"Game {number:,} is one of {record.game}, not {game}.")
        _review(number, record, name, effort, seed, html, as_json)
        return
    if not name:
        raise Failure(f"Say whose games to analyse, with --bot NAME. {choices_of(names)}")
    found = games_of(name, source.games(), game)
    book = casebook_of(found.latest, name)
    with effort.spent_on(book, usual_playouts(book)) as (laboratory, budget):
        analysis = analyse(book, found.picks, laboratory, budget, seed)

    def commands_for(position: Position) -> list[str]:
        watch = source.how_to_watch(position)
        if html and position.game in found.latest:
            watch = html.resolve().as_uri() + position.address
        if position.move is None:
            return [watch]
        place = f"{source.arguments(position.game)} --seat {position.seat} --move {position.move}"
        return [watch, f"referee debug {system.as_typed(folder_of(bot, name))} {place}"]

    if as_json:
        say_json(analysis)
    else:
        say_analysis(analysis, commands_for, for_each="://" in given)
    if html:
        _write_lessons(html, analysis, found, jobs)


def _source_at(given: str, bot: str | None) -> GameSource:
    if "://" not in given:
        return SavedFile(Path(given))
    from referee.cli.site_games import SiteGames

    return SiteGames(given, bot)


def _numbered(source: GameSource, wanted: int) -> SavedGame:
    number = 0
    for number, record in source.games():
        if number == wanted:
            return record
    raise Failure(f"There is no game {wanted:,}. The last is game {number:,}.")


def _review(
    number: int,
    record: SavedGame,
    bot: str | None,
    effort: Effort,
    seed: str,
    html: Path | None,
    as_json: bool,
) -> None:
    if bot and bot not in record.seats:
        raise Failure(f"{bot} did not play in that game. {choices_of(sorted(set(record.seats)))}")
    book = casebook_of({number: record}, bot)
    with effort.spent_on(book, reviews.PLAYOUTS) as (laboratory, budget):
        review = reviews.review(book, laboratory, budget, seed)
    if as_json:
        say_json({**review, "sides": side_names(record)})
    elif not html:
        say_review(review, record, has_judged=book.can_judge)
    if html:
        write(html, VIEWER, [as_page([Shown(number, record, review_for_viewer(review))]).encode()])
        remark(f"Wrote {html}.")


def _write_lessons(html: Path, analysis: Analysis, found: BotsGames, jobs: int) -> None:
    """A viewer with the findings, and the games that they name."""
    named = {
        position.game
        for section in sections(analysis)
        for observation in section.observations
        for position in observation.positions
    }
    for deal in analysis["lost_deals"]:
        if deal["games"][0] in named:
            named.update(deal["games"])
    numbers = sorted(named & found.latest.keys()) or [max(found.latest)]
    book = casebook_of({number: found.latest[number] for number in numbers}, analysis["bot"])
    examples = [move for habit in analysis["habits"] for move in habit["examples"]]
    judged = {(move["game"], move["move"]): move for move in examples + analysis["costly_moves"]}
    effort = Effort(jobs, seconds=_SECONDS_FOR_CHARTS)
    shown = []
    wanted = min(_PLAYOUTS_A_CHART * len(book.cases), analysis["playouts"])
    with effort.spent_on(book, wanted) as (laboratory, budget):
        for number in sorted(book.cases):
            marked = [move for move in judged.values() if move["game"] == number]
            review = reviews.charted(book, number, marked, laboratory, budget // len(book.cases))
            shown.append(Shown(number, found.latest[number], review_for_viewer(review)))
    findings = "".join(analysis_as_html(analysis, book.cases))
    write(html, VIEWER, [as_page(shown, findings).encode()])
    remark(f"Wrote {html}.")
