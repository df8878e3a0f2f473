"""Ratings from the outcomes of deals. docs/ratings.md explains the method."""

from referee.tournament.ratings.elo import MOST_BOTS, Difference, Pin, Ratings, Standing, rate
from referee.tournament.ratings.outcomes import Outcome, outcome_of

__all__ = ["MOST_BOTS", "Difference", "Outcome", "Pin", "Ratings", "Standing", "outcome_of", "rate"]
