"""Ratings from the outcomes of deals. docs/methods.md explains the method."""

from referee.tournament.ratings.crosstable import Cell, PairResults
from referee.tournament.ratings.elo import MOST_BOTS, Difference, Pin, Ratings, Standing, rate
from referee.tournament.ratings.outcomes import Outcome, could_repeat, outcome_of
from referee.tournament.ratings.pooling import Pool, pooled
from referee.tournament.ratings.prospects import (
    USUAL_PRIZE_PLACES,
    Prospects,
    StopReason,
    as_percent,
    ending_of,
    prospects_in_words,
    prospects_of,
)
from referee.tournament.ratings.scores import MeanScore

__all__ = [
    "MOST_BOTS",
    "USUAL_PRIZE_PLACES",
    "Cell",
    "Difference",
    "MeanScore",
    "Outcome",
    "PairResults",
    "Pin",
    "Pool",
    "Prospects",
    "Ratings",
    "Standing",
    "StopReason",
    "as_percent",
    "could_repeat",
    "ending_of",
    "outcome_of",
    "pooled",
    "prospects_in_words",
    "prospects_of",
    "rate",
]
