"""The stages of a contest: the ladder, the final, its grading, and a cup.

Each works out what is still owed and what the standings are, from the present entries and the
matches so far. It keeps no plan, so a late entry or a changed setting is only a change of input.
"""

from referee.tournament.stages.cup import Cup
from referee.tournament.stages.final import Final
from referee.tournament.stages.grading import Grade, Grading
from referee.tournament.stages.ladder import Ladder
from referee.tournament.stages.rated import RatedStage
from referee.tournament.stages.round_robin import RoundRobin
from referee.tournament.stages.stage import Booking, Entry, Pairing, Stage

__all__ = [
    "Booking",
    "Cup",
    "Entry",
    "Final",
    "Grade",
    "Grading",
    "Ladder",
    "Pairing",
    "RatedStage",
    "RoundRobin",
    "Stage",
]
