"""A generalised sequential probability ratio test of whether a new bot beats an old one."""

import math
from dataclasses import dataclass
from enum import Enum

from referee.match.scoring import Scale
from referee.tournament.ratings.fit import ELO
from referee.tournament.ratings.scores import magnification, unseen_variance

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
USUAL_GAIN = 20
"""In Elo. It is what a test looks for in a game that is won or lost."""
LEAST_DEALS_OF_SCORES = 60
"""Or a bot that risks rare disasters would look good until it met its first."""
_USUAL_PART_OF_SPREAD = 0.1
"""What that gain comes to in such games, as a part of the spread of one deal's lead."""
_DOUBT = 2.0
"""Added to the sum of squares, so that a few deals that agree don't pass for certainty."""


class Verdict(Enum):
    BETTER = "better"
    NOT_BETTER = "not better"
    UNDECIDED = "undecided"


@dataclass
class SequentialTest:
    """Weighs "it is `high` Elo better" against "it is only `low` better"."""

    low: float
    high: float | None
    """None for the usual gain."""
    head_to_head: bool = True
    """Otherwise each plays the same field."""
    worth: float = 1.0
    """What a deal counts for. It is less than 1 where games have been repeated."""
    deals: int = 0
    new_total: float = 0.0
    old_total: float = 0.0
    _squares: float = 0.0

    def add(self, new_score: float, old_score: float) -> None:
        """Counts one deal, given the share of its points that each of the two bots took."""
        self.deals += 1
        self.new_total += new_score
        self.old_total += old_score
        self._squares += (new_score - old_score) ** 2

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, USUAL_GAIN if self.high is None else self.high

    @property
    def _lead(self) -> float:
        return (self.new_total - self.old_total) / self.deals

    @property
    def _strays(self) -> float:
        """The sum of the squares of the deals' distances from the mean lead."""
        return self.worth * max(self._squares - self.deals * self._lead**2, 0)

    @property
    def _variance(self) -> float:
        return (self._strays + _DOUBT) / (self.worth * self.deals)

    def _lead_if(self, elo: float) -> float:
        """The lead in score that so many Elo would give, around the scores seen so far."""
        slope = math.tanh(elo / ELO / 2)
        if self.head_to_head:
            return slope
        mean = (self.new_total + self.old_total + 1) / (2 * self.deals + 2)
        # The scores are mean ± lead / 2, and the ratio of their odds is 10^(elo / 400).
        spread = mean * (1 - mean)
        return 4 * slope * spread / (1 + math.sqrt(1 - 4 * slope**2 * spread))

    @property
    def evidence(self) -> float:
        """The log of the likelihood ratio, in its normal approximation."""
        if not self.deals:
            return 0.0
        low, high = map(self._lead_if, self.bounds)
        deals = self.worth * self.deals
        return deals * (high - low) * (2 * self._lead - low - high) / (2 * self._variance)

    @property
    def verdict(self) -> Verdict:
        if abs(evidence := self.evidence) < BOUND:
            return Verdict.UNDECIDED
        return Verdict.BETTER if evidence > 0 else Verdict.NOT_BETTER


@dataclass(kw_only=True)
class SequentialTestOfScores(SequentialTest):
    """For a game of points, whose doubt and usual gain follow the scores' real spread."""

    scale: Scale
    sides: int
    _least: float = math.inf
    _most: float = -math.inf
    _changes: int = -1
    """How often a deal's lead differed from the one before."""
    _latest: float = math.nan

    def add(self, new_score: float, old_score: float) -> None:
        super().add(new_score, old_score)
        lead = new_score - old_score
        self._least = min(self._least, lead)
        self._most = max(self._most, lead)
        self._changes += not math.isclose(lead, self._latest, abs_tol=1e-12)
        self._latest = lead

    @property
    def bounds(self) -> tuple[float, float]:
        if self.high is not None or not self.deals:
            return self.low, self.low + USUAL_GAIN if self.high is None else self.high
        gain = _USUAL_PART_OF_SPREAD * math.sqrt(self._likely_variance) / self._lead_if(1)
        return self.low, self.low + gain

    @property
    def verdict(self) -> Verdict:
        return super().verdict if self.deals >= LEAST_DEALS_OF_SCORES else Verdict.UNDECIDED

    def in_units(self, elo: float) -> float:
        """The lead in mean score that so many Elo stand for."""
        return self._lead_if(elo) * self._units_in_a_point

    @property
    def _units_in_a_point(self) -> float:
        return (self.sides - 1) * self.scale.width

    @property
    def _wildest_square(self) -> float:
        return max(self._most - self._lead, self._lead - self._least) ** 2

    @property
    def _likely_variance(self) -> float:
        """It is guarded as a rating's interval is."""
        typical = 2 * self.scale.spread / self._units_in_a_point
        unseen = unseen_variance(self._wildest_square, self.worth * self._changes, typical**2)
        return float(self._strays + unseen) / (self.worth * self.deals)

    @property
    def _variance(self) -> float:
        """A lucky run lacks disasters, so it seems steady just when a test would stop at it."""
        return self._likely_variance + 2 * self._wildest_square / (self.worth * self.deals)

    def _lead_if(self, elo: float) -> float:
        return super()._lead_if(elo / magnification(self.scale, self.sides))
