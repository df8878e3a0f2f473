from pathlib import Path

import click

from referee.cli.files.outputs import VIEWER, check_outputs, write
from referee.cli.files.saved_games import checked_games
from referee.cli.options import FILE_TO_READ, FILE_TO_WRITE
from referee.cli.output.terminal import counted, indented, say
from referee.match.records import SavedGame
from referee.match.replay import Replay
from referee.viewer.frames import seat_names, verdict
from referee.viewer.page import MOST_GAMES, as_page


@click.command()
@click.argument("file", type=FILE_TO_READ)
@click.option("--number", "-n", type=click.IntRange(1), metavar="N", help="Only the Nth game.")
@click.option(
    "--html",
    type=FILE_TO_WRITE,
    metavar="OUT",
    help=f"Write a viewer that opens offline, with up to {MOST_GAMES} games.",
)
@click.option("--quiet", "-q", is_flag=True, help="Only check the games.")
def command(file: Path, number: int | None, html: Path | None, quiet: bool) -> None:
    """Play saved games through the rules, and show them.

    The exit status is 1 if a move is illegal or the winners differ.

    \b
    Example:
      referee replay games.jsonl --html games.html
    """
    check_outputs([file], (html, VIEWER))
    count = 0
    kept = []
    for place, record in checked_games(file, number):
        count += 1
        if html and count <= MOST_GAMES:
            kept.append((place, record))
        elif not (html or quiet):
            _tell(place, record)
    if html:
        write(html, VIEWER, [as_page(kept).encode()])
        more = " Use --number for a later one." if count > len(kept) else ""
        say(f"Wrote {counted(len(kept), 'game')} of {count:,} to {html}.{more}")
    else:
        say(f"{counted(count, 'game')} checked: every move is legal and the winners are right.")


def _tell(place: int, record: SavedGame) -> None:
    replay = Replay(record)
    names = seat_names(record)
    say(f"Game {place}: {record.game}, deal {record.deal}. {', '.join(names)}", bold=True)
    notes = {note["at"]: note["text"] for note in record.notes}
    lines = []
    for at, (seat, move, event) in enumerate(replay.steps()):
        words = replay.rules.describe(event or {"seat": seat, "move": move}, names)
        lines.append(
            f"{at + 1:4}  {move:<20} {words}" + (f"  [{notes[at]}]" if at in notes else "")
        )
    if lines:
        say("\n".join(lines))
    for fault in record.faults:
        say(
            f"      {names[fault['seat']]}: {fault['kind']} after {counted(fault['at'], 'move')}.",
            fg="red",
        )
        say(indented(str(fault.get("detail", "")), 8))
    say(f"      {verdict(record)}\n")
