"""A generalised sequential probability ratio test of whether a new bot beats an old one."""

import math
from dataclasses import dataclass
from enum import Enum

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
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
    high: float
    head_to_head: bool = True
    """Otherwise each plays the same field."""
    deals: int = 0
    new_total: float = 0.0
    old_total: float = 0.0
    _squares: float = 0.0

    def add(self, new_score: float, old_score: float) -> None:
        """Counts one deal, given the share of its games that each of the two bots won."""
        self.deals += 1
        self.new_total += new_score
        self.old_total += old_score
        self._squares += (new_score - old_score) ** 2

    def _lead_if(self, elo: float) -> float:
        """The lead in score that so many Elo would give, around the scores seen so far."""
        slope = math.tanh(elo * math.log(10) / 800)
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
        lead = (self.new_total - self.old_total) / self.deals
        low, high = self._lead_if(self.low), self._lead_if(self.high)
        variance = (max(self._squares - self.deals * lead**2, 0) + _DOUBT) / self.deals
        return self.deals * (high - low) * (2 * lead - low - high) / (2 * variance)

    @property
    def verdict(self) -> Verdict:
        if abs(evidence := self.evidence) < BOUND:
            return Verdict.UNDECIDED
        return Verdict.BETTER if evidence > 0 else Verdict.NOT_BETTER
