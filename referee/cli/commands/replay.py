from collections import Counter
from pathlib import Path

import click

from referee.basics.system import system
from referee.basics.text import counted
from referee.cli.errors import FAILED, Failure
from referee.cli.files.outputs import VIEWER, check_outputs, write
from referee.cli.files.saved_games import CheckedGame, checked_games
from referee.cli.game_sources import SavedFile
from referee.cli.options import FILE_TO_READ, FILE_TO_WRITE, Number
from referee.cli.output.terminal import indented, remark, say
from referee.cli.picking import KINDS, picked_games
from referee.match.replay import Replay
from referee.viewer.frames import OTHER_RULES, why_not_replayed
from referee.viewer.outcome import seat_names, side_scores, verdict
from referee.viewer.page import MOST_GAMES, Shown, as_page
from referee.viewer.presenter import Presenter

_MOST_REASONS = 5


@click.command()
@click.argument("file", type=FILE_TO_READ)
@click.option(
    "--number",
    "-n",
    "numbers",
    type=click.IntRange(1),
    multiple=True,
    metavar="N",
    help="Only the Nth game; repeatable.",
)
@click.option("--bot", metavar="NAME", help="Only the games of this bot.")
@click.option(
    "--pick",
    "kinds",
    type=click.Choice(KINDS, case_sensitive=False),
    multiple=True,
    help="Only the deals that it lost from every seat, the games that one move cost it, or its"
    " faults; repeatable.",
)
@click.option(
    "--move", type=click.IntRange(1), metavar="N", help="The viewer opens just before this move."
)
@click.option(
    "--html",
    type=FILE_TO_WRITE,
    metavar="OUT",
    help=f"Write a viewer that opens offline, with up to {MOST_GAMES} games.",
)
@click.option(
    "--chart-seconds",
    type=Number(0, 10**6),
    default=3,
    metavar="S",
    help="Spend about this long on the first games' chances of winning. [default: 3]",
)
@click.option("--quiet", "-q", is_flag=True, help="Only check the games.")
def command(
    file: Path,
    numbers: tuple[int, ...],
    bot: str | None,
    kinds: tuple[str, ...],
    move: int | None,
    html: Path | None,
    chart_seconds: float,
    quiet: bool,
) -> None:
    """Play saved games through the rules, and show them.

    The exit status is 1 if a move is illegal or the result differs. It is also 1 if a game's rules
    have changed or gone so that it can't be checked. Such a game is still shown, as plain moves.

    \b
    Example:
      referee replay games.jsonl --html games.html
      referee replay games.jsonl --bot my_bot --pick lost
    """
    check_outputs([file], (html, VIEWER))
    if move and not html:
        raise Failure("--move says where the viewer opens, so it needs --html.")
    wanted = set(numbers)
    if bot or kinds:
        picked = picked_games(SavedFile(file), bot, kinds)
        wanted = picked & wanted if wanted else picked
        if not wanted:
            say("No game is of that kind.")
            return
    count = 0
    kept = []
    unchecked: Counter[str] = Counter()
    first_reasons: dict[str, str] = {}
    for game in checked_games(file, wanted):
        count += 1
        if game.other_rules:
            unchecked[game.record.game] += 1
            first_reasons.setdefault(game.record.game, f"{game.where}: {game.other_rules}.")
        if html and count <= MOST_GAMES:
            if move and move > len(game.record.moves) + 1:
                moves = counted(len(game.record.moves), "move")
                raise Failure(f"Game {game.number:,} has only {moves}.")
            kept.append(Shown(game.number, game.record, opens_at=move - 1 if move else 0))
        elif not (html or quiet):
            _tell(game)
    if html:
        from referee.cli.charts import with_charts  # the coach is slow to import

        kept = with_charts(kept, chart_seconds, system.as_typed(str(file)))
        write(html, VIEWER, [as_page(kept).encode()])
        more = " Use --number for a later one." if count > len(kept) else ""
        of_all = "" if wanted and not more else f" of {count:,}"
        say(f"Wrote {counted(len(kept), 'game')}{of_all} to {html}.{more}")
        if chart_seconds and (bare := sum(not game.review for game in kept)):
            remark(f"{counted(bare, 'game')} got no chart. --chart-seconds gives them more time.")
    if unchecked:
        reasons = " ".join(
            f"{games:,} of {name}, from {first_reasons[name]}"
            for name, games in unchecked.most_common(_MOST_REASONS)
        )
        how_many = f"{unchecked.total():,} of {counted(count, 'game')}"
        raise Failure(f"{how_many} could not be checked. {reasons}", FAILED)
    if not html:
        say(f"{counted(count, 'game')} checked: every move is legal and the winners are right.")


def _sentences(game: CheckedGame) -> tuple[list[str], list[str]]:
    """One for each move, and any notices about the whole game."""
    if game.other_rules:
        return [""] * len(game.record.moves), [why_not_replayed(game.other_rules)]
    replay = Replay(game.record)
    presenter = Presenter(replay, seat_names(game.record))
    sentences = [presenter.sentence(at, step) for at, step in enumerate(replay.steps())]
    changed = [OTHER_RULES] if replay.rules_have_changed else []
    return sentences, changed + presenter.notices


def _tell(game: CheckedGame) -> None:
    record = game.record
    names = seat_names(record)
    say(f"Game {game.number}: {record.game}, deal {record.deal}. {', '.join(names)}", bold=True)
    sentences, notices = _sentences(game)
    for notice in notices:
        say(f"      {notice}", fg="yellow")
    notes = {note["at"]: f"  [{note['text']}]" for note in record.notes}
    lines = [
        f"{at + 1:4}  {move:<20} {words}{notes.get(at, '')}".rstrip()
        for at, (move, words) in enumerate(zip(record.moves, sentences, strict=True))
    ]
    if lines:
        say("\n".join(lines))
    for fault in record.faults:
        say(
            f"      {names[fault['seat']]}: {fault['kind']} after {counted(fault['at'], 'move')}.",
            fg="red",
        )
        say(indented(str(fault.get("detail", "")), 8))
    if scores := side_scores(record):
        say(f"      Scores: {'; '.join(f'{name} {score}' for name, score in scores)}.")
    say(f"      {verdict(record)}\n")
