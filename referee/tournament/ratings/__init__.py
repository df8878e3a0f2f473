"""Ratings from the outcomes of deals. docs/ratings.md explains the method."""

from referee.tournament.ratings.crosstable import Cell, PairResults
from referee.tournament.ratings.elo import MOST_BOTS, Difference, Pin, Ratings, Standing, rate
from referee.tournament.ratings.outcomes import Outcome, outcome_of
from referee.tournament.ratings.scores import MeanScore

__all__ = [
    "MOST_BOTS",
    "Cell",
    "Difference",
    "MeanScore",
    "Outcome",
    "PairResults",
    "Pin",
    "Ratings",
    "Standing",
    "outcome_of",
    "rate",
]
