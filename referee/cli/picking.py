"""Picks out the games of a bot that are worth a look."""

from collections.abc import Collection

from referee.cli.bots_games import bot_named, choices_of, keep_latest
from referee.cli.effort import Effort
from referee.cli.errors import Failure
from referee.cli.game_sources import GameSource
from referee.cli.options import usable_cores
from referee.coach.analysis import analyse, usual_playouts
from referee.coach.casebook import casebook_of
from referee.coach.picks import Picks
from referee.games.errors import NotProvided
from referee.match.records import SavedGame

KINDS = ("lost", "costly", "faults")


def picked_games(source: GameSource, typed: str | None, kinds: Collection[str]) -> set[int]:
    """The numbers of the bot's games of those kinds, or with no kinds of all its games."""
    names = source.names()
    if not typed:
        if set(kinds) != {"faults"}:
            raise Failure(f"Say whose games to pick, with --bot NAME. {choices_of(names)}")
        return {number for number, record in source.games() if record.faults}
    bot = bot_named(typed, names)
    picks = Picks(bot)
    picked = set()
    latest: dict[str, dict[int, SavedGame]] = {}
    for number, record in source.games():
        if bot in record.seats:
            is_new = picks.add(number, record)
            if not kinds:
                picked.add(number)
            if "costly" in kinds and is_new:
                keep_latest(latest.setdefault(record.game, {}), number, record)
    if "lost" in kinds:
        picked.update(number for deal in picks.lost_deals for number in deal["games"])
    if "faults" in kinds:
        picked.update(fault["game"] for fault in picks.faults)
    for games in latest.values():
        picked.update(_with_costly_moves(games, bot))
    return picked


def _with_costly_moves(games: dict[int, SavedGame], bot: str) -> list[int]:
    book = casebook_of(games, bot)
    if not book.can_judge:
        raise NotProvided(book.game, "imagine", "its moves can't be judged")
    with Effort(usable_cores()).spent_on(book, usual_playouts(book)) as (laboratory, playouts):
        analysis = analyse(book, Picks(bot), laboratory, playouts)
    return [move["game"] for move in analysis["costly_moves"]]
