"""Which of a tie's games to show: a close one, with a comeback, that is typical of the result."""

from collections.abc import Sequence
from statistics import fmean, quantiles
from typing import NamedTuple

from referee.games.points import scores_by_side, winning_sides
from referee.match.records import SavedGame

SHORT_LIST = 5
"""Charting a game takes seconds, so only so many of a tie's are charted."""
_DRAMA_IF_UNCHARTED = 0.6
"""An unknown game is a better bet than one that is known to be one-sided."""


class TieGame(NamedTuple):
    record: SavedGame
    winners_sides: Sequence[int]
    """The sides that the tie's winner had in it."""
    has_won_deal: bool
    """Whether the tie's winner did better over the whole deal, and so not by its cards alone."""


def short_list(games: Sequence[TieGame]) -> list[int]:
    """The places of the most promising games, the best first, judged without any chart.

    A game is never listed if it has a fault, or if the tie's loser had a share in the win.
    """
    fit = [place for place, game in enumerate(games) if _is_typical(game)]
    if len(fit) < 2:
        return fit
    # Long games are the hard-fought ones, but the very longest are freaks.
    lengths = [len(games[place].record.moves) for place in fit]
    best_length = quantiles(lengths, n=5, method="inclusive")[-1]

    def dullness(place: int) -> tuple[bool, float]:
        game = games[place]
        off_length = abs(len(game.record.moves) / best_length - 1)
        return not game.has_won_deal, off_length + _margin(game)

    # The same deck and moves make the same game, whichever copy of a bot sat where.
    distinct: dict[object, int] = {}
    for place in sorted(fit, key=dullness):
        record = games[place].record
        distinct.setdefault((tuple(record.deck), tuple(record.moves)), place)
    return list(distinct.values())[:SHORT_LIST]


def _is_typical(game: TieGame) -> bool:
    record = game.record
    won = winning_sides(record.edition.teams_at(len(record.seats)), record.winners)
    return bool(won and record.moves and not record.faults) and set(won) <= set(game.winners_sides)


def _margin(game: TieGame) -> float:
    """In a game of points, the winner's over the loser's best side, in typical spreads."""
    record = game.record
    if not (record.scores and record.edition.scale):
        return 0
    scores = scores_by_side(record.edition.teams_at(len(record.seats)), record.scores)
    losers = [score for side, score in enumerate(scores) if side not in game.winners_sides]
    return (max(scores) - max(losers)) / (record.edition.scale.spread or 1)


def drama(chances: Sequence[float] | None) -> float:
    """From 0 to 2, given the winner's chance after each move.

    Half is for how far behind it fell, and half for how open the game's second half was.
    """
    if not chances:
        return _DRAMA_IF_UNCHARTED
    comeback = max(0, 1 - 2 * min(chances))
    closeness = 1 - fmean(abs(2 * chance - 1) for chance in chances[len(chances) // 2 :])
    return comeback + closeness
