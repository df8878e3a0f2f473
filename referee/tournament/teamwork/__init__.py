"""Looks for bots that play for a friend. docs/teamwork.md explains the method."""

from referee.tournament.teamwork.pairs import Cast
from referee.tournament.teamwork.report import Suspicion, TeamworkReport, look_for_teamwork
from referee.tournament.teamwork.watching import Watchlist

__all__ = ["Cast", "Suspicion", "TeamworkReport", "Watchlist", "look_for_teamwork"]
