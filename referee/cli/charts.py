"""The chance of winning for the first games of a viewer, as far as a few seconds allow."""

import time

from referee.basics.errors import HostError
from referee.cli.effort import Effort
from referee.cli.options import usable_cores
from referee.coach.casebook import casebook_of
from referee.coach.review import charted
from referee.coach.words import review_for_viewer
from referee.games import RuleError
from referee.match.records import DamagedGame
from referee.viewer.page import Shown

_PLAYOUTS = 2000


def with_charts(games: list[Shown], seconds: float, file_name: str) -> list[Shown]:
    """A game that gets none says how to have one made."""
    deadline = time.monotonic() + seconds
    shown = []
    for game in games:
        left = deadline - time.monotonic()
        # A chart that is begun with little time would be mostly noise.
        review = _chart(game, left) if seconds and left > seconds / 4 else None
        command = f"referee analyse {file_name} --number {game.number} --html game.html"
        advice = "" if review else f"For this game's chance of winning, run: {command}"
        shown.append(game._replace(review=review, no_chart=advice))
    return shown


def _chart(game: Shown, seconds: float) -> dict[str, object] | None:
    effort = Effort(usable_cores(), seconds=seconds, fewest=1)
    try:
        book = casebook_of({game.number: game.record}, None)
        with effort.spent_on(book, _PLAYOUTS) as (laboratory, playouts):
            return review_for_viewer(charted(book, game.number, [], laboratory, playouts))
    except (HostError, DamagedGame, RuleError):  # `analyse` will name the cause
        return None
